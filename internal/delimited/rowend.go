package delimited

import "bytes"

// The longest and the widest row that is read.
const (
	MaxRow     = 16 << 20
	MaxColumns = 100_000
)

// lookBack is how far LastRowEnd seeks a quote that settles the matter. Where
// quotes are rarer than that, following them all is quick.
const lookBack = 4 << 10

// LastRowEnd returns the length of the whole rows that data opens with.
//
// Following every quote from the start would be exact but slow, and threads
// take turns at this step. A quote between two ordinary bytes settles the
// matter, though: it either closes a field or is text in an unquoted one, and
// both ways what follows is outside quotes. So the scan begins at the last one.
func (d Dialect) LastRowEnd(data []byte) int {
	if d.Quoting == NoQuoting || bytes.IndexByte(data, '"') < 0 {
		return bytes.LastIndexByte(data, d.Newline()) + 1
	}
	last := bytes.LastIndexByte(data, d.Newline())
	for at := last - 1; at > max(last-lookBack, 0); at-- {
		if d.endsOutside(data, at) {
			if end := d.rowEnd(data, at+1, false); end > 0 {
				return end
			}
			break
		}
	}
	return d.rowEnd(data, 0, false)
}

// FirstRowEnd returns the length of data's first row, or 0 if it is not whole.
func (d Dialect) FirstRowEnd(data []byte) int { return d.rowEnd(data, 0, true) }

func (d Dialect) endsOutside(data []byte, at int) bool {
	before := data[at-1]
	return data[at] == '"' && data[at+1] != '"' && before != '"' && before != '\\' &&
		before != byte(d.Delimiter) && before != d.Newline() && before != byteOrderMark[2]
}

// rowEnd returns the end of the first or last row that ends after from, which
// is outside quotes. It returns 0 if none does.
func (d Dialect) rowEnd(data []byte, from int, first bool) (end int) {
	for from < len(data) {
		outside := data[from:]
		if next := bytes.IndexByte(outside, d.Newline()); first && next >= 0 {
			outside = outside[:next+1]
		}
		quote := bytes.IndexByte(outside, '"')
		if quote >= 0 && d.Quoting != NoQuoting {
			outside = outside[:quote]
		}
		if last := bytes.LastIndexByte(outside, d.Newline()); last >= 0 {
			if end = from + last + 1; first {
				break
			}
		}
		if from += len(outside); from < len(data) && d.opensField(data, from) {
			if from = d.closingQuote(data, from); from < 0 {
				break
			}
		}
		from++
	}
	return end
}

func (d Dialect) opensField(data []byte, at int) bool {
	if at > 0 && data[at-1] == byte(d.Delimiter) && d.Delimiter != OneColumn {
		return true
	}
	before := bytes.TrimSuffix(data[:at], byteOrderMark)
	return len(before) == 0 || before[len(before)-1] == d.Newline()
}

// LikelyRowStart returns where a row most likely begins in text from the middle
// of a file. It is certain if a quote in the text settles the matter.
func (d Dialect) LikelyRowStart(text []byte) int {
	from := 0
	for at := 1; at < len(text)-1 && from == 0; at++ {
		if d.endsOutside(text, at) {
			from = at + 1
		}
	}
	return d.rowEnd(text, from, true)
}
