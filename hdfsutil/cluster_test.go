package hdfsutil

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamjoin/internal/clustertest"
)

const testBlockSize = 1 << 20

// connectToNode returns a client that writes small blocks, and an empty directory.
func connectToNode(ctx context.Context, t *testing.T) (*Client, string) {
	t.Helper()
	node := clustertest.Require(t)
	cfg := isolated(node.Namenode, map[string]string{"dfs.blocksize": fmt.Sprint(testBlockSize)})
	cfg.User = node.User
	c, err := Connect(ctx, cfg)
	require.NoError(t, err)
	t.Cleanup(func() { _ = c.Close() })
	return c, node.TempDir(t)
}

func randomBytes(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.Read(data)
	return data
}

func putBytes(t *testing.T, c *Client, name string, data []byte) {
	t.Helper()
	require.NoError(t, c.PutStream(bytes.NewReader(data), name, TransferOptions{Overwrite: true}))
}

func assertHolds(t *testing.T, c *Client, name string, offset int, want []byte) {
	t.Helper()
	r, err := c.Open(name, int64(offset))
	require.NoError(t, err)
	defer r.Close()
	got, err := io.ReadAll(r)
	require.NoError(t, err)
	assert.True(t, bytes.Equal(want, got), "from %d: got %d bytes, want %d", offset, len(got), len(want))
}

func assertEntries(t *testing.T, c *Client, dir string, want ...string) {
	t.Helper()
	infos, err := c.ReadDir(dir)
	require.NoError(t, err)
	var names []string
	for _, info := range infos {
		names = append(names, info.Name())
	}
	assert.Equal(t, want, names)
}

// A fraying connection breaks when a shared allowance of bytes runs out.
type fraying struct {
	net.Conn
	allowance *atomic.Int64
}

func (c fraying) spend(n int, err error) (int, error) {
	if left := c.allowance.Add(-int64(n)); left < 0 && left+int64(n) >= 0 {
		return 0, io.ErrUnexpectedEOF
	}
	return n, err
}

func (c fraying) Read(p []byte) (int, error)  { return c.spend(c.Conn.Read(p)) }
func (c fraying) Write(p []byte) (int, error) { return c.spend(c.Conn.Write(p)) }

// breakOnceAfter breaks one datanode connection of c, after about n more bytes.
func breakOnceAfter(t *testing.T, c *Client, n int64) {
	t.Helper()
	allowance := new(atomic.Int64)
	allowance.Store(n)
	c.dialer.connect = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		if err != nil || strings.HasSuffix(address, defaultPort) {
			return conn, err
		}
		return fraying{conn, allowance}, nil
	}
	t.Cleanup(func() { assert.Negative(t, allowance.Load(), "no connection broke") })
}

func TestClusterReadsFromAnyOffset(t *testing.T) {
	c, dir := connectToNode(t.Context(), t)
	data := randomBytes(2*testBlockSize + 777)
	putBytes(t, c, dir+"/f", data)
	for _, offset := range []int{testBlockSize + 5, 4096, 0, 511, testBlockSize, len(data) - 1, len(data), len(data) + 1} {
		assertHolds(t, c, dir+"/f", offset, data[min(offset, len(data)):])
	}
	breakOnceAfter(t, c, testBlockSize*3/2)
	assertHolds(t, c, dir+"/f", 3, data[3:])
}

func TestClusterNeverMixesTwoVersions(t *testing.T) {
	c, dir := connectToNode(t.Context(), t)
	putBytes(t, c, dir+"/f", randomBytes(2*testBlockSize))
	version, err := c.Stat(dir + "/f")
	require.NoError(t, err)
	r, err := c.Open(dir+"/f", 0)
	require.NoError(t, err)
	defer r.Close()

	putBytes(t, c, dir+"/f", randomBytes(2*testBlockSize))
	breakOnceAfter(t, c, 0)
	_, err = io.ReadAll(r)
	require.ErrorIs(t, err, ErrChanged)
	_, err = c.OpenVersion(dir+"/f", 0, version)
	require.ErrorIs(t, err, ErrChanged)
}

