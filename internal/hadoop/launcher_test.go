package hadoop

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// install makes a mock Hadoop whose class path is that of the script.
func install(t *testing.T, script string, jars ...string) (home string, l *launcher) {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	for _, name := range append(jars, "bin/hadoop") {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(home, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(home, name), []byte("#!/bin/sh\n"+script), 0o755))
	}
	t.Setenv("PATH", "")
	t.Setenv("HADOOP_MAPRED_HOME", "")
	t.Setenv("HADOOP_HOME", home)
	l, err = findLauncher("")
	require.NoError(t, err)
	return home, l
}

func TestStreamingJarIsNotItsSources(t *testing.T) {
	home, l := install(t, "", "sources/hadoop-streaming-3-test-sources.jar", "lib/hadoop-streaming-3-sources.jar",
		"lib/hadoop-streaming-3-tests.jar", "lib/hadoop-streaming-3.jar")
	jar, err := l.streamingJar(t.Context())
	require.NoError(t, err)
	assert.Equal(t, home+"/lib/hadoop-streaming-3.jar", jar)
}

func TestStreamingJarOnTheClassPath(t *testing.T) {
	_, l := install(t, "echo /a/hadoop-common-3.jar:/a/hadoop-streaming-3.4.2.jar")
	jar, err := l.streamingJar(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "/a/hadoop-streaming-3.4.2.jar", jar)
}

func TestMissingJarNamesThePlacesAndTheFlag(t *testing.T) {
	home, l := install(t, "", "sources/hadoop-streaming-3-test-sources.jar")
	_, err := l.streamingJar(t.Context())
	require.ErrorContains(t, err, home+"/share/hadoop/tools/lib")
	assert.ErrorContains(t, err, "--streaming-jar")
}

func TestMissingLauncherNamesTheFlag(t *testing.T) {
	_, err := findLauncher(filepath.Join(t.TempDir(), "hadoop"))
	assert.ErrorContains(t, err, "--hadoop-bin")
}
