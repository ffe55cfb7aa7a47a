package task

import (
	"context"
	"io"

	"streamjoin/internal/shuffle"
	"streamjoin/internal/wire"
	"streamjoin/join"
)

func (t *task) reduceTask(ctx context.Context) error {
	return t.results(ctx, func(out io.Writer) (join.Stats, error) {
		receiver := shuffle.Receiver{Join: t, Limits: t.Limits, OnHadoop: true, Reporter: t.reporter}
		return receiver.Run(ctx, t.Stdin, out)
	})
}

// Preface implements [shuffle.Join]. The plan says it all.
func (*task) Preface(int, *wire.Preface) error { return nil }

// Define implements [shuffle.Join].
func (t *task) Define([]string, []shuffle.Record) (shuffle.Definition, error) {
	return shuffle.Definition{Spec: t.Spec, Format: t.Result.Emitters(&t.written, t.hooks), Share: t.share}, nil
}