func TestClusterUploadStartsAgainWhereItCan(t *testing.T) {
	c, dir := connectToNode(t.Context(), t)
	data := randomBytes(3 * testBlockSize)
	local := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(local, data, 0o644))

	breakOnceAfter(t, c, testBlockSize*3/2)
	require.NoError(t, c.Put([]string{local}, dir, TransferOptions{}))
	assertHolds(t, c, dir+"/file", 0, data)

	breakOnceAfter(t, c, 0)
	putBytes(t, c, dir+"/stream", data)
	breakOnceAfter(t, c, testBlockSize*3/2)
	err := c.PutStream(bytes.NewReader(make([]byte, len(data))), dir+"/stream", TransferOptions{Overwrite: true})
	require.ErrorIs(t, err, ErrUnavailable)
	assertHolds(t, c, dir+"/stream", 0, data)
	assertEntries(t, c, dir, "file", "stream")
}

func TestClusterUploadTakesWritesOfAnySize(t *testing.T) {
	c, dir := connectToNode(t.Context(), t)
	u, err := c.Create(dir+"/f", false)
	require.NoError(t, err)
	defer u.Abort()
	var want []byte
	for _, size := range []int{0, 1, packetSize - 1, packetSize, 7, 3 * packetSize, testBlockSize, 0, 9} {
		piece := randomBytes(size)
		n, err := u.Write(piece)
		require.NoError(t, err)
		require.Equal(t, size, n)
		want = append(want, piece...)
	}
	require.NoError(t, u.Commit())
	require.ErrorIs(t, u.Commit(), fs.ErrClosed)
	assertHolds(t, c, dir+"/f", 0, want)
}

func TestClusterCommitYieldsToALaterFile(t *testing.T) {
	c, dir := connectToNode(t.Context(), t)
	u, err := c.Create(dir+"/f", false)
	require.NoError(t, err)
	putBytes(t, c, dir+"/f", []byte("theirs"))
	require.ErrorIs(t, u.Commit(), fs.ErrExist)
	assertHolds(t, c, dir+"/f", 0, []byte("theirs"))
	assertEntries(t, c, dir, "f")
}

func TestClusterCleansUpAfterCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	c, dir := connectToNode(ctx, t)
	require.NoError(t, c.MkdirAll(dir+"/staging/deep", 0o700))
	u, err := c.Create(dir+"/f", false)
	require.NoError(t, err)
	_, err = u.Write(make([]byte, 2*packetSize))
	require.NoError(t, err)

	cancel()
	_, err = c.Stat(dir)
	require.ErrorIs(t, err, context.Canceled)
	u.Abort()
	require.NoError(t, c.RemoveAll(dir+"/staging"))
	require.ErrorIs(t, c.RemoveAll("/"), errRoot)

	witness, _ := connectToNode(t.Context(), t)
	assertEntries(t, witness, dir)
}

func TestClusterListsMoreThanOnePage(t *testing.T) {
	c, dir := connectToNode(t.Context(), t)
	names := make([]string, pageSize+1)
	require.NoError(t, inParallel(len(names), DefaultWorkers, func(i int) error {
		names[i] = fmt.Sprintf("%04d", i)
		return c.Mkdir(dir+"/"+names[i], 0o755)
	}))
	assertEntries(t, c, dir, names...)
}

// On Docker Desktop, only the ports published on loopback can be reached.
func TestClusterNeedsOnlyPublishedPorts(t *testing.T) {
	c, dir := connectToNode(t.Context(), t)
	c.dialer.connect = func(ctx context.Context, network, address string) (net.Conn, error) {
		if !strings.HasPrefix(address, "127.0.0.1:") && !strings.HasPrefix(address, "localhost:") {
			<-ctx.Done()
			return nil, ctx.Err()
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	data := randomBytes(3 * testBlockSize)
	putBytes(t, c, dir+"/f", data)
	assertHolds(t, c, dir+"/f", 0, data)
}

func TestClusterFindsTheActiveNamenode(t *testing.T) {
	node := clustertest.Require(t)
	c, err := Connect(t.Context(), isolated("service", map[string]string{
		"dfs.client.socket-timeout":                "2000",
		"dfs.nameservices":                         "service",
		"dfs.ha.namenodes.service":                 "down,hung,standby,active",
		"dfs.namenode.rpc-address.service.down":    "127.0.0.1:1",
		"dfs.namenode.rpc-address.service.hung":    mockServer(t, nil),
		"dfs.namenode.rpc-address.service.standby": mockServer(t, standbyReply),
		"dfs.namenode.rpc-address.service.active":  node.Namenode, // sorts last
	}))
	require.NoError(t, err)
	defer c.Close()
	_, err = c.Stat("/tmp")
	require.NoError(t, err)
	assert.Equal(t, "hdfs://service/user/tester/in", c.URL("in"))
}
