// Package printable makes users' text safe to show: in a terminal it cannot
// move the cursor, and in a task's log it cannot start a line of its own.
package printable

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// sampleLength is how many bytes of a value a message quotes.
const sampleLength = 80

// Line returns text with control characters and invalid bytes escaped.
func Line(text string) string {
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if strconv.IsPrint(r) && r != utf8.RuneError {
			out.WriteString(text[:size])
		} else {
			quoted := strconv.Quote(text[:size])
			out.WriteString(quoted[1 : len(quoted)-1])
		}
		text = text[size:]
	}
	return out.String()
}

// Quote returns the start of a value, escaped and in double quotes.
func Quote[T ~string | ~[]byte](value T) string {
	if len(value) <= sampleLength {
		return strconv.Quote(string(value))
	}
	end := sampleLength
	for end > sampleLength-utf8.UTFMax && !utf8.RuneStart(value[end]) {
		end--
	}
	return strconv.Quote(string(value[:end])) + "..."
}

// QuoteAll returns each value as Quote does, parted by commas.
func QuoteAll(values []string) string {
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = Quote(value)
	}
	return strings.Join(quoted, ", ")
}
