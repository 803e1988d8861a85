package memory

import (
	"errors"
	"fmt"
)

var (
	// ErrInvalid marks an error in what the caller gave. Nothing was changed.
	ErrInvalid = errors.New("invalid input")
	// ErrNotFound marks an id that names nothing that the caller may see.
	ErrNotFound = errors.New("not found")
)

// Invalidf returns an error with the given message that matches [ErrInvalid].
func Invalidf(format string, args ...any) error {
	return marked{fmt.Errorf(format, args...), ErrInvalid}
}

// NotFoundf returns an error with the given message that matches [ErrNotFound].
func NotFoundf(format string, args ...any) error {
	return marked{fmt.Errorf(format, args...), ErrNotFound}
}

type marked struct {
	error
	mark error
}

func (m marked) Unwrap() []error { return []error{m.error, m.mark} }
