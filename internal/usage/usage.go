// Package usage marks the errors that come from how a job was asked for, and not from its data.
package usage

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Err matches every error that this package makes.
var Err = errors.New("bad usage")

type marked struct{ error }

func (m marked) Unwrap() []error { return []error{m.error, Err} }

// Errorf returns an error that means the options or arguments were wrong.
func Errorf(format string, args ...any) error { return marked{fmt.Errorf(format, args...)} }

// OneOf returns an error unless an option is unset or has one of the allowed values.
func OneOf[T ~string](flag string, value T, allowed ...T) error {
	if value == "" || slices.Contains(allowed, value) {
		return nil
	}
	names := make([]string, len(allowed))
	for i, name := range allowed {
		names[i] = string(name)
	}
	last := len(names) - 1
	return Errorf("%s takes %s or %s, not %q", flag, strings.Join(names[:last], ", "), names[last], value)
}
