package naive

import (
	"strconv"
	"strings"

	"streamjoin/internal/reading"
)

func (r Rules) reading(tables ...Table) reading.Options {
	o := reading.Options{IgnoreCase: r.IgnoreCase, IgnoreZeros: r.IgnoreZeros, MatchEmpty: r.MatchEmpty}
	for _, t := range tables {
		o.Delimiter, o.Quote, o.Null = append(o.Delimiter, t.Delimiter), append(o.Quote, t.Quote), append(o.Null, t.Null)
		o.Header, o.NoHeader = t.Header != nil, t.Header == nil
	}
	return o
}

// Reading returns the options that read the join's files.
func (j *Join) Reading() reading.Options {
	o := j.reading(j.Tables...)
	for _, t := range j.Tables {
		o.Key = append(o.Key, numbers(t.Key))
	}
	return o
}

// Reading returns the options that read the family's file.
func (f *Family) Reading() reading.Options {
	o := f.reading(f.Table)
	o.Child, o.Parent = numbers(f.Key[:1]), numbers(f.Key[1:])
	return o
}

func numbers(indexes []int) string {
	var list []string
	for _, index := range indexes {
		list = append(list, strconv.Itoa(index+1))
	}
	return strings.Join(list, ",")
}
