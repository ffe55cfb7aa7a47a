package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"streamjoin/bench/internal/measure"
)

const smallFileBytes = 10_000

// A load is a directory of equally large files of random bytes.
type load struct {
	files int
	bytes int64 // of each
}

func (l load) String() string {
	return fmt.Sprintf("%d × %s", l.files, measure.Megabytes(l.bytes))
}

func (l load) write(dir string) error {
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	random := rand.NewChaCha8([32]byte{})
	for i := range l.files {
		file, err := os.Create(filepath.Join(dir, strconv.Itoa(i)))
		if err != nil {
			return err
		}
		_, err = io.CopyN(file, random, l.bytes)
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	return nil
}

// A client is one way to copy. Its commands lack only a source and a target.
type client struct {
	ours     bool
	put, get string
}

// clients includes hadoop fs twice: with the node's JVM options, which favour a
// quick start, and with Java's defaults, which favour a long run.
func (b bench) clients(l load) []client {
	threads := ""
	if l.files > 1 {
		threads = " -t 8"
	}
	clients := []client{{ours: true, put: b.hdfsutil("put"), get: b.hdfsutil("get")}}
	for _, hadoop := range []string{"hadoop fs", "HADOOP_CLIENT_OPTS= hadoop fs"} {
		clients = append(clients, client{put: hadoop + " -put" + threads, get: hadoop + " -get" + threads})
	}
	return clients
}

func (b bench) hdfsutil(args ...string) string {
	return quote(filepath.Join(b.dir, "bin", "hdfsutil")) + " " + quote(args...)
}

// A score holds every run of one copy.
type score struct {
	ours, theirs []time.Duration
	memory       int64 // our highest peak
}

func (s *score) add(c client, r measure.Result) {
	if c.ours {
		s.ours, s.memory = append(s.ours, r.Time), max(s.memory, r.Memory)
	} else {
		s.theirs = append(s.theirs, r.Time)
	}
}

func (s *score) row(verb string, l load) []string {
	ours, theirs := slices.Min(s.ours), slices.Min(s.theirs)
	return []string{
		verb, l.String(), measure.Seconds(theirs), measure.Seconds(ours),
		measure.Ratio(theirs, ours), measure.Megabytes(s.memory),
	}
}

// raceAll runs inside the container.
func (b bench) raceAll(ctx context.Context, out io.Writer) error {
	version, err := measure.Run(ctx, "hadoop version")
	if err != nil {
		return err
	}
	table := measure.Table{
		Title:   "hdfsutil",
		Columns: []string{"Copy", "Files", "`hadoop fs`", "`hdfsutil`", "Speed", "Our peak memory"},
		Note:    "`hadoop fs` has `-t 8` for several files, and the faster of two sets of JVM options.",
	}
	// The tenth shows whether memory grows with a file's size.
	large := int64(b.megabytes) * 1e6
	for _, l := range []load{{1, large}, {1, large / 10}, {b.files, smallFileBytes}} {
		put, get, err := b.race(ctx, l)
		if err != nil {
			return fmt.Errorf("%v: %w", l, err)
		}
		table.Add(put.row("put", l)...)
		table.Add(get.row("get", l)...)
	}
	hadoop, _, _ := strings.Cut(version.Stdout, "\n")
	_, err = fmt.Fprintf(out, "%s; best of %d runs, from start to exit.\n%s", hadoop, b.runs, &table)
	return err
}

// race lets the clients take turns at copying a load to HDFS and back.
func (b bench) race(ctx context.Context, l load) (put, get score, err error) {
	measure.Progress("copying %v", l)
	source := filepath.Join(b.dir, "source")
	defer os.RemoveAll(source)
	if err := l.write(source); err != nil {
		return put, get, err
	}
	for range b.runs {
		for _, c := range b.clients(l) {
			up, down, err := b.roundTrip(ctx, c, source)
			if err != nil {
				return put, get, err
			}
			put.add(c, up)
			get.add(c, down)
		}
	}
	return put, get, nil
}

// roundTrip fails unless the bytes that come back are those of source.
func (b bench) roundTrip(ctx context.Context, c client, source string) (up, down measure.Result, err error) {
	remote, back := "/tmp/"+filepath.Base(b.dir), filepath.Join(b.dir, "back")
	defer func() {
		_, removeErr := measure.Run(context.WithoutCancel(ctx), b.hdfsutil("rm", "-rf", "--skip-trash", remote))
		err = errors.Join(err, removeErr, os.RemoveAll(back))
	}()
	if up, err = timeCopy(ctx, c.put, source, remote); err != nil {
		return up, down, err
	}
	if down, err = timeCopy(ctx, c.get, remote, back); err != nil {
		return up, down, err
	}
	_, err = measure.Run(ctx, quote("diff", "-rq", source, back)+" >&2")
	return up, down, err
}

// timeCopy first flushes the disk, so that no client pays for another's writes.
func timeCopy(ctx context.Context, command, from, to string) (measure.Result, error) {
	if _, err := measure.Run(ctx, "sync"); err != nil {
		return measure.Result{}, err
	}
	return measure.Run(ctx, command+" "+quote(from, to))
}
