package hdfscli

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"strings"

	"github.com/spf13/pflag"

	"streamjoin/hdfsutil"
	"streamjoin/internal/cli"
)

// clusters connects to each cluster that a command's arguments name, once.
type clusters struct {
	config      hdfsutil.Config
	definitions []string
	byHostname  bool

	ctx     context.Context
	clients map[string]*hdfsutil.Client // by authority as typed
}

// A remote is a path on one cluster.
type remote struct {
	client *hdfsutil.Client
	path   string
}

func (c *clusters) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&c.config.Namenode, "namenode", "", "`host[:port]` or name service, for paths that name none")
	flags.StringVar(&c.config.User, "user", "", "act as this `name` (default HADOOP_USER_NAME, then your own)")
	flags.StringVar(&c.config.ConfDir, "conf-dir", "", "`directory` of core-site.xml and hdfs-site.xml (default HADOOP_CONF_DIR)")
	flags.StringArrayVarP(&c.definitions, "define", "D", nil, "set a Hadoop property, as `key=value`")
	flags.BoolVar(&c.byHostname, "datanode-hostnames", false, "reach datanodes by host name instead of IP address")
	flags.StringVar(&c.config.Keytab, "keytab", "", "log in to Kerberos with this `file` instead of the ticket cache")
	flags.StringVar(&c.config.Principal, "principal", "", "`name` to use from the keytab (default its first)")
}

// prepare checks the flags.
func (c *clusters) prepare(ctx context.Context) error {
	c.ctx, c.clients = ctx, map[string]*hdfsutil.Client{}
	if c.config.Principal != "" && c.config.Keytab == "" {
		return cli.Usagef("--principal needs --keytab")
	}
	c.config.Properties = map[string]string{}
	for _, definition := range c.definitions {
		key, value, ok := strings.Cut(definition, "=")
		if !ok || key == "" {
			return cli.Usagef("-D takes key=value, not %q", definition)
		}
		c.config.Properties[key] = value
	}
	if c.byHostname {
		c.config.Properties["dfs.client.use.datanode.hostname"] = "true"
	}
	return nil
}

func (c *clusters) close() {
	for _, client := range c.clients {
		_ = client.Close()
	}
}

// resolve connects to the cluster of an argument.
func (c *clusters) resolve(arg string) (remote, error) {
	if scheme, _, ok := strings.Cut(arg, ":/"); ok && !hdfsutil.IsURL(arg) && !strings.Contains(scheme, "/") {
		return remote{}, fatalError{cli.Usagef("%s: only hdfs:// URLs are supported", arg)}
	}
	authority, path := hdfsutil.SplitURL(arg)
	client := c.clients[authority]
	if client == nil {
		config := c.config
		config.Namenode = cmp.Or(authority, config.Namenode)
		var err error
		if client, err = hdfsutil.Connect(c.ctx, config); err != nil {
			return remote{}, fatalError{err}
		}
		c.clients[authority] = client
	}
	return remote{client, path}, nil
}

// expand returns the paths that an argument matches. None is [fs.ErrNotExist].
func (c *clusters) expand(arg string) (remote, []string, error) {
	pattern, err := c.resolve(arg)
	if err != nil {
		return pattern, nil, err
	}
	matches, err := pattern.client.Glob(pattern.path)
	if err == nil && len(matches) == 0 {
		err = noMatchError{pattern.client.URL(pattern.path)}
	}
	return pattern, matches, err
}

type noMatchError struct{ url string }

func (e noMatchError) Error() string { return fmt.Sprintf("%s: %v", e.url, fs.ErrNotExist) }

// expandAll returns the matches of args that keep accepts, all on one cluster.
func (c *clusters) expandAll(args []string, keep func(pattern remote, match string) bool) (*hdfsutil.Client, []string, error) {
	var client *hdfsutil.Client
	var paths []string
	for _, arg := range args {
		pattern, matches, err := c.expand(arg)
		if err != nil {
			return nil, nil, err
		}
		if client = cmp.Or(client, pattern.client); client.URL("/") != pattern.client.URL("/") {
			return nil, nil, cli.Usagef("%s and %s are on different clusters; fetch them one at a time", args[0], arg)
		}
		for _, match := range matches {
			if keep == nil || keep(pattern, match) {
				paths = append(paths, match)
			}
		}
	}
	return client, paths, nil
}

// forEach visits the matches of one argument.
func (c *clusters) forEach(arg string, visit func(remote) error) error {
	pattern, matches, err := c.expand(arg)
	if err != nil {
		return err
	}
	return tryAll(matches, func(match string) error { return visit(remote{pattern.client, match}) })
}
