// Package digest sums up delimited text so that two results compare equal
// whatever their row order and whichever fields they quote. It shares no code
// with the joins that it checks.
package digest

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/zeebo/xxh3"
)

// A Sum stands for a multiset of rows.
type Sum struct {
	Rows int64
	Hash uint64 // the rows' hashes added up: unlike XOR, a pair of equal rows does not cancel
}

func (s Sum) String() string { return fmt.Sprintf("%d rows (digest %016x)", s.Rows, s.Hash) }

// Format says how rows are written. Quoting is that of RFC 4180.
type Format struct {
	Delimiter byte
	Keyed     bool // whether each row follows "key TAB", which is ignored
}

// File sums the rows of a file.
func File(path string, format Format) (Sum, error) {
	file, err := os.Open(path)
	if err != nil {
		return Sum{}, err
	}
	defer file.Close()
	return Read(file, format)
}

// Read sums the rows of r. A line may be up to 1 MiB long.
func Read(r io.Reader, format Format) (Sum, error) {
	var sum Sum
	lines := bufio.NewReaderSize(r, 1<<20)
	row := unquoter{delimiter: format.Delimiter}
	for {
		line, err := lines.ReadSlice('\n')
		switch {
		case errors.Is(err, io.EOF) && len(line) == 0 && !row.quoted:
			return sum, nil
		case errors.Is(err, io.EOF):
			return sum, fmt.Errorf("row %d is cut short", sum.Rows+1)
		case err != nil:
			return sum, err
		}
		if format.Keyed && !row.quoted {
			line = line[bytes.IndexByte(line, '\t')+1:]
		}
		if row.quoted || bytes.IndexByte(line, '"') >= 0 {
			if line = row.add(line); row.quoted {
				continue
			}
		}
		sum.Rows++
		sum.Hash += xxh3.Hash(line)
	}
}

// An unquoter rewrites a row without its quoting. A quote or delimiter that is
// part of a value becomes "q or "d. So each list of fields has one spelling, and
// a line with no quote is in that spelling already.
type unquoter struct {
	delimiter byte
	quoted    bool // whether the last line ended inside a quoted field
	row       []byte
}

// add takes the row's next line, with its LF, and returns the row so far.
func (u *unquoter) add(line []byte) []byte {
	if !u.quoted {
		u.row = u.row[:0]
	}
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == u.delimiter && u.quoted:
			u.row = append(u.row, `"d`...)
		case c != '"':
			u.row = append(u.row, c)
		case u.quoted && line[i+1] == '"':
			u.row = append(u.row, `"q`...)
			i++
		case u.quoted || i == 0 || line[i-1] == u.delimiter:
			u.quoted = !u.quoted
		default:
			u.row = append(u.row, `"q`...)
		}
	}
	return u.row
}
