package task

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"streamjoin/hdfsutil"
	"streamjoin/internal/input"
	"streamjoin/internal/scan"
	"streamjoin/internal/spill"
	"streamjoin/internal/streaming"
)

// A portion is what a mapper reads of one input.
type portion struct {
	input  int
	source *input.Source
	plan   scan.Plan
}

// ranges returns the portions of the split whose number Hadoop sends.
func (t *task) ranges(ctx context.Context) (portions []portion, _ error) {
	line, err := io.ReadAll(t.Stdin)
	if err != nil {
		return nil, err
	}
	var offset, number int // NLineInputFormat sends both
	if _, err := fmt.Sscan(string(line), &offset, &number); err != nil || number < 0 || number >= len(t.Splits) {
		return nil, fmt.Errorf("the plan has no split %q", line)
	}
	if _, _, err := t.storage.Client(ctx, t.Messages); err != nil {
		return nil, fmt.Errorf("%w: %w", hdfsutil.ErrUnavailable, err)
	}
	for i := range t.Inputs {
		own := slices.DeleteFunc(slices.Clone(t.Splits[number]), func(r Range) bool { return r.Input != i })
		if len(own) > 0 {
			portions = append(portions, portion{i, t.Inputs[i].Source(t.storage, own...), t.Inputs[i].Plan})
		}
	}
	return portions, nil
}

// piped returns a portion for each input that has the file which Hadoop sends.
func (t *task) piped(context.Context) (portions []portion, _ error) {
	host, path := streaming.SplitPath(t.env.File())
	stdin := t.Stdin
	for i, in := range t.Inputs {
		for _, f := range in.Files {
			otherHost, other := streaming.SplitPath(f.Path)
			if other != path || !strings.EqualFold(cmp.Or(host, otherHost), cmp.Or(otherHost, host)) {
				continue
			}
			if in.Plan.Layout.EndsAtCR {
				stdin = withoutLastLF{bufio.NewReader(t.Stdin)}
			}
			p := portion{i, input.FromReader(f.Path, stdin), in.Plan}
			p.source.Encoding, p.source.Files[0].Folders, p.plan.OneLine = in.Encoding, f.Folders, true
			if t.env.Start() > 0 {
				p.plan.Layout.Header = nil
			}
			portions = append(portions, p)
		}
	}
	if len(portions) == 1 {
		return portions, nil
	}
	// One file is several sources, so its rows are needed more than once.
	copied, err := spill.TempFile(t.Limits.TempDir)
	if err != nil {
		return nil, err
	}
	size, err := io.Copy(copied, stdin)
	if len(portions) == 0 && size > 0 {
		return nil, fmt.Errorf("%s appeared after the job had listed its sources; run it again", t.env.File())
	}
	for _, p := range portions {
		f := p.source.Files[0]
		p.source.Files = input.FromReader(f.Path, io.NewSectionReader(copied, 0, size)).Files
		p.source.Files[0].Folders = f.Folders
	}
	return portions, err
}

// withoutLastLF drops the line feed that Hadoop puts after the last record. A
// file whose rows end at CR is one record, and would seem to be one row.
type withoutLastLF struct{ in *bufio.Reader }

func (r withoutLastLF) Read(p []byte) (int, error) {
	n, err := r.in.Read(p)
	if n > 0 && p[n-1] == '\n' {
		if _, err = r.in.Peek(1); errors.Is(err, io.EOF) {
			n--
		}
	}
	return n, err
}
