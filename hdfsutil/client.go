package hdfsutil

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path"
	"strings"
	"sync"

	"github.com/colinmarc/hdfs/v2"
)

// A Client is a connection to one HDFS. It is safe for concurrent use.
type Client struct {
	settings
	ctx     context.Context
	cancel  context.CancelFunc
	cluster cluster
	user    string
	home    string
	options hdfs.ClientOptions
	dialer  *dialer

	mu    sync.Mutex
	idle  []*session
	first int // index in cluster.addresses of the namenode to try first
}

// Connect finds the cluster and checks that it answers. When ctx ends, every
// call in progress returns; only [Upload.Abort] and [Client.RemoveAll] still
// work, so that callers can clean up.
func Connect(ctx context.Context, cfg Config) (*Client, error) {
	c, err := newClient(ctx, cfg)
	if err != nil {
		return nil, err
	}
	probe := func() error { return c.once(c.ctx, func(*session) error { return nil }) }
	if len(c.cluster.addresses) > 1 {
		err = retry(c.ctx, probe) // a fail-over may be under way
	} else {
		err = probe()
	}
	if err != nil {
		_ = c.Close()
		return nil, fmt.Errorf("connect to %s%s: %w", scheme, c.cluster.authority, err)
	}
	return c, nil
}

func newClient(ctx context.Context, cfg Config) (*Client, error) {
	conf, err := cfg.properties()
	if err != nil {
		return nil, err
	}
	c := &Client{options: hdfs.ClientOptionsFromConf(conf)}
	if c.cluster, err = findCluster(cfg.Namenode, conf); err != nil {
		return nil, err
	}
	if c.settings, err = parseSettings(conf); err != nil {
		return nil, err
	}
	if err := c.logIn(cfg); err != nil {
		return nil, err
	}
	c.home = path.Join("/", cmp.Or(conf["dfs.user.home.dir.prefix"], "/user"), c.user)
	c.dialer = &dialer{timeout: c.timeout, connect: new(net.Dialer).DialContext}
	c.ctx, c.cancel = context.WithCancel(ctx)
	return c, nil
}

func (c *Client) logIn(cfg Config) error {
	switch {
	case cfg.Principal != "" && cfg.Keytab == "":
		return errors.New("a Kerberos principal needs a keytab")
	case !c.Secure() && cfg.Keytab == "":
		if c.user = cmp.Or(cfg.User, os.Getenv("HADOOP_USER_NAME")); c.user == "" {
			c.user = systemUser()
		}
		if c.user == "" {
			return errors.New("cannot tell the user's name: set HADOOP_USER_NAME")
		}
		c.options.User = c.user
		return nil
	case c.options.KerberosServicePrincipleName == "":
		return errors.New("logging in with Kerberos needs dfs.namenode.kerberos.principal: set HADOOP_CONF_DIR to the cluster's configuration")
	}
	login, err := kerberosLogin(cfg.Keytab, cfg.Principal)
	if err != nil {
		return fmt.Errorf("log in with Kerberos: %w", err)
	}
	c.options.KerberosClient = login
	c.user, _, _ = strings.Cut(login.Credentials.UserName(), "/") // Hadoop's default auth_to_local rule
	return nil
}

// Close ends every connection, including those of open readers and uploads.
// It may be called more than once.
func (c *Client) Close() error {
	c.cancel()
	c.dropIdle()
	return nil
}

// User returns the name that the client acts under.
func (c *Client) User() string { return c.user }

// Home returns the user's home directory, which need not exist.
func (c *Client) Home() string { return c.home }

// Secure reports whether the client logged in with Kerberos.
func (c *Client) Secure() bool { return c.options.KerberosClient != nil }
