package kerberostest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const realm = "STREAMJOIN.TEST"

// krb5Conf serves the KDC and its clients alike.
const krb5Conf = `[libdefaults]
  default_realm = %[1]s
  dns_lookup_kdc = false
  dns_lookup_realm = false
  rdns = false
  udp_preference_limit = 1
[kdcdefaults]
  kdc_listen = %[2]s
  kdc_tcp_listen = %[2]s
[realms]
  %[1]s = {
    kdc = %[2]s
    database_name = %[3]s/principal
    key_stash_file = %[3]s/stash
  }
[logging]
  kdc = FILE:%[3]s/kdc.log
`

// startKDC makes a realm that knows the user and the HDFS daemons, and serves it.
func (c *Cluster) startKDC(t testing.TB) {
	t.Helper()
	address := freeAddress(t)
	require.NoError(t, os.WriteFile(c.Krb5Conf, fmt.Appendf(nil, krb5Conf, realm, address, t.TempDir()), 0o644))
	c.run(t, "kdb5_util", "create", "-s", "-P", "throw-away")
	for principal, keytab := range map[string]string{c.User: c.Keytab, servicePrincipal: c.serviceKeytab(), webPrincipal: c.serviceKeytab()} {
		c.run(t, "kadmin.local", "add_principal", "-randkey", principal)
		c.run(t, "kadmin.local", "ktadd", "-k", keytab, principal)
	}

	kdc := c.command("krb5kdc", "-n")
	require.NoError(t, kdc.Start())
	t.Cleanup(func() {
		_ = kdc.Process.Kill()
		_ = kdc.Wait()
	})
	require.Eventually(t, func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	}, time.Minute, 20*time.Millisecond, "the KDC does not listen")

	c.run(t, "kinit", "-k", "-t", c.Keytab, "-c", c.TicketCache, c.User)
	c.run(t, "kinit", "-k", "-t", c.serviceKeytab(), "-c", c.serviceCache(), servicePrincipal)
}

func (c *Cluster) serviceKeytab() string { return filepath.Join(c.Dir, "hdfs.keytab") }

func (c *Cluster) serviceCache() string { return filepath.Join(c.Dir, "hdfs.tickets") }

func (c *Cluster) command(name string, args ...string) *exec.Cmd {
	if _, err := exec.LookPath(name); err != nil {
		name = "/usr/sbin/" + name // only root has it in PATH
	}
	cmd := exec.Command(name, args...)
	cmd.Env = append(os.Environ(), "KRB5_CONFIG="+c.Krb5Conf, "KRB5_KDC_PROFILE="+c.Krb5Conf)
	return cmd
}

func (c *Cluster) run(t testing.TB, name string, args ...string) {
	t.Helper()
	out, err := c.command(name, args...).CombinedOutput()
	require.NoError(t, err, "%s %q\n%s", name, args, out)
}

func freeAddress(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return listener.Addr().String()
}
