package hdfsutil

import (
	"context"
	"errors"
	"net"
	"slices"
	"sync/atomic"
	"time"

	"github.com/colinmarc/hdfs/v2"
)

const (
	// patience is how long attempts go on after the first has failed.
	patience     = 7 * time.Second
	firstPause   = 5 * time.Millisecond
	longestPause = time.Second
	// maxIdle bounds the sessions kept for reuse: each calls the namenode every second.
	maxIdle = 32
)

// A session is one client of the library, which is not safe for concurrent use.
// Each call, reader and upload borrows one, and a session that has met an
// outage is closed rather than trusted again.
type session struct {
	*hdfs.Client
	defaults hdfs.ServerDefaults
	hangUp   context.CancelFunc // closes every socket
	namenode atomic.Pointer[reached]
}

// reached is the namenode that a session last connected to.
type reached struct {
	index int
	ip    net.IP
}

// acquire lends a session that lasts as long as ctx. Its errors are classified.
func (c *Client) acquire(ctx context.Context) (*session, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	c.mu.Lock()
	if last := len(c.idle) - 1; last >= 0 && ctx == c.ctx {
		defer c.mu.Unlock()
		s := c.idle[last]
		c.idle = c.idle[:last]
		return s, nil
	}
	first := c.first
	c.mu.Unlock()
	return c.openSession(ctx, first)
}

func (c *Client) openSession(parent context.Context, first int) (*session, error) {
	ctx, hangUp := context.WithCancel(parent)
	s := &session{hangUp: hangUp}
	s.namenode.Store(&reached{index: first})
	addresses := c.cluster.addresses

	options := c.options
	options.Addresses = slices.Concat(addresses[first:], addresses[:first])
	options.NamenodeDialFunc = func(_ context.Context, _, address string) (net.Conn, error) {
		conn, err := c.dialer.namenode(ctx, address)
		if err != nil {
			return nil, err
		}
		if remote, ok := conn.RemoteAddr().(*net.TCPAddr); ok {
			s.namenode.Store(&reached{index: slices.Index(addresses, address), ip: remote.IP})
		}
		return conn, nil
	}
	options.DatanodeDialFunc = func(_ context.Context, _, address string) (net.Conn, error) {
		return c.dialer.datanode(ctx, address, s.namenode.Load().ip)
	}

	var err error
	if s.Client, err = hdfs.NewClient(options); err == nil {
		s.defaults, err = s.ServerDefaults() // the first call shows which namenode is active
	}
	next := s.namenode.Load().index
	if err != nil {
		s.close()
		s, next = nil, (next+1)%len(addresses) // the library would try a hung namenode for ever
		err = interrupted(parent, classify(err))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.first = next
	return s, err
}

// release takes a session back, and returns the classified form of the error
// that ended its use.
func (c *Client) release(ctx context.Context, s *session, err error) error {
	if err != nil {
		err = interrupted(ctx, classify(err))
	}
	if errors.Is(err, ErrUnavailable) {
		s.close()
		c.dropIdle() // they would each have to fail in turn
		return err
	}
	c.mu.Lock()
	keep := ctx == c.ctx && ctx.Err() == nil && len(c.idle) < maxIdle
	if keep {
		c.idle = append(c.idle, s)
	}
	c.mu.Unlock()
	if !keep {
		s.close()
	}
	return err
}

func (c *Client) dropIdle() {
	c.mu.Lock()
	idle := c.idle
	c.idle = nil
	c.mu.Unlock()
	for _, s := range idle {
		s.close()
	}
}

func (s *session) close() {
	s.hangUp() // first, or Close would wait for a call in progress
	if s.Client != nil {
		_ = s.Close()
	}
}

// once runs call on a borrowed session.
func (c *Client) once(ctx context.Context, call func(*session) error) error {
	s, err := c.acquire(ctx)
	if err != nil {
		return err
	}
	return c.release(ctx, s, call(s))
}

// do runs call with the absolute form of name, again after an outage, and
// describes its failure.
func (c *Client) do(op, name string, call func(s *session, abs string) error) error {
	err := checkName(name)
	if err == nil {
		err = retry(c.ctx, func() error {
			return c.once(c.ctx, func(s *session) error { return call(s, c.Abs(name)) })
		})
	}
	return c.pathError(op, name, err)
}

// retry repeats attempt while it reports an outage, until patience runs out.
func retry(ctx context.Context, attempt func() error) error {
	return repeat(ctx, patience, attempt, func(err error) bool {
		return errors.Is(err, ErrUnavailable) && !errors.As(err, new(finalError))
	})
}

// repeat calls attempt, with growing pauses, until its error is not worth
// another try or limit has passed since its first failure.
func repeat(ctx context.Context, limit time.Duration, attempt func() error, again func(error) bool) error {
	err := attempt()
	deadline := time.Now().Add(limit)
	for pause := firstPause; again(err) && time.Now().Before(deadline); pause = min(2*pause, longestPause) {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
		err = attempt()
	}
	return err
}
