// Package mapper is the map task of a join: rows in, tagged records out. It
// speaks Hadoop Streaming's protocol, and works the same in a shell pipe.
package mapper

import (
	"cmp"
	"context"
	"sync/atomic"

	"streamjoin/internal/delimited"
	"streamjoin/internal/input"
	"streamjoin/internal/reading"
	"streamjoin/internal/result"
	"streamjoin/internal/scan"
	"streamjoin/internal/streaming"
	"streamjoin/internal/usage"
	"streamjoin/internal/wire"
	"streamjoin/join"
)

type (
	// Streams are a task's standard streams and environment.
	Streams = streaming.Streams
	// Reading says how sources are read and keyed.
	Reading = reading.Options
)

// A Wire is a form of the lines between mapper and reducer.
type Wire string

// The wires. The default is Auto.
const (
	Auto   Wire = "auto"   // Packed in a Hadoop job with this program's reducer, otherwise Plain
	Plain  Wire = "plain"  // a readable line for each row
	Packed Wire = "packed" // many rows to a line
)

// Config is one mapper's work.
type Config struct {
	Streams
	Program join.Program
	Reading Reading
	Wire    Wire
	Files   []string // to read instead of Stdin, outside Hadoop
	Source  int      // which source the input is, from 1; 0 finds that out
}

// A part is input that a mapper reads under one tag.
type part struct {
	*reading.Source
	tag     string
	sources int // in the job, or 0 if that is not known
}

// Run maps all of its input.
func Run(ctx context.Context, c Config) error {
	if c.Source < 0 || c.Source > join.MaxSources {
		return usage.Errorf("--source takes a number from 1 to %d", join.MaxSources)
	}
	if err := cmp.Or(usage.OneOf("--wire", c.Wire, Auto, Plain, Packed), c.Reading.Check()); err != nil {
		return err
	}
	task, reporter, err := c.Open()
	if err != nil {
		return err
	}
	storage := &input.Storage{Stdin: c.Stdin}
	defer storage.Close()
	m := mapper{Config: c, task: task, reporter: reporter}
	m.survey = reading.Survey{Options: &c.Reading, Program: c.Program, Unless: delimited.HeaderIfKnown}
	var parts []part
	if task != nil {
		parts, err = m.hadoopSplit(ctx)
	} else {
		parts, err = m.arguments(ctx, storage)
	}
	if err != nil {
		return err
	}
	return m.write(ctx, parts)
}

type mapper struct {
	Config
	task     *streaming.Task
	reporter *streaming.Reporter
	survey   reading.Survey
}

// encoder returns the wire's encoder, and how many reducers are told what was read.
func (m *mapper) encoder() (_ *wire.Encoder, chosen Wire, told int) {
	chosen = m.Wire
	reducers, tell := 1, !m.Program.Self || chosen == Packed
	if m.task != nil {
		// A reducer or combiner of someone else's knows neither packed lines nor prefaces.
		ours := m.task.ReducesWith(m.Program.Task("reduce")...) && m.task.CombinesOnlyWith(m.Program.Task("combine")...)
		if ours && chosen != Plain {
			chosen = Packed
		}
		reducers, tell = m.task.Reducers(), ours || chosen == Packed
	}
	if tell {
		told = reducers
	}
	if chosen != Packed {
		return wire.NewPlain(m.Stdout), Plain, told
	}
	tags := 1
	if m.Program.Self {
		tags = 2
	}
	return wire.NewPacked(m.Stdout, wire.Buckets(reducers), 0, tags), Packed, told
}

func (m *mapper) write(ctx context.Context, parts []part) error {
	encoder, chosen, told := m.encoder()
	var read atomic.Int64
	defer m.reporter.Watch("reading", read.Load)()
	options := scan.Options{Hooks: m.Program.Hooks, Progress: func(n int64) { read.Add(n) }}
	if m.task != nil {
		options.Offset = m.task.Start()
	}
	for _, p := range parts {
		if err := encoder.Preface(m.preface(p), told); err != nil {
			return err
		}
		counted := p.Plan.Source
		if _, named := wire.TagName(p.tag); named || m.Program.Self {
			counted = -1
		}
		encoder.Tags = []string{p.tag}
		if m.Program.Self {
			encoder.Tags = []string{wire.NumberTag(scan.ByParent), wire.NumberTag(scan.ByChild)}
		}
		counts, err := scan.All(ctx, p.Source.Source, p.plan(m.task != nil), options, encoder)
		if err != nil {
			return err
		}
		if err := encoder.Flush(); err != nil {
			return err
		}
		m.reporter.Scanned(counted, counts)
	}
	m.reporter.Count(string(chosen)+" lines", encoder.Lines)
	return nil
}

// plan completes the part's plan. A mapper does not know the kind of join, so
// it keeps all that any kind needs.
func (p part) plan(onHadoop bool) *scan.Plan {
	plan := p.Plan
	plan.Source, plan.OneLine = 0, onHadoop
	if plan.Edges == nil {
		plan.Out, plan.KeepKeyless, plan.KeepWritten = wire.ValueDelimiter(plan.Layout.Delimiter), true, true
		plan.Values = result.UsualColumns(p.Table, wire.HoldsWholeRows(p.tag))
	}
	return &plan
}

func (m *mapper) preface(p part) *wire.Preface {
	preface := &wire.Preface{
		Table: p.Table, Join: m.Program.Name, Tag: p.tag, File: p.Label(), Input: p.Plan.Source, Sources: p.sources,
		Delimiter: p.Plan.Layout.Delimiter, Unquoted: p.Plan.Layout.Quoting == delimited.NoQuoting, Matching: p.Plan.Matching.String(),
	}
	if m.Program.Hooks != nil {
		preface.Name = p.Plan.Tag
	}
	return preface
}
