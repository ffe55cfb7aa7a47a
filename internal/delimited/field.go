package delimited

import "bytes"

// appendField parses any field: the one at data[at], whose first mark is m.
// It returns the mark of the delimiter or newline that ends it.
func (p *Parser) appendField(text, data []byte, at, m int) (_ []byte, last int, fault error) {
	if data[at] != '"' || p.Quoting == NoQuoting {
		end, last := p.fieldEnd(data, at, m)
		field, start := data[at:end], len(text)
		if text = AppendField(text, field, p.outFor(field)); hasOuterSpace(field) && IsQuoted(text[start:]) {
			if p.Reread {
				return AppendField(text[:start], bytes.Trim(field, " "), p.Out), last, nil
			}
			p.requoted = append(p.requoted, uint32(start))
		}
		return text, last, nil
	}
	closing := p.closingQuote(data, at)
	if closing < 0 {
		return text, len(p.marks) - 1, ErrUnclosedQuote
	}
	inner := data[at+1 : closing]
	needsQuotes, breaksLine := hasOuterSpace(inner), false
	for m++; int(p.marks[m]) < closing; m++ {
		c := data[p.marks[m]]
		breaksLine = breaksLine || c == p.Newline()
		needsQuotes = needsQuotes || c == '"' || c == '\n' || c == '\r' || c == byte(p.Out)
	}
	end, last := p.fieldEnd(data, closing+1, m+1)
	switch {
	case breaksLine && p.OneLine:
		return text, last, ErrLineBreak
	case breaksLine && end > closing+1:
		// What closed the quote most likely opens a field of a later row.
		return text, last, ErrUnclosedQuote
	case end > closing+1:
		return text, last, ErrAfterQuote
	case p.Quoting == Backslash && bytes.IndexByte(inner, '\\') >= 0:
		p.scratch = appendUnescaped(p.scratch[:0], inner)
		if needsQuotes {
			return appendQuoted(text, p.scratch), last, nil
		}
		return append(text, p.scratch...), last, nil
	case needsQuotes || len(inner) == 0 && p.Out == Spaces:
		return append(text, data[at:closing+1]...), last, nil
	}
	return append(text, inner...), last, nil
}

// outFor returns the delimiter to quote a field for. The nothing between two
// spaces of a run is no field, and must stay nothing.
func (p *Parser) outFor(field []byte) Delimiter {
	if len(field) == 0 && p.Delimiter == Spaces {
		return Tab
	}
	return p.Out
}

// fieldEnd returns where unquoted text from at ends, and the mark that ends it.
func (p *Parser) fieldEnd(data []byte, at, m int) (end, last int) {
	for ; ; m++ {
		end = int(p.marks[m])
		if c := data[end]; c == p.Newline() {
			if end > at && c == '\n' && data[end-1] == '\r' {
				end--
			}
			return end, m
		} else if c == byte(p.Delimiter) && p.Delimiter != OneColumn {
			return end, m
		}
	}
}

// closingQuote returns the quote that closes the one at data[at], or -1.
func (d Dialect) closingQuote(data []byte, at int) int {
	for i := at + 1; i < len(data); i += 2 {
		if d.Quoting == Backslash {
			for i < len(data) && data[i] != '"' && data[i] != '\\' {
				i++
			}
		} else if next := bytes.IndexByte(data[i:], '"'); next >= 0 {
			i += next
		} else {
			break
		}
		if i < len(data) && data[i] == '"' && (i+1 == len(data) || data[i+1] != '"') {
			return i
		}
	}
	return -1
}

// appendUnescaped undoes \" and \\, and "" too. Other backslashes are text.
func appendUnescaped(dst, inner []byte) []byte {
	for i := 0; i < len(inner); i++ {
		if c := inner[i]; i+1 < len(inner) && (c == '"' || c == '\\' && (inner[i+1] == '"' || inner[i+1] == '\\')) {
			i++
		}
		dst = append(dst, inner[i])
	}
	return dst
}
