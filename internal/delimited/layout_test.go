package delimited_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamjoin/internal/delimited"
)

func TestDetectDelimiter(t *testing.T) {
	for text, want := range map[string]delimited.Delimiter{
		"a,b\nc,d\n":               delimited.Comma,
		"a|b,c\nd|e\nf|g\n":        delimited.Pipe,
		"a\tb,c\nd\te,f\n":         delimited.Tab,
		"a\x01b;c\n":               delimited.CtrlA,
		"1;2,5\n2;3,5\n":           delimited.Semicolon,
		"\"a,b\";c\n\"d,e\";f\n":   delimited.Semicolon,
		"Sales\na;b\nc;d\n":        delimited.Semicolon,
		"New York\nSan Jose\n":     delimited.OneColumn,
		"a\nb,c\nd\ne\nf\n":        delimited.OneColumn,
		"sep=;\na;b,c\n":           delimited.Semicolon,
		"\uFEFF\"SEP=:\"\r\na:b\n": ':',
	} {
		layout, _, err := delimited.Detect([]byte(text), delimited.Hints{Otherwise: delimited.OneColumn})
		require.NoError(t, err, text)
		assert.Equal(t, want, layout.Delimiter, text)
	}
	_, _, err := delimited.Detect([]byte("a;b,c\n"), delimited.Hints{})
	assert.ErrorContains(t, err, "-d comma or -d semicolon")
}

func TestDetectHeader(t *testing.T) {
	named := delimited.Hints{Names: []string{"ID"}}
	for name, c := range map[string]struct {
		hints               delimited.Hints
		above, header, rows string
	}{
		"above numbers":            {header: "id,name\n", rows: "1,a\nNA,b\n"},
		"above words":              {rows: "id,name\nx,a\n"},
		"a number in it":           {rows: "id,2024\n1,2\n"},
		"a number of any script":   {rows: "１,a\n2,b\n"},
		"a null in it":             {rows: "NA,a\n2,b\n"},
		"a name twice":             {rows: "a,a\n2,b\n"},
		"a title":                  {above: "Sales,\n\n# 2024\n", header: "id,name\n", rows: "1,a\n"},
		"a sep line":               {above: "sep=,\n", rows: "1,a\n"},
		"a sep line and a header":  {above: "sep=,\r\n", header: "id,name\n", rows: "1,a\n"},
		"a named column":           {hints: named, header: "id,name\n", rows: "x,a\n"},
		"a title with that name":   {hints: named, above: "id\n", header: "id,name\n", rows: "x,a\n"},
		"group names":              {hints: named, above: "Who,,Where\n", header: "id,name,city\n", rows: "x,a,b\n"},
		"details":                  {hints: named, above: "Exported,today\nBy,me\n", header: "id,name,city\n", rows: "x,a,b\ny,c,d\n"},
		"the name among the rows":  {hints: delimited.Hints{Known: []string{"id"}}, rows: "x,a\nid,b\n"},
		"the name beside a number": {hints: delimited.Hints{Known: []string{"id"}}, rows: "1,a,\n2,id,b\n"},
		"always":                   {hints: delimited.Hints{Header: delimited.HeaderAlways}, header: "1,2\n", rows: "3,4\n"},
		"never":                    {hints: delimited.Hints{Header: delimited.HeaderNever}, rows: "id,name\n1,a\n"},
	} {
		t.Run(name, func(t *testing.T) {
			text := []byte(c.above + c.header + c.rows)
			layout, _, err := delimited.Detect(text, c.hints)
			require.NoError(t, err)
			assert.Equal(t, strings.TrimSpace(c.header), strings.Join(layout.Header, ","))
			length, err := layout.HeaderLength(text)
			require.NoError(t, err)
			assert.Equal(t, c.rows, string(text[length:]))
		})
	}
}

func TestLaterParts(t *testing.T) {
	layout := delimited.Layout{Dialect: commas, Width: 2, Header: []string{"id", "name"}}
	for text, want := range map[string]int{"ID, Name\n1,a\n": 9, "1,a\n": 0, "1,\n2,b\n": 0, "1,a\nid,name\n": 0} {
		length, err := layout.HeaderLength([]byte(text))
		require.NoError(t, err, text)
		assert.Equal(t, want, length, text)
	}
	_, err := layout.HeaderLength([]byte("name,id\na,1\n"))
	assert.ErrorContains(t, err, `its header "name,id" differs`)
}

func TestFindColumn(t *testing.T) {
	header := []string{"id", " Name ", "ID", "2024"}
	for column, want := range map[string]int{"1": 0, "name": 1, "ID": 2, "2024": 3} {
		got, err := delimited.FindColumn(column, header, len(header))
		require.NoError(t, err, column)
		assert.Equal(t, want, got, column)
	}
	for column, want := range map[string]string{"Id": "columns 1 and 3", "0": "numbered from 1", "5": "rows have 4", "x": `the columns are "id"`} {
		_, err := delimited.FindColumn(column, header, len(header))
		assert.ErrorContains(t, err, want)
	}
}

func TestEndsAtCR(t *testing.T) {
	for head, want := range map[string]bool{
		"a,b\rc,d\r": true, "a,\"b\nc\"\rd,e\r": true, "a,\"c:\\\"\rd,e\r": true,
		"1,5\" nail\r2,b\r": true, "1,5\" nail\n2,\"a\rb\"\n": false,
		"a,b\n": false, "a,b\r\n": false, "a,\"b\rc\"\n": false, "a,\"b\\\"\rc\"\n": false,
	} {
		assert.Equal(t, want, delimited.EndsAtCR([]byte(head)), "%q", head)
	}
}

func TestTooManyColumnsAreRefused(t *testing.T) {
	layout, _, err := delimited.Detect([]byte(strings.Repeat("x,", delimited.MaxColumns-1)+"x\n"), delimited.Hints{})
	require.NoError(t, err)
	assert.Equal(t, delimited.MaxColumns, layout.Width)
	_, _, err = delimited.Detect([]byte(strings.Repeat("x,", delimited.MaxColumns)+"x\n"), delimited.Hints{})
	assert.ErrorContains(t, err, "over 100,000 columns")
}
