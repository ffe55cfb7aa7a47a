// Package kerberostest gives a cluster test a throw-away HDFS that requires
// Kerberos.
//
// The KDC is MIT's, run on this machine: on Debian, install krb5-kdc,
// krb5-admin-server and krb5-user. The namenode and the datanode run in a
// container of the node's image that shares this machine's network, so this
// needs Linux. Everything listens on 127.0.0.1 only. There is no YARN: jobs run
// in Hadoop's local job runner, and must be map-only, since a secured shuffle
// needs Hadoop's native library, which the image lacks.
package kerberostest

import (
	"crypto/rand"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"streamjoin/internal/clustertest"
)

const (
	servicePrincipal = "hdfs/localhost@" + realm
	webPrincipal     = "HTTP/localhost@" + realm
)

// A Cluster is a secured HDFS with one user, who has a home directory.
type Cluster struct {
	Namenode    string // host:port
	User        string
	Dir         string // a local directory that Launcher sees under the same name
	ConfDir     string // Hadoop's configuration
	Krb5Conf    string
	Keytab      string // User's
	TicketCache string // a file with User's ticket
	Launcher    string // a hadoop command; it uses its caller's ticket cache or keytab, a file in Dir
}

// Start returns a cluster that lasts until the test ends. Its data transfers are
// encrypted, unless properties, which win over its own, say otherwise. Like
// [clustertest.Require], it skips the test unless cluster tests are on.
func Start(t testing.TB, properties map[string]string) *Cluster {
	t.Helper()
	clustertest.Require(t)
	dir := t.TempDir()
	_, port, err := net.SplitHostPort(freeAddress(t))
	require.NoError(t, err)
	c := &Cluster{
		Namenode:    "localhost:" + port,
		User:        "analyst",
		Dir:         dir,
		ConfDir:     filepath.Join(dir, "conf"),
		Krb5Conf:    filepath.Join(dir, "krb5.conf"),
		Keytab:      filepath.Join(dir, "user.keytab"),
		TicketCache: filepath.Join(dir, "user.tickets"),
		Launcher:    filepath.Join(dir, "hadoop"),
	}
	c.startKDC(t)
	c.writeConf(t, properties)
	c.startHDFS(t)
	return c
}

// Setenv gives the test the environment of a user who has run kinit.
func (c *Cluster) Setenv(t testing.TB) {
	t.Setenv("HADOOP_CONF_DIR", c.ConfDir)
	t.Setenv("HADOOP_NAMENODE", "")
	t.Setenv("KRB5_CONFIG", c.Krb5Conf)
	t.Setenv("KRB5CCNAME", "FILE:"+c.TicketCache)
}

func (c *Cluster) writeConf(t testing.TB, overrides map[string]string) {
	t.Helper()
	properties := map[string]string{
		"fs.defaultFS":                              "hdfs://" + c.Namenode,
		"hadoop.tmp.dir":                            "/data/${user.name}",
		"hadoop.security.authentication":            "kerberos",
		"hadoop.security.group.mapping":             "org.apache.hadoop.security.NullGroupsMapping",
		"hadoop.security.auth_to_local":             "DEFAULT",
		"dfs.replication":                           "1",
		"dfs.block.access.token.enable":             "true",
		"dfs.data.transfer.protection":              "privacy",
		"dfs.encrypt.data.transfer.cipher.suites":   "AES/CTR/NoPadding",
		"dfs.namenode.kerberos.principal":           "hdfs/_HOST@" + realm,
		"dfs.namenode.keytab.file":                  c.serviceKeytab(),
		"dfs.namenode.http-address":                 "localhost:0",
		"dfs.datanode.kerberos.principal":           servicePrincipal,
		"dfs.datanode.keytab.file":                  c.serviceKeytab(),
		"dfs.datanode.hostname":                     "localhost",
		"dfs.datanode.address":                      "127.0.0.1:0",
		"dfs.datanode.ipc.address":                  "127.0.0.1:0",
		"dfs.datanode.http.address":                 "127.0.0.1:0",
		"dfs.web.authentication.kerberos.principal": webPrincipal,
		"dfs.web.authentication.kerberos.keytab":    c.serviceKeytab(),
		"ignore.secure.ports.for.testing":           "true",           // spares the web pages a certificate
		"yarn.resourcemanager.principal":            servicePrincipal, // a job names it as its tokens' renewer
		"ipc.client.connect.retry.interval":         "200",
	}
	maps.Copy(properties, overrides)
	var site strings.Builder
	for name, value := range properties {
		fmt.Fprintf(&site, "<property><name>%s</name><value>%s</value></property>\n", name, value)
	}
	require.NoError(t, os.Mkdir(c.ConfDir, 0o755))
	// Hadoop's built-in hdfs-default.xml would win over core-site.xml alone.
	for _, name := range []string{"core-site.xml", "hdfs-site.xml"} {
		text := "<configuration>\n" + site.String() + "</configuration>\n"
		require.NoError(t, os.WriteFile(filepath.Join(c.ConfDir, name), []byte(text), 0o644))
	}
}

func (c *Cluster) startHDFS(t testing.TB) {
	t.Helper()
	// The daemons run as a user of their own.
	c.run(t, "chmod", "-R", "a+rX", c.Dir)
	container := "streamjoin-kerberos-" + strings.ToLower(rand.Text()[:8])
	// The sleep ends a container whose test was killed before it could clean up.
	c.run(t, "docker", "run", "--detach", "--rm", "--init", "--name", container, "--network", "host",
		"--hostname", "localhost", "--volume", c.Dir+":"+c.Dir, "--env", "HADOOP_CONF_DIR="+c.ConfDir,
		"--env", "HADOOP_OPTS=-XX:TieredStopAtLevel=1 -Djava.security.krb5.conf="+c.Krb5Conf,
		clustertest.Image, "sleep", "1800")
	t.Cleanup(func() { c.run(t, "docker", "rm", "--force", container) })

	c.run(t, "docker", "exec", "--env", "KRB5CCNAME="+c.serviceCache(), container, "bash", "-euc", `
		daemon start namenode datanode
		hadoop fs -mkdir -p "/user/$1"
		hadoop fs -chown "$1" "/user/$1"`, "bash", c.User)

	launcher := "#!/bin/sh\nexec docker exec --interactive --env KRB5CCNAME --env KRB5KEYTAB --env KRB5PRINCIPAL " + container + " hadoop \"$@\"\n"
	require.NoError(t, os.WriteFile(c.Launcher, []byte(launcher), 0o755))
}
