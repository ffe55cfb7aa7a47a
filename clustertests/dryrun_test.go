package clustertests

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestClusterDryRunPrintsWhatARunSubmits(t *testing.T) {
	eachIO(t, func(t *testing.T, u *user, io string) {
		recorder := filepath.Join(u.dir, u.write("it's hadoop", "#!/bin/sh\nprintf '%s\\0' \"$@\" >argv\nexit 1\n"))
		require.NoError(t, os.Chmod(recorder, 0o755))
		recorded := func() []string {
			argv := regexp.MustCompile(`streamjoin-\w{12}`).ReplaceAllString(readFile(t, filepath.Join(u.dir, "argv")), "streamjoin-ID")
			require.NoError(t, os.Remove(filepath.Join(u.dir, "argv")))
			return strings.Split(argv, "\x00")
		}
		args := []string{io, "--hadoop-bin", recorder, "--streaming-jar=a b.jar", "-Dnote=$HOME `x` \"y\" *",
			u.put("it's a, 100%", "1,a\n"), u.write("b", "1,b\n"), "-o", u.hdfs.URL("$out; put")}
		line := u.must(u.hadoop(datajoin, append(args, "--dry-run")...)).stdout
		assert.Equal(t, 1, strings.Count(line, "\n"))
		assert.Len(t, u.list("."), 1, "a dry run stages nothing")

		u.fails(u.try("sh", "-c", line))
		pasted := recorded()
		u.fails(u.hadoop(datajoin, args...), "the Hadoop job failed")
		assert.Equal(t, recorded(), pasted)
	})
}
