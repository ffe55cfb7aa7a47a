package streaming

import (
	"fmt"
	"slices"

	"streamjoin/internal/printable"
)

// A setting is a job property under which rows would be lost or changed.
type setting struct {
	names []string // the new name first
	stock []string // harmless values
	harm  string
}

const (
	splitsKeys = "one key could reach several reducers, or arrive in pieces"
	cutsLines  = "Hadoop would cut or encode the shuffle lines in another way"
	altersRows = "the mapper would not get each row of one file as it is"
)

var (
	textMode = []string{"text"}
	tab      = []string{"\t"}
	one      = []string{"1"}
)

var refused = []setting{
	{[]string{"mapred.partitioner.class", "mapreduce.job.partitioner.class"}, []string{
		"org.apache.hadoop.mapred.lib.HashPartitioner", "org.apache.hadoop.mapreduce.lib.partition.HashPartitioner"}, splitsKeys},
	{[]string{"mapreduce.job.output.key.comparator.class", "mapred.output.key.comparator.class"},
		[]string{"org.apache.hadoop.io.Text$Comparator"}, splitsKeys},
	{[]string{"mapreduce.job.output.group.comparator.class", "mapred.output.value.groupfn.class"},
		[]string{"org.apache.hadoop.io.Text$Comparator"}, splitsKeys},
	{[]string{"stream.num.map.output.key.fields"}, one, splitsKeys},
	{[]string{"mapreduce.partition.keypartitioner.options", "mapred.text.key.partitioner.options", "num.key.fields.for.partition"}, nil, splitsKeys},
	{[]string{"mapreduce.partition.keycomparator.options", "mapred.text.key.comparator.options"}, nil, splitsKeys},
	{[]string{"stream.map.output.field.separator"}, tab, cutsLines},
	{[]string{"stream.reduce.input.field.separator"}, tab, cutsLines},
	{[]string{"stream.reduce.output.field.separator"}, tab, cutsLines},
	{[]string{"stream.num.reduce.output.key.fields"}, one, cutsLines},
	{[]string{"stream.map.output"}, textMode, cutsLines},
	{[]string{"stream.reduce.input"}, textMode, cutsLines},
	{[]string{"stream.reduce.output"}, []string{"text", "keyonlytext"}, cutsLines},
	{[]string{"stream.map.input"}, textMode, altersRows},
	{[]string{"mapred.input.format.class"}, []string{"org.apache.hadoop.mapred.TextInputFormat"}, altersRows},
	{[]string{"stream.map.input.ignoreKey"}, []string{"true"}, altersRows},
	{[]string{"textinputformat.record.delimiter"}, []string{"\n"}, altersRows},
	{[]string{"mapreduce.input.linerecordreader.line.maxlength", "mapred.linerecordreader.maxlength"}, []string{"2147483647"}, altersRows},
}

// Check returns an error if the job has a setting that would corrupt a join.
func (t *Task) Check() error { return CheckSettings(func(name string) string { return t.Get(name) }) }

// CheckSettings is Check for any set of job properties.
func CheckSettings(get func(property string) string) error {
	for _, s := range refused {
		for _, name := range s.names {
			if value := get(name); value != "" && !slices.Contains(s.stock, value) {
				return fmt.Errorf("the job sets %s to %s, so %s; remove that option, since this join needs none",
					name, printable.Quote(value), s.harm)
			}
		}
	}
	return nil
}
