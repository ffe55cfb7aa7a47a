package hdfscli_test

import (
	"os"
	"path"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"streamjoin/internal/cli"
	"streamjoin/internal/clustertest"
	"streamjoin/internal/hdfscli"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"hdfsutil": func() { os.Exit(cli.Run(hdfscli.Command())) },
	})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata/offline", RequireExplicitExec: true})
}

// Each script has a directory on HDFS to itself, $DIR. Its home directory, and
// so its trash, is $HOME_DIR, inside that.
func TestClusterScripts(t *testing.T) {
	node := clustertest.Require(t)
	base := node.TempDir(t)
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/cluster",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			dir := path.Join(base, filepath.Base(env.WorkDir))
			env.Setenv("DIR", dir)
			env.Setenv("HADOOP_NAMENODE", node.Namenode)
			env.Setenv("HADOOP_USER_NAME", node.User)
			env.Setenv("HADOOP_CONF_DIR", env.WorkDir)
			env.Setenv("HOME_DIR", path.Join(dir, node.User))
			site := "<configuration><property><name>dfs.user.home.dir.prefix</name><value>${env.DIR}</value></property></configuration>"
			return os.WriteFile(filepath.Join(env.WorkDir, "core-site.xml"), []byte(site), 0o644)
		},
	})
}
