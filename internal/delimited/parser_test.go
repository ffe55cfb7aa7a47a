package delimited_test

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamjoin/internal/delimited"
)

var commas = delimited.Dialect{Delimiter: delimited.Comma, Quoting: delimited.RFC}

// parse returns the cells of text's rows, and its bad rows, which get the given action.
func parse(t *testing.T, p delimited.Parser, action delimited.Action, text string) (cells [][]string, bad []delimited.BadRow) {
	t.Helper()
	p.OnBadRow = func(row delimited.BadRow) (delimited.Action, error) {
		row.Text = bytes.Clone(row.Text)
		bad = append(bad, row)
		return action, nil
	}
	rows, err := p.Parse([]byte(text))
	require.NoError(t, err)
	for i := range rows.Len() {
		var row []string
		for bounds := rows.Bounds(i, i+1); len(bounds) > 1; bounds = bounds[1:] {
			row = append(row, string(delimited.AppendUnquoted(nil, rows.Text[bounds[0]+1:bounds[1]])))
		}
		cells = append(cells, row)
	}
	return cells, bad
}

func TestParse(t *testing.T) {
	backslash := delimited.Dialect{Delimiter: delimited.Comma, Quoting: delimited.Backslash}
	long := strings.Repeat("x", 200)
	for name, c := range map[string]struct {
		dialect delimited.Dialect
		text    string
		want    [][]string
	}{
		"plain":              {commas, "a,b\nc,\n", [][]string{{"a", "b"}, {"c", ""}}},
		"CRLF":               {commas, "a,b\r\nc,\"d\"\r\n", [][]string{{"a", "b"}, {"c", "d"}}},
		"quoted CRLF":        {commas, "a,\"b\r\nc\"\r\n", [][]string{{"a", "b\r\nc"}}},
		"doubled quote":      {commas, `"a""b","c,d"` + "\n", [][]string{{`a"b`, "c,d"}}},
		"quote as text":      {commas, `5" nail,a"b"` + "\n", [][]string{{`5" nail`, `a"b"`}}},
		"blank rows":         {commas, "\n,\n\"\",\"\"\n  \n,,,\na,b\n", [][]string{{"a", "b"}}},
		"marks":              {commas, "\uFEFF\"a\",b\n\uFEFFc,\uFEFFd\n", [][]string{{"a", "b"}, {"c", "\uFEFFd"}}},
		"not UTF-8":          {commas, "\xAC,\x8A\xFF\n", [][]string{{"\xAC", "\x8A\xFF"}}},
		"across blocks":      {commas, long + ",\"" + long + ",\"\n", [][]string{{long, long + ","}}},
		"backslash":          {backslash, `"a\"b\\","c\d"` + "\n", [][]string{{`a"b\`, `c\d`}}},
		"no quoting":         {delimited.Dialect{}.With(delimited.CtrlA), "\"a\x01b\"\n", [][]string{{`"a`, `b"`}}},
		"runs of spaces":     {delimited.Dialect{}.With(delimited.Spaces), " a   \"b c\" \n", [][]string{{"a", "b c"}}},
		"one column":         {delimited.Dialect{}.With(delimited.OneColumn), "a,b\tc\n", [][]string{{"a,b\tc"}}},
		"rows end at a CR":   {delimited.Dialect{EndsAtCR: true}.With(delimited.Comma), "a,b\rc,d\ne\r", [][]string{{"a", "b"}, {"c", "d\ne"}}},
		"a lone CR, as text": {commas, "a\rb,c\n", [][]string{{"a\rb", "c"}}},
	} {
		t.Run(name, func(t *testing.T) {
			for _, out := range []delimited.Delimiter{delimited.Comma, delimited.Tab, delimited.Spaces} {
				got, bad := parse(t, delimited.Parser{Dialect: c.dialect, Width: len(c.want[0]), Out: out}, delimited.Skip, c.text)
				assert.Equal(t, c.want, got, out)
				assert.Empty(t, bad, out)
			}
		})
	}
}

func TestBadRows(t *testing.T) {
	for text, want := range map[string]delimited.BadRow{
		"c":              {Err: delimited.ErrFieldCount, Short: true},
		"c,d,,":          {Err: delimited.ErrFieldCount, Short: true},
		"c,d,e":          {Err: delimited.ErrFieldCount},
		`c,"d"e`:         {Err: delimited.ErrAfterQuote},
		`c,"d`:           {Err: delimited.ErrUnclosedQuote, Fatal: true},
		"c,\"d\ne,\"f\"": {Err: delimited.ErrUnclosedQuote, Fatal: true},
	} {
		got, bad := parse(t, delimited.Parser{Dialect: commas, Width: 2, Out: delimited.Comma}, delimited.Skip, "a,b\n"+text+"\n")
		assert.Equal(t, [][]string{{"a", "b"}}, got, text)
		require.Len(t, bad, 1, text)
		require.ErrorIs(t, bad[0].Err, want.Err, text)
		want.At, want.Text, want.Err = len("a,b\n"), []byte(text), bad[0].Err
		assert.Equal(t, want, bad[0])
	}
}

func TestPaddingAndExtraFields(t *testing.T) {
	p := delimited.Parser{Dialect: commas, Width: 2, Out: delimited.Comma, Extra: []string{"x,y"}}
	got, _ := parse(t, p, delimited.Pad, "a\nb,c,\nd,e,f\ng,h\n")
	assert.Equal(t, [][]string{{"a", "", "x,y"}, {"b", "c", "x,y"}, {"g", "h", "x,y"}}, got)
}

// FuzzParse checks that any text is parsed alike whole and cut where LastRowEnd
// says, and that valid CSV is read as encoding/csv reads it.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"a,b\nc,d\n", "a,\"b\r\nc\"\r\n\"\"\"\",\n", "\uFEFF\"a\",b\n,\n", "a\"b,\"c\"d\n\"e\n", "\"a\\\"\",b\n", " a  \"b c\"\n", "a\rb\r",
	} {
		for style := range uint8(6) {
			f.Add(seed, style, uint16(5))
		}
	}
	f.Fuzz(func(t *testing.T, text string, style uint8, cut uint16) {
		dialects := []delimited.Dialect{
			commas,
			{Delimiter: delimited.Comma, Quoting: delimited.Backslash},
			{Delimiter: delimited.Comma, Quoting: delimited.NoQuoting},
			{Delimiter: delimited.Spaces, Quoting: delimited.RFC},
			{Delimiter: delimited.OneColumn, Quoting: delimited.RFC},
			{Delimiter: delimited.Comma, Quoting: delimited.RFC, EndsAtCR: true},
		}
		outs := []delimited.Delimiter{delimited.Comma, delimited.Tab, delimited.Spaces}
		out := outs[int(style)/len(dialects)%len(outs)]
		agreesWithCSV(t, text+"\n", out)

		d := dialects[int(style)%len(dialects)]
		text += string(d.Newline())
		if layout, _, err := delimited.Detect([]byte(text), delimited.Hints{Dialect: delimited.Dialect{EndsAtCR: d.EndsAtCR}, Otherwise: delimited.Spaces}); err == nil {
			length, err := layout.HeaderLength([]byte(text))
			require.NoError(t, err)
			require.True(t, layout.Header == nil || length > 0, "the header was found, but not passed")
		}
		p := delimited.Parser{Dialect: d, Width: 1, Out: out}
		if rows := d.Sample([]byte(text), 1); len(rows) > 0 {
			p.Width = max(len(rows[0].Cells), 1)
		}
		whole, bad := parse(t, p, delimited.Skip, text)
		if slices.ContainsFunc(bad, func(row delimited.BadRow) bool { return row.Fatal }) {
			return
		}
		end := d.LastRowEnd([]byte(text[:int(cut)%(len(text)+1)]))
		before, badBefore := parse(t, p, delimited.Skip, text[:end])
		after, badAfter := parse(t, p, delimited.Skip, text[end:])
		require.Equal(t, whole, append(before, after...))
		require.Len(t, append(badBefore, badAfter...), len(bad))
	})
}

func agreesWithCSV(t *testing.T, text string, out delimited.Delimiter) {
	t.Helper()
	if strings.Contains(strings.TrimPrefix(text, "\uFEFF"), "\uFEFF") {
		return // it is dropped from the start of any row
	}
	want, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(text, "\uFEFF"))).ReadAll()
	if err != nil || len(want) == 0 {
		return
	}
	got, bad := parse(t, delimited.Parser{Dialect: commas, Width: len(want[0]), Out: out}, delimited.Skip, text)
	require.Empty(t, bad)
	for _, row := range got {
		for i := range row {
			row[i] = strings.ReplaceAll(row[i], "\r\n", "\n")
		}
	}
	want = slices.DeleteFunc(want, func(row []string) bool { return strings.Join(row, "") == "" })
	require.Equal(t, want, append([][]string{}, got...))
}
