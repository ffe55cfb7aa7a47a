package measure

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// Root returns the directory of the checkout.
func Root(ctx context.Context) (string, error) {
	result, err := Run(ctx, "go list -m -f '{{.Dir}}' streamjoin")
	return result.Stdout, err
}

// Build puts the executables of the packages that match patterns into dir,
// built as they are released.
func Build(ctx context.Context, dir string, patterns ...string) error {
	Progress("building %s", strings.Join(patterns, " "))
	args := append([]string{"go", "build", "-o", dir + string(filepath.Separator)}, patterns...)
	_, err := Run(ctx, "CGO_ENABLED=0 "+shellescape.QuoteCommand(args))
	return err
}

// Setup describes the machine and the code under test.
func Setup(ctx context.Context) string {
	revision, _ := Run(ctx, "git describe --always --dirty") // empty outside a clone
	hardware := fmt.Sprintf("%d cores", runtime.NumCPU())
	if model := find("/proc/cpuinfo", `model name\s*: (.*)`); model != "" {
		hardware += " of " + model
	}
	var kB int64
	if _, err := fmt.Sscan(find("/proc/meminfo", `MemTotal:\s*(\d+)`), &kB); err == nil {
		hardware += fmt.Sprintf(", %.0f GiB", float64(kB)/(1<<20))
	}
	return fmt.Sprintf("%s, %s/%s. streamjoin %s, %s", hardware, runtime.GOOS, runtime.GOARCH, revision.Stdout, runtime.Version())
}

// find returns the pattern's first group in a file, or "".
func find(path, pattern string) string {
	text, _ := os.ReadFile(path)
	if match := regexp.MustCompile(pattern).FindSubmatch(text); match != nil {
		return string(match[1])
	}
	return ""
}

// Size returns the bytes in a file or in a directory's files, and 0 if there are none.
func Size(path string) (bytes int64) {
	parts, _ := os.ReadDir(path)
	for _, part := range parts {
		bytes += Size(filepath.Join(path, part.Name()))
	}
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return info.Size()
	}
	return bytes
}
