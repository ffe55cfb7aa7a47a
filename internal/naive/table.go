package naive

import (
	"slices"
	"strings"
)

// A Cell is a field's text, and whether its file quotes it.
type Cell struct {
	Text   string
	Quoted bool
}

// A Table is a source, and how its file is written.
type Table struct {
	Header    []string // nil if it has none
	Rows      [][]Cell
	Width     int
	Key       []int
	Null      string
	Delimiter string
	Quote     string // as --quote takes it
	LineEnd   string
}

func (t Table) keyCells(row []Cell) (cells []Cell) {
	for _, index := range t.Key {
		cells = append(cells, row[index])
	}
	return cells
}

var escapers = map[string]*strings.Replacer{
	"rfc":       strings.NewReplacer(`"`, `""`),
	"backslash": strings.NewReplacer(`"`, `\"`, `\`, `\\`),
}

// Text returns the table's file.
func (t Table) Text() string {
	var text strings.Builder
	if t.Header != nil {
		text.WriteString(strings.Join(t.Header, t.Delimiter) + t.LineEnd)
	}
	for _, row := range t.Rows {
		fields := make([]string, len(row))
		for i, cell := range row {
			if fields[i] = cell.Text; cell.Quoted {
				fields[i] = `"` + escapers[t.Quote].Replace(cell.Text) + `"`
			}
		}
		text.WriteString(strings.Join(fields, t.Delimiter) + t.LineEnd)
	}
	return text.String()
}

// Parse cuts a result into rows. If keyed, it drops each row's key and tab.
// encoding/csv would not do, since it turns a quoted CRLF into LF.
func Parse(text, delimiter string, keyed bool) (rows [][]string) {
	for text != "" {
		if keyed {
			_, text, _ = strings.Cut(text, "\t")
		}
		var row []string
		for end := delimiter; end == delimiter; {
			field := ""
			for doubled := ""; delimiter != "\x01" && strings.HasPrefix(text, `"`); doubled = `"` {
				var inner string
				inner, text, _ = strings.Cut(text[1:], `"`)
				field += doubled + inner
			}
			at := strings.IndexAny(text, delimiter+"\n")
			row, end, text = append(row, field+text[:at]), text[at:at+1], text[at+1:]
		}
		rows = append(rows, row)
	}
	return rows
}

// Sorted returns rows in an order that depends only on what they hold.
func Sorted(rows [][]string) [][]string {
	return slices.SortedFunc(slices.Values(rows), slices.Compare)
}
