package gen

import (
	"errors"
	"fmt"
	"strconv"
)

// A KeyForm is a way to write an id as text. It is a pflag.Value.
type KeyForm string

// The key forms.
const (
	Natural KeyForm = "natural" // 482917 for things, Olivia482917 for people
	Code    KeyForm = "code"    // ID-000000482917
	UUID    KeyForm = "uuid"
	Email   KeyForm = "email"
)

func (k *KeyForm) String() string { return string(*k) }

// Type names the flag's value in help.
func (k *KeyForm) Type() string { return "form" }

// Set accepts the name of a key form.
func (k *KeyForm) Set(name string) error {
	switch form := KeyForm(name); form {
	case Natural, Code, UUID, Email:
		*k = form
		return nil
	}
	return errors.New("want natural, code, uuid or email")
}

// hash gives the traits of an id, which must be the same in every table.
func (r *row) hash(id uint64) uint64 { return mix(id + mix(r.Seed)*golden) }

// key writes an id in the chosen form.
func (r *row) key(id uint64) *row {
	switch r.Keys {
	case Code:
		r.text("ID-").digits(id, 12)
	case UUID:
		a, b := r.hash(id), mix(r.hash(id))
		r.line = fmt.Appendf(r.line, "%08x-%04x-%04x-%04x-%012x", a>>32, a>>16&0xffff, a&0xffff, b>>48, b&(1<<48-1))
	case Email:
		r.email(id)
	case Natural:
		r.line = strconv.AppendUint(r.line, id+1, 10)
	}
	return r
}

func (r *row) person(id uint64) *row {
	if r.Keys == Natural {
		r.text(pick(firstNames, r.hash(id)))
	}
	return r.key(id)
}

func (r *row) email(id uint64) *row {
	h := r.hash(id)
	return r.text(pick(firstNames, h), ".", pick(lastNames, h>>16)).digits(id, 1).text("@", pick(words, h>>32), ".example")
}

// url writes a key of about 90 bytes whose first 33 are those of every other.
func (r *row) url(id uint64) *row {
	r.text("https://www.example.com/articles/")
	for i, h := 0, r.hash(id); i < 7; i, h = i+1, h>>8 {
		r.text(pick(words, h), "-")
	}
	return r.key(id)
}

// recase flips the case of some letters in the row so far.
func (r *row) recase() *row {
	flips := r.rand.Uint64() & r.rand.Uint64()
	for i, c := range r.line {
		if lower := c | 0x20; 'a' <= lower && lower <= 'z' && flips>>(i%64)&1 == 1 {
			r.line[i] ^= 0x20
		}
	}
	return r
}
