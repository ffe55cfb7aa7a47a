package hdfsutil

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"syscall"
	"time"
)

const (
	dialTimeout = 5 * time.Second
	// headStart is how long a container's own address may take to answer before
	// its published port is tried. On the same machine it answers at once or never.
	headStart = 250 * time.Millisecond
)

var (
	errHungUp        = errors.New("it closed the connection")
	errNotNamenode   = errors.New("this is not a namenode's RPC port, which is usually 8020 or 9000")
	errNeedsKerberos = errors.New("it requires Kerberos: set HADOOP_CONF_DIR to the cluster's configuration")
)

// A dialer opens a client's sockets.
type dialer struct {
	timeout time.Duration
	connect func(ctx context.Context, network, address string) (net.Conn, error)
	detours sync.Map // advertised datanode addresses that answer only on loopback
}

func (d *dialer) dial(ctx context.Context, address string, limit time.Duration) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return d.connect(ctx, "tcp", address)
}

func (d *dialer) namenode(ctx context.Context, address string) (net.Conn, error) {
	peer := "namenode " + address
	conn, err := d.dial(ctx, address, dialTimeout)
	if err != nil {
		return nil, socketError(peer, err, dialTimeout)
	}
	l := newLink(ctx, conn, peer, d.timeout)
	l.checkGreeting = checkNamenodeGreeting
	return l, nil
}

// datanode connects to the address that the namenode gave. A namenode reached
// on loopback may be in a container whose own address leads nowhere from here;
// then its datanode is published on loopback too.
func (d *dialer) datanode(ctx context.Context, address string, namenode net.IP) (net.Conn, error) {
	peer := "datanode " + address
	if host, port, _ := net.SplitHostPort(address); namenode.IsLoopback() && host != namenode.String() {
		if _, known := d.detours.Load(address); !known {
			if conn, err := d.dial(ctx, address, headStart); err == nil {
				return newLink(ctx, conn, peer, d.timeout), nil
			}
		}
		published := net.JoinHostPort(namenode.String(), port)
		peer += " (also tried as " + published + ")"
		if conn, err := d.dial(ctx, published, dialTimeout); err == nil {
			d.detours.Store(address, true)
			return newLink(ctx, conn, peer, d.timeout), nil
		}
	}
	conn, err := d.dial(ctx, address, dialTimeout)
	if err != nil {
		return nil, socketError(peer, err, dialTimeout)
	}
	return newLink(ctx, conn, peer, d.timeout), nil
}

// checkNamenodeGreeting explains two replies that the library cannot parse.
func checkNamenodeGreeting(reply []byte) error {
	switch {
	case reply[0] != 0: // the top byte of a length; "HTTP" would allocate a gigabyte
		return errNotNamenode
	case bytes.Contains(reply, []byte("SIMPLE authentication is not enabled")):
		return errNeedsKerberos
	}
	return nil
}

// A link is a socket that never blocks for good: each call has a time limit,
// and the first failure or the end of its context closes it. Its errors name
// the peer, since the library flattens them to text.
type link struct {
	net.Conn
	in            *bufio.Reader // the library reads headers a few bytes at a time
	peer          string
	timeout       time.Duration
	checkGreeting func([]byte) error // sees the first bytes received, if set
	ctx           context.Context
	cancel        context.CancelCauseFunc
}

func newLink(ctx context.Context, conn net.Conn, peer string, timeout time.Duration) *link {
	l := &link{Conn: conn, in: bufio.NewReader(conn), peer: peer, timeout: timeout}
	l.ctx, l.cancel = context.WithCancelCause(ctx)
	context.AfterFunc(l.ctx, func() { _ = conn.Close() })
	return l
}

func (l *link) Read(p []byte) (int, error) {
	if err := l.SetReadDeadline(time.Now().Add(l.timeout)); err != nil {
		return 0, l.fail(err)
	}
	if err := l.greet(); err != nil {
		return 0, l.fail(err)
	}
	n, err := l.in.Read(p)
	return n, l.fail(err)
}

func (l *link) greet() error {
	check := l.checkGreeting
	if check == nil {
		return nil
	}
	l.checkGreeting = nil
	if _, err := l.in.Peek(1); err != nil {
		return fmt.Errorf("%w; is this its RPC port?", plainCause(err, l.timeout))
	}
	reply, _ := l.in.Peek(l.in.Buffered())
	return check(reply)
}

func (l *link) Write(p []byte) (int, error) {
	if err := l.SetWriteDeadline(time.Now().Add(l.timeout)); err != nil {
		return 0, l.fail(err)
	}
	n, err := l.Conn.Write(p)
	if err != nil && errors.Is(plainCause(err, 0), errHungUp) {
		err = cmp.Or(l.greet(), err) // a server may give its reason and hang up before we have finished
	}
	return n, l.fail(err)
}

func (l *link) Close() error {
	l.cancel(socketError(l.peer, net.ErrClosed, 0))
	return nil
}

// fail returns the link's first failure, since later ones only echo it.
func (l *link) fail(err error) error {
	if err == nil {
		return nil
	}
	l.cancel(socketError(l.peer, err, l.timeout))
	return context.Cause(l.ctx)
}

func socketError(peer string, err error, limit time.Duration) error {
	return fmt.Errorf("%s: %w", peer, plainCause(err, limit))
}

// plainCause also hides io.EOF, which the library would take for the end of a block.
func plainCause(err error, limit time.Duration) error {
	if dnsErr, ok := errors.AsType[*net.DNSError](err); ok {
		return fmt.Errorf("cannot look up the host: %s", dnsErr.Err)
	}
	switch errno, isErrno := errors.AsType[syscall.Errno](err); {
	case errors.Is(err, io.EOF), errno == syscall.ECONNRESET, errno == syscall.EPIPE:
		return errHungUp
	case os.IsTimeout(err):
		return fmt.Errorf("no answer in %v", limit)
	case isErrno:
		return errors.New(errno.Error()) // or a firewall's EPERM would pass for a file's
	}
	return err
}
