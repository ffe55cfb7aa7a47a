package measure

import (
	"fmt"
	"os"
	"strings"
	"time"
)

// A Table collects one section of a Markdown report.
type Table struct {
	Title   string
	Columns []string
	Note    string
	rows    [][]string
}

// Add appends a row, and shows it as progress.
func (t *Table) Add(cells ...string) {
	t.rows = append(t.rows, cells)
	Progress("  %s", strings.Join(cells, " | "))
}

// String returns the section, or "" if it has no rows.
func (t *Table) String() string {
	if len(t.rows) == 0 {
		return ""
	}
	text := fmt.Sprintf("\n### %s\n\n%s|%s\n", t.Title, line(t.Columns), strings.Repeat("---|", len(t.Columns)))
	var rows strings.Builder
	for _, row := range t.rows {
		rows.WriteString(line(row))
	}
	if t.Note != "" {
		rows.WriteString("\n" + t.Note + "\n")
	}
	return text + rows.String()
}

func line(cells []string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

// Progress writes a line to standard error.
func Progress(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }

// Seconds formats a time.
func Seconds(d time.Duration) string {
	if d < 100*time.Millisecond {
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}

// Megabytes formats a size.
func Megabytes(bytes int64) string {
	if bytes < 10e6 {
		return fmt.Sprintf("%.2f MB", float64(bytes)/1e6)
	}
	return fmt.Sprintf("%.0f MB", float64(bytes)/1e6)
}

// Ratio formats a/b.
func Ratio(a, b time.Duration) string { return fmt.Sprintf("%.2f×", a.Seconds()/b.Seconds()) }
