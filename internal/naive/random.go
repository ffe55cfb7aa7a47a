package naive

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"streamjoin/join"
)

// A Rand makes a test's choices.
type Rand struct {
	*rand.Rand
	OneLine bool // no field holds a line break
}

// Seeds runs a test once for each of n seeds, as subtests named for them.
func Seeds(t *testing.T, n int, test func(*testing.T, *Rand)) {
	t.Helper()
	for seed := range uint64(n) {
		if !t.Run(fmt.Sprintf("seed=%d", seed), func(t *testing.T) { test(t, &Rand{Rand: rand.New(rand.NewPCG(seed, 1))}) }) {
			return
		}
	}
}

// Pick returns one of the choices.
func Pick[T any](r *Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// OneIn is true once in n times.
func (r *Rand) OneIn(n int) bool { return r.IntN(n) == 0 }

// Kind returns a kind of join, and its MinSources.
func (r *Rand) Kind(sources int) (kind join.Kind, minSources int) {
	if kind = Pick(r, join.Inner, join.Left, join.Right, join.Full, join.Semi, join.Anti, join.AtLeast); kind == join.AtLeast {
		minSources = 1 + r.IntN(sources)
	}
	return kind, minSources
}

// Each family's texts are one key under some rules, or are easily taken for one.
var keyFamilies = [][]string{
	{"tom", "Tom", "TOM", " tom", "tom  "},
	{"7", "07", "007", " 07", "70"},
	{"0", "00", "0x", "00x", "x"},
	{"", "NA", `\N`, " ", "na", " NA"},
	{"é", "É", "e"},
	{"a,b", "A,B", "a\tb", "a;b", " a,b", "a,b "},
	{`say "hi"`, `SAY "hi"`, `"`, `""`, `"tom"`},
	{"a\nb", "a\r\nb", `a\nb`, `a\`, `a\tb`},
	{"!AAA", "1+x", "=", "*1 ", "#1", "\x10n"},
	{strings.Repeat("k", 222), strings.Repeat("K", 222), strings.Repeat("k", 223)},
}

var fragments = []string{"", "x", "007", " ", ",", "\t", ";", "|", `"`, `\`, "\n", "\r\n", "\x00", "\x10", "\xff", "é", "+", "=", "NA"}

// Join returns a join of small tables, whose keys often meet.
func (r *Rand) Join() *Join {
	sources, parts, headers := 2+r.IntN(3), Pick(r, 1, 1, 2, 3), r.OneIn(2)
	j := &Join{Rules: Rules{r.OneIn(3), r.OneIn(3), r.OneIn(4)}, Fill: Pick(r, "", "", "NULL", `a,"b"`)}
	j.Kind, j.MinSources = r.Kind(sources)
	keys := r.keys(parts)
	for source := range sources {
		t := r.table(parts + r.IntN(3))
		t.Key = r.Perm(t.Width)[:parts]
		// An unquoted result cannot hold a line break.
		r.OneLine = r.OneLine || source == 0 && t.Quote == "none"
		long := Pick(r, 0, 0, 300, 6000)
		for range r.IntN([]int{2: 40, 3: 16, 4: 9}[sources]) {
			r.addRow(&t, Pick(r, keys...), long)
		}
		for index := 0; headers && index < t.Width; index++ {
			t.Header = append(t.Header, fmt.Sprintf("t%dc%d", source+1, index+1))
		}
		if !headers && len(t.Rows) == 0 {
			t.Width, t.Key = parts, []int{0, 1, 2}[:parts] // nothing shows any other columns
		}
		j.Tables = append(j.Tables, t)
	}
	return j
}

// LargeJoin returns a join whose tables pass 4 MiB, and so run on several threads.
func (r *Rand) LargeJoin() *Join {
	j := &Join{Rules: Rules{IgnoreCase: r.OneIn(2)}}
	j.Kind, j.MinSources = r.Kind(3)
	for source := range 3 {
		t := r.table(2)
		t.Key, t.Quote, t.Delimiter, t.Null = []int{source % 2}, "rfc", Pick(r, ",", "\t"), "NA"
		for i := range 900 {
			key := Pick(r, "k", "K") + strconv.Itoa(r.IntN(1000))
			if r.OneIn(20) {
				key = "NA"
			} else if source == 1 && i%2 == 0 {
				key = "k1"
			}
			r.addRow(&t, []string{key}, 7500)
		}
		j.Tables = append(j.Tables, t)
	}
	return j
}

func (r *Rand) keys(parts int) (keys [][]string) {
	for range 1 + r.IntN(6) {
		families := make([][]string, parts)
		for part := range families {
			families[part] = Pick(r, keyFamilies...)
		}
		for range 1 + r.IntN(3) {
			key := make([]string, parts)
			for part := range key {
				key[part] = Pick(r, families[part]...)
			}
			keys = append(keys, key)
		}
	}
	return keys
}

func (r *Rand) table(width int) Table {
	t := Table{
		Width: width, Null: Pick(r, "", "NA"), LineEnd: Pick(r, "\n", "\n", "\r\n"),
		Delimiter: Pick(r, ",", ",", "\t", ";", "|"), Quote: Pick(r, "rfc", "rfc", "backslash"),
	}
	if r.OneIn(8) {
		t.Delimiter, t.Quote, t.Null = "\x01", "none", `\N`
	}
	return t
}

func (r *Rand) addRow(t *Table, key []string, long int) {
	row, blank := make([]Cell, t.Width), true
	for index := range row {
		text := Pick(r, fragments...) + Pick(r, "", strconv.Itoa(len(t.Rows))) + Pick(r, fragments...)
		if part := slices.Index(t.Key, index); part >= 0 {
			text = key[part]
		} else if long > 0 && r.OneIn(2) {
			text += strings.Repeat("v", r.IntN(long))
		}
		row[index] = r.cell(t, text)
		blank = blank && strings.TrimSpace(row[index].Text) == ""
	}
	if !blank {
		t.Rows = append(t.Rows, row)
	}
}

var withoutBreaks = strings.NewReplacer("\n", "N", "\r", "R")

func (r *Rand) cell(t *Table, text string) Cell {
	if r.OneLine || t.Quote == "none" {
		text = withoutBreaks.Replace(text)
	}
	must := strings.ContainsAny(text, t.Delimiter+"\r\n") || strings.HasPrefix(text, `"`)
	return Cell{text, t.Quote != "none" && (must || r.OneIn(5))}
}

// Split deals a table's rows, in order, into a few tables. Some may be empty.
func (r *Rand) Split(t Table) (parts []Table) {
	for rest := t.Rows; ; {
		part, n := t, min(r.IntN(2*len(t.Rows)/3+2), len(rest))
		part.Rows, rest = rest[:n], rest[n:]
		if parts = append(parts, part); len(rest) == 0 {
			return parts
		}
	}
}
