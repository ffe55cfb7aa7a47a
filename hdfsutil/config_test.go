package hdfsutil

import (
	"io/fs"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSplitURL(t *testing.T) {
	for name, want := range map[string][2]string{
		"hdfs://nn:8020/a b/%41#x?y": {"nn:8020", "/a b/%41#x?y"},
		"HDFS:///user/me":            {"", "/user/me"},
		"hdfs://service":             {"service", "/"},
		"in/orders.csv":              {"", "in/orders.csv"},
	} {
		authority, path := SplitURL(name)
		assert.Equal(t, want, [2]string{authority, path}, name)
	}
}

func TestFindCluster(t *testing.T) {
	t.Setenv("HADOOP_NAMENODE", "")
	conf := map[string]string{
		"fs.defaultFS":                     "hdfs://east",
		"dfs.nameservices":                 "east, west",
		"dfs.ha.namenodes.east":            "a, b",
		"dfs.namenode.rpc-address.east.a":  "e1:9000",
		"dfs.namenode.rpc-address.east.b":  "e2",
		"dfs.namenode.rpc-address.west":    "w:9000",
		"dfs.ha.namenodes.half-configured": "a",
	}
	for namenode, want := range map[string]cluster{
		"":              {"east", []string{"e1:9000", "e2:8020"}},
		"hdfs:///x":     {"east", []string{"e1:9000", "e2:8020"}},
		"hdfs://west/x": {"west", []string{"w:9000"}},
		"host":          {"host:8020", []string{"host:8020"}},
		"[::1]":         {"[::1]:8020", []string{"[::1]:8020"}},
		"a:1,b":         {"a:1,b:8020", []string{"a:1", "b:8020"}},
	} {
		got, err := findCluster(namenode, conf)
		require.NoError(t, err)
		assert.Equal(t, want, got, namenode)
	}
	for namenode, want := range map[string]string{
		"viewfs://east":   "is not HDFS",
		"host:port":       "is not host or host:port",
		"half-configured": "dfs.nameservices",
	} {
		_, err := findCluster(namenode, conf)
		require.ErrorContains(t, err, want)
	}
	_, err := findCluster("", nil)
	require.ErrorIs(t, err, errNoNamenode)
}

func TestExpand(t *testing.T) {
	t.Setenv("SET", "value")
	t.Setenv("UNSET", "")
	properties := map[string]string{"a": "${b}", "b": " x\n", "loop": "${loop}"}
	for text, want := range map[string]string{
		"${a}/${b}":              "x/x",
		"${env.SET}":             "value",
		"${env.UNSET:-fallback}": "fallback",
		"${unknown}":             "${unknown}",
		"${loop}":                "${loop}",
		"${a":                    "${a",
	} {
		assert.Equal(t, want, expand(text, properties), text)
	}
}

func TestParseSettings(t *testing.T) {
	got, err := parseSettings(map[string]string{
		"dfs.replication": "2", "dfs.blocksize": "128m", "fs.permissions.umask-mode": "u=rwx,g=rx,o=",
		"fs.trash.interval": "0.5", "dfs.client.socket-timeout": "60000",
	})
	require.NoError(t, err)
	assert.Equal(t, settings{replication: 2, blockSize: 128 << 20, umask: fs.FileMode(0o027), trashMinutes: 0.5, timeout: time.Minute}, got)

	for _, name := range []string{"dfs.replication", "dfs.blocksize", "fs.permissions.umask-mode", "fs.trash.interval", "dfs.client.socket-timeout"} {
		_, err := parseSettings(map[string]string{name: "lots"})
		require.ErrorContains(t, err, name)
	}
}

func TestJobPropertiesNeedNoConfDir(t *testing.T) {
	t.Setenv("HADOOP_CONF_DIR", t.TempDir())
	_, err := Config{}.properties()
	require.ErrorContains(t, err, "holds no core-site.xml")
	conf, err := Config{Properties: map[string]string{"fs.defaultFS": "hdfs://nn"}}.properties()
	require.NoError(t, err)
	assert.Equal(t, "hdfs://nn", conf["fs.defaultFS"])
}
