package runner

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"streamjoin/hdfsutil"
	"streamjoin/internal/atomicfile"
	"streamjoin/internal/input"
	"streamjoin/internal/usage"
)

// checkOutputs refuses outputs that would replace an input, or each other.
func (r *run) checkOutputs(ctx context.Context) error {
	flags := map[string]string{}
	var stdout os.FileInfo // if the result is redirected to a file
	if file, ok := r.Stdout.(*os.File); ok && r.toStdout() {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			stdout = info
		}
	}
	if stdout != nil && r.reads(ctx, "", stdout) != "" {
		return usage.Errorf("standard output goes to one of the inputs; write the result to another file")
	}
	if r.toStdout() && !r.DryRun {
		flags[input.Stdin] = "the result"
	}
	for _, output := range [][2]string{{"-o", r.Output}, {"--report", r.ReportFile}, {"--rejects", r.RejectsFile}} {
		flag, name := output[0], r.cluster.Qualify(output[1])
		if name == "" || flag == "-o" && r.toStdout() {
			continue
		}
		place := r.place(ctx, atomicfile.Target(name))
		if other, taken := flags[place]; taken {
			return usage.Errorf("%s and %s would both be written to %s; give each a file of its own", other, flag, name)
		}
		flags[place] = flag
		info, err := r.storage.Stat(ctx, name)
		if err != nil || name == input.Stdin || !info.Mode().IsRegular() && !info.IsDir() {
			continue
		}
		if stdout != nil && os.SameFile(stdout, info) {
			return usage.Errorf("the result and %s would both be written to %s; give each a file of its own", flag, name)
		}
		if read := r.reads(ctx, place, info); read != "" {
			return usage.Errorf("%s %s would replace the input %s; write to another place", flag, name, read)
		}
		if onCluster := flag == "-o" && r.cluster != nil; info.IsDir() && (!onCluster || !input.IsURL(name)) {
			return fmt.Errorf("%s %s is a directory; name a file", flag, name)
		} else if onCluster && !r.Hadoop.Force {
			return fmt.Errorf("%s exists already; pass --force to replace it", name)
		}
	}
	return nil
}

// place spells a name in one way, so that two names of one file compare equal.
func (r *run) place(ctx context.Context, name string) string {
	if hdfsutil.IsURL(name) {
		if client, path, err := r.storage.Client(ctx, name); err == nil {
			return "hdfs:" + client.Abs(path) // one namenode has many addresses
		}
	}
	if absolute, err := filepath.Abs(name); err == nil && !input.IsURL(name) && name != input.Stdin {
		return absolute
	}
	return path.Clean(name)
}

// reads returns an input that is, or is inside, the existing file at place.
func (r *run) reads(ctx context.Context, place string, info os.FileInfo) string {
	for _, source := range r.sources {
		for _, f := range source.Files {
			if f.Info != nil && os.SameFile(f.Info, info) || place != "" && strings.HasPrefix(r.place(ctx, f.Path)+"/", strings.TrimSuffix(place, "/")+"/") {
				return f.Path
			}
		}
	}
	return ""
}
