package gen

import (
	"math/rand/v2"
	"strconv"
	"strings"
)

var (
	firstNames = strings.Fields(`Ada Ahmed Aiko Amara Ann Bo Carlos Chloe Cheng David Elena Emma Fatima Giulia Hannah
		Ibrahim Ines Ivan James Jim Kofi Lars Lily Lucy Maria Mateo Mei Noah Olivia Priya Richard Sebastian Sofia Tom Wei Zoe`)
	lastNames = strings.Fields(`Ali Andersson Brown Costa Dubois Fernandez Garcia Green Haddad Ivanova Johnson Kim Kowalski
		Li Martin Mensah Miller Nakamura Nguyen Novak Okafor Patel Rossi Schmidt Silva Smith Wang Williams Yilmaz`)
	cities = strings.Fields(`Accra Amsterdam Austin Berlin Bogota Cairo Chicago Delhi Dublin Istanbul Jakarta Johannesburg
		Kyoto Lagos Lima Lisbon London Lyon Melbourne Montreal Mumbai Oslo Seoul Shanghai Toronto Warsaw`)
	words = strings.Fields(`again arrived battery blue broken cable chair cheap delivery early excellent fits gift good
		handle heavy kitchen lamp late light manual order package quality quiet refund return small sturdy table works`)
)

func pick(list []string, hash uint64) string { return list[hash%uint64(len(list))] }

// A row builds one line after another. Its methods append to the current field
// and chain; next starts a new field.
type row struct {
	Config
	rand      *rand.Rand
	delimiter byte
	line      []byte
}

func newRow(c Config, t Table, random *rand.Rand) *row {
	if t.Delimiter == '\t' {
		c.Pad = 0 // both columns of a family table are keys
	}
	return &row{Config: c, rand: random, delimiter: t.Delimiter}
}

// end finishes the line, which is valid until the next call of any method.
// Padding goes into the last field, so no table ends in a key or a quote.
func (r *row) end() []byte {
	if r.Pad > 0 {
		for want := len(r.line) + r.rand.IntN(2*r.Pad); len(r.line) < want; {
			r.text("_").oneOf(words)
		}
	}
	line := append(r.line, '\n') //nolint:gocritic // r.line takes over the buffer below
	r.line = line[:0]
	return line
}

func (r *row) next() *row {
	r.line = append(r.line, r.delimiter)
	return r
}

// below returns a random id among n, scaled.
func (r *row) below(n int) uint64 { return r.rand.Uint64N(r.count(n)) }

// oneIn is true once in n times.
func (r *row) oneIn(n int) bool { return r.rand.IntN(n) == 0 }

func (r *row) text(parts ...string) *row {
	for _, part := range parts {
		r.line = append(r.line, part...)
	}
	return r
}

// digits writes n with leading zeros up to width.
func (r *row) digits(n uint64, width int) *row {
	var scratch [20]byte
	number := strconv.AppendUint(scratch[:0], n, 10)
	for range width - len(number) {
		r.line = append(r.line, '0')
	}
	r.line = append(r.line, number...)
	return r
}

func (r *row) number(limit uint64, width int) *row { return r.digits(r.rand.Uint64N(limit), width) }

func (r *row) oneOf(list []string) *row { return r.text(pick(list, r.rand.Uint64())) }

func (r *row) name() *row { return r.oneOf(firstNames).text(" ").oneOf(lastNames) }

func (r *row) phone() *row { return r.text("555-").number(1e7, 7) }

func (r *row) amount() { r.number(500, 1).text(".").number(100, 2) }

func (r *row) date() *row {
	return r.text("202").number(6, 1).text("-").digits(1+r.rand.Uint64N(12), 2).text("-").digits(1+r.rand.Uint64N(28), 2)
}

// prose writes a quoted field of words, commas, doubled quotes and gaps.
func (r *row) prose(length int, gap string) *row {
	r.text(`"`).oneOf(words)
	for range length/2 + r.rand.IntN(length) {
		switch r.rand.IntN(12) {
		case 0:
			r.text(` ""`).oneOf(words).text(`""`)
		case 1:
			r.text(gap).oneOf(words)
		case 2, 3:
			r.text(", ").oneOf(words)
		default:
			r.text(" ").oneOf(words)
		}
	}
	return r.text(`"`)
}
