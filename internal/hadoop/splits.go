package hadoop

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"streamjoin/internal/delimited"
	"streamjoin/internal/input"
	"streamjoin/internal/task"
	"streamjoin/join"
)

const splitsFile = "splits"

// mapped returns the inputs that go through mappers.
func (j *job) mapped() (inputs []int, bytes int64) {
	for i, source := range j.sources {
		if j.plan.Streamed == join.NoSource || i == j.plan.Streamed {
			inputs, bytes = append(inputs, i), bytes+source.TextSize()
		}
	}
	return inputs, bytes
}

// mapInputs returns the streaming options that feed the mappers.
func (j *job) mapInputs(ctx context.Context) ([]string, error) {
	inputs, _ := j.mapped()
	for _, i := range inputs {
		if slices.ContainsFunc(j.sources[i].Files, func(f *input.File) bool {
			return input.IsCompressed(f.Path) && (j.plan.Direct || !strings.HasSuffix(f.Path, ".bz2")) &&
				(j.DryRun != nil || j.givenMappers() > 0 || f.Size > j.splitSize())
		}) {
			j.note("%s is compressed and cannot be split, so it gets at most one mapper per file", j.step.Inputs[i].Source.Arg)
		}
	}
	if !j.plan.Direct {
		return j.pipedInputs(ctx, inputs)
	}
	if err := j.split(ctx, inputs); err != nil {
		return nil, err
	}
	var lines []byte
	for number := range j.plan.Splits {
		lines = append(strconv.AppendInt(lines, int64(number), 10), '\n')
	}
	return []string{"-inputformat", "org.apache.hadoop.mapred.lib.NLineInputFormat", "-input", j.dir + "/" + splitsFile, "-lazyOutput"},
		j.put(splitsFile, lines)
}

// split deals the files to mappers.
func (j *job) split(ctx context.Context, inputs []int) error {
	d := newDealer(j.splitSize())
	for _, i := range inputs {
		for n, f := range j.sources[i].Files {
			length := (&input.Source{Files: []*input.File{f}}).TextSize()
			var cut cutFunc
			if !d.fits(length) {
				var err error
				if cut, err = j.cutter(ctx, i, f); err != nil {
					return err
				}
			}
			if err := d.deal(task.Range{Input: i, File: n}, length, cut); err != nil {
				return err
			}
		}
	}
	j.plan.Splits = d.splits
	return nil
}

// cutter returns nil if the file is not to be cut.
func (j *job) cutter(ctx context.Context, i int, f *input.File) (cutFunc, error) {
	if j.wholeFiles || j.DryRun != nil || input.IsCompressed(f.Path) {
		return nil, nil
	}
	layout := j.plan.Inputs[i].Plan.Layout
	head, err := j.sources[i].HeadOf(ctx, f)
	if err != nil || head.Decoded || head.EndsAtCR || head.Text == nil {
		return nil, err
	}
	header, err := layout.HeaderLength(head.Text)
	if err != nil {
		return nil, j.relabel(fmt.Errorf("%s: %w", f.Path, err))
	}
	quoted := layout.Quoting != delimited.NoQuoting && bytes.IndexByte(head.Text, '"') >= 0
	return func(at int64) (int64, error) {
		if at = max(at, int64(header)); !quoted || at >= f.Size {
			return at, nil
		}
		// The mappers check this guess, and a wrong one costs a second job.
		r, err := j.files.storage.Open(ctx, f.Path, at)
		if err != nil {
			return 0, err
		}
		defer r.Close()
		window, err := io.ReadAll(io.LimitReader(r, 64<<10))
		return at + int64(layout.LikelyRowStart(window)), err
	}, nil
}

// pipedInputs names a source by its directory where it can, since the list
// must fit in a command line. Hadoop would read a file that is named twice, twice.
func (j *job) pipedInputs(ctx context.Context, inputs []int) (args []string, _ error) {
	uses := map[string]int{}
	for _, i := range inputs {
		source := j.sources[i]
		head, err := j.headOnCluster(ctx, i)
		if err != nil {
			return nil, err
		}
		if head.CutWrongly(source.Encoding) {
			return nil, fmt.Errorf("%s: %w, and direct I/O is not in use; convert it to UTF-8", source.Arg, input.ErrNotLines)
		}
		for _, f := range source.Files {
			uses[f.Path]++
		}
	}
	add := func(url string) { args = append(args, "-input", strings.ReplaceAll(escapeGlob(url), ",", `{\,}`)) }
	for _, i := range inputs {
		source := j.sources[i]
		if source.IsDir && len(source.Files) > 0 && !slices.ContainsFunc(source.Files, func(f *input.File) bool { return uses[f.Path] != 1 }) {
			add(source.Arg)
			continue
		}
		for _, f := range source.Files {
			if uses[f.Path] > 0 {
				add(f.Path)
			}
			uses[f.Path] = 0
		}
	}
	if args == nil {
		add(j.dir + "/" + splitsFile) // a mapper must run, for the header's sake
		return args, j.put(splitsFile, nil)
	}
	return args, nil
}

// headOnCluster returns the head of an input that the job did not write itself.
func (j *job) headOnCluster(ctx context.Context, i int) (input.Head, error) {
	if strings.HasPrefix(j.sources[i].Arg, j.staging) {
		return input.Head{}, nil
	}
	return j.sources[i].Head(ctx)
}
