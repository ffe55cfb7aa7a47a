package hdfsutil

import (
	"context"
	"encoding/binary"
	"io"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protowire"
)

// mockServer answers every connection with reply, and then keeps silent.
func mockServer(t *testing.T, reply []byte) (address string) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				_, _ = conn.Write(reply)
				_, _ = io.Copy(io.Discard, conn)
			}()
		}
	}()
	return listener.Addr().String()
}

// exceptionReply is a namenode's refusal of a connection's first call.
func exceptionReply(class, message string) []byte {
	header := []byte{1 << 3, 1, 2 << 3, 1} // call 1, status ERROR
	header = protowire.AppendString(protowire.AppendTag(header, 4, protowire.BytesType), class)
	header = protowire.AppendString(protowire.AppendTag(header, 5, protowire.BytesType), message)
	packet := protowire.AppendBytes(nil, header)
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(packet))), packet...)
}

var standbyReply = exceptionReply("org.apache.hadoop.ipc.StandbyException", "Operation category READ is not supported")

// isolated keeps this machine's own Hadoop configuration out of a test.
func isolated(namenode string, properties map[string]string) Config {
	properties["fs.defaultFS"] = "hdfs://" + namenode
	properties["hadoop.security.authentication"] = "simple"
	return Config{Namenode: namenode, User: "tester", Properties: properties}
}

func TestConnectNamesTheCause(t *testing.T) {
	for want, address := range map[string]string{
		"connection refused":        "127.0.0.1:1",
		"no answer in 500ms":        mockServer(t, nil),
		"not a namenode's RPC port": mockServer(t, []byte("HTTP/1.1 400 Bad Request\r\n\r\n")),
		"on standby":                mockServer(t, standbyReply),
		"requires Kerberos":         mockServer(t, exceptionReply("AccessControlException", "SIMPLE authentication is not enabled.")),
		"the server's reason":       mockServer(t, exceptionReply("java.io.IOException", "the server's reason\n\tat Server.java")),
	} {
		_, err := Connect(t.Context(), isolated(address, map[string]string{"dfs.client.socket-timeout": "500"}))
		require.ErrorContains(t, err, want)
		assert.Contains(t, err.Error(), address)
		assert.NotContains(t, err.Error(), "\n")
	}
}

func TestRefusalIsHeardAfterAFailedWrite(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	d := &dialer{timeout: defaultTimeout, connect: new(net.Dialer).DialContext}
	ours, err := d.namenode(t.Context(), listener.Addr().String())
	require.NoError(t, err)
	defer ours.Close()

	theirs, err := listener.Accept()
	require.NoError(t, err)
	_, err = theirs.Write(exceptionReply("AccessControlException", "SIMPLE authentication is not enabled."))
	require.NoError(t, err)
	require.NoError(t, theirs.Close())
	for err == nil {
		_, err = ours.Write([]byte("request"))
	}
	require.ErrorIs(t, err, errNeedsKerberos)
}

func TestCancellingEndsAWait(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		conn, err := listener.Accept()
		cancel()
		if err == nil {
			defer conn.Close()
			_, _ = io.Copy(io.Discard, conn)
		}
	}()
	_, err = Connect(ctx, isolated(listener.Addr().String(), map[string]string{"dfs.client.socket-timeout": "0"}))
	require.ErrorIs(t, err, context.Canceled)
}

// The clock is simulated, and the limits are the defaults.
func TestSilenceIsReportedInHalfAMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, err := newClient(t.Context(), isolated("127.0.0.1:1", map[string]string{}))
		require.NoError(t, err)
		defer c.Close()
		c.dialer.connect = func(ctx context.Context, _, _ string) (net.Conn, error) {
			<-ctx.Done()
			return nil, ctx.Err()
		}
		start := time.Now()
		_, err = c.Stat("/")
		require.ErrorContains(t, err, "namenode 127.0.0.1:1: no answer in")
		assert.Less(t, time.Since(start), 30*time.Second)
	})
}

func TestUnknownHostIsNamed(t *testing.T) {
	d := &dialer{connect: func(context.Context, string, string) (net.Conn, error) {
		return nil, &net.OpError{Op: "dial", Err: &net.DNSError{Err: "no such host"}}
	}}
	_, err := d.namenode(t.Context(), "typo.invalid:8020")
	require.EqualError(t, err, "namenode typo.invalid:8020: cannot look up the host: no such host")
}

// As on Docker Desktop, packets to the container's own address vanish.
func TestDatanodeDetourIsRemembered(t *testing.T) {
	const advertised, published = "192.0.2.2:9866", "127.0.0.1:9866"
	var tried []string
	d := &dialer{connect: func(ctx context.Context, _, address string) (net.Conn, error) {
		if tried = append(tried, address); address == published {
			conn, _ := net.Pipe()
			return conn, nil
		}
		<-ctx.Done()
		return nil, ctx.Err()
	}}
	for range 2 {
		conn, err := d.datanode(t.Context(), advertised, net.IPv4(127, 0, 0, 1))
		require.NoError(t, err)
		require.NoError(t, conn.Close())
	}
	assert.Equal(t, []string{advertised, published, published}, tried)
}

func TestDatanodeDetourIsOnlyForALocalNamenode(t *testing.T) {
	var tried []string
	d := &dialer{connect: func(_ context.Context, _, address string) (net.Conn, error) {
		tried = append(tried, address)
		return nil, io.EOF
	}}
	_, err := d.datanode(t.Context(), "192.0.2.2:9866", net.IPv4(192, 0, 2, 1))
	require.ErrorContains(t, err, "datanode 192.0.2.2:9866:")
	assert.Equal(t, []string{"192.0.2.2:9866"}, tried)

	_, err = d.datanode(t.Context(), "192.0.2.2:9866", net.IPv4(127, 0, 0, 1))
	require.ErrorContains(t, err, "also tried as 127.0.0.1:9866")
}
