package hdfsutil

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"os/user"
	"strconv"
	"strings"

	"github.com/colinmarc/hdfs/v2/hadoopconf"
)

const (
	defaultPort = "8020"
	// maxSubstitutions is Hadoop's own limit on ${name} in one value.
	maxSubstitutions = 20
)

var errNoNamenode = errors.New("no namenode is known: give a URL such as hdfs://localhost:8020/path, or set HADOOP_NAMENODE or HADOOP_CONF_DIR")

// Config says which cluster to reach, and as whom. The zero value takes
// everything from the environment, as Hadoop's own commands do.
type Config struct {
	// Namenode is host[:port], several of those joined by commas, a name
	// service or an hdfs:// URL. Empty means HADOOP_NAMENODE, then fs.defaultFS.
	Namenode string
	// User applies without Kerberos. Empty means HADOOP_USER_NAME, then the
	// operating system's user.
	User string
	// ConfDir holds core-site.xml and hdfs-site.xml. Empty means
	// HADOOP_CONF_DIR, then under HADOOP_HOME, then /etc/hadoop/conf.
	ConfDir string
	// Keytab is a Kerberos key table to log in with, instead of the ticket cache.
	Keytab string
	// Principal picks an identity in Keytab. Empty means its first.
	Principal string
	// Properties are Hadoop properties that win over the files. When they hold
	// fs.defaultFS, as a job's do, HADOOP_CONF_DIR need not be valid.
	Properties map[string]string
}

// A cluster is one file system: a namenode, or several of which one is active.
type cluster struct {
	authority string // as it appears in URLs
	addresses []string
}

// properties returns Hadoop's configuration, trimmed and with variables expanded.
func (cfg Config) properties() (hadoopconf.HadoopConf, error) {
	files, err := cfg.readFiles()
	if err != nil {
		return nil, fmt.Errorf("read Hadoop's configuration: %w", err)
	}
	raw := map[string]string{}
	for name, value := range files {
		raw[strings.TrimSpace(name)] = value
	}
	maps.Copy(raw, cfg.Properties)
	conf := make(hadoopconf.HadoopConf, len(raw))
	for name, value := range raw {
		conf[name] = expand(value, raw)
	}
	return conf, nil
}

func (cfg Config) readFiles() (hadoopconf.HadoopConf, error) {
	dir := cfg.ConfDir
	if dir == "" && cfg.Properties["fs.defaultFS"] == "" {
		dir = os.Getenv("HADOOP_CONF_DIR")
	}
	if dir == "" {
		return hadoopconf.LoadFromEnvironment()
	}
	// A mistyped directory must not fall through to another cluster's.
	conf, err := hadoopconf.Load(dir)
	if conf == nil && err == nil {
		err = fmt.Errorf("%s holds no core-site.xml or hdfs-site.xml", dir)
	}
	return conf, err
}

// expand replaces ${property}, ${env.NAME}, ${env.NAME:-default} and
// ${user.name}. Like Hadoop, it stops at a name that has no value.
func expand(value string, properties map[string]string) string {
	for range maxSubstitutions {
		start := strings.LastIndex(value, "${")
		if start < 0 {
			break
		}
		name, after, closed := strings.Cut(value[start+len("${"):], "}")
		replacement, known := properties[name]
		if variable, ok := strings.CutPrefix(name, "env."); ok {
			variable, fallback, hasFallback := strings.Cut(variable, ":-")
			replacement = cmp.Or(os.Getenv(variable), fallback)
			known = replacement != "" || hasFallback
		} else if name == "user.name" && !known {
			replacement, known = systemUser(), true
		}
		if !closed || !known {
			break
		}
		value = value[:start] + strings.TrimSpace(replacement) + after
	}
	return strings.TrimSpace(value)
}

func systemUser() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return os.Getenv("USER")
}

// findCluster resolves the first of namenode, HADOOP_NAMENODE and the default
// file system that names a host or a name service.
func findCluster(namenode string, conf hadoopconf.HadoopConf) (cluster, error) {
	defaultFS := cmp.Or(conf["fs.defaultFS"], conf["fs.default.name"], conf["dfs.namenode.rpc-address"])
	for _, name := range []string{namenode, os.Getenv("HADOOP_NAMENODE"), defaultFS} {
		if IsURL(name) {
			name, _ = SplitURL(name)
		} else if strings.Contains(name, "/") {
			return cluster{}, fmt.Errorf("%s is not HDFS: name a namenode, as in hdfs://localhost:8020", name)
		}
		if name != "" {
			return resolveAuthority(name, conf)
		}
	}
	return cluster{}, errNoNamenode
}

func resolveAuthority(authority string, conf hadoopconf.HadoopConf) (cluster, error) {
	hosts := conf.NamenodesForNameservice(authority)
	isService := hosts != nil
	if !isService {
		if _, declared := conf["dfs.ha.namenodes."+authority]; declared {
			return cluster{}, fmt.Errorf("name service %s needs an entry in dfs.nameservices and a dfs.namenode.rpc-address for its namenodes", authority)
		}
		hosts = strings.Split(authority, ",")
	}
	for i, address := range hosts {
		address = strings.TrimSpace(address)
		host, port, err := net.SplitHostPort(address)
		if err != nil {
			host, port = strings.Trim(address, "[]"), defaultPort
		}
		if _, err := strconv.ParseUint(port, 10, 16); err != nil || host == "" {
			return cluster{}, fmt.Errorf("namenode address %q is not host or host:port", address)
		}
		hosts[i] = net.JoinHostPort(host, port)
	}
	if !isService {
		authority = strings.Join(hosts, ",")
	}
	return cluster{authority: authority, addresses: hosts}, nil
}
