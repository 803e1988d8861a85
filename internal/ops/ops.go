// Package ops is the table of Cortex's operations. Each is written once, here;
// MCP, REST and the command line only translate to and from it.
//
// An operation's input is a struct. A field's json tag names the argument,
// which is required unless the tag has omitempty or omitzero; its jsonschema
// tag describes it; and its flag tag, if any, gives "name,shorthand" on the
// command line, or "-" for no flag.
package ops

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"cortex"
	"cortex/internal/wipe"
)

// A Group is a set of operations that capabilities.json grants together.
type Group string

const (
	Read  Group = "read"
	Write Group = "write"
	Sync  Group = "sync"
	Muse  Group = "muse"
)

// A Session is one caller's access to an archive.
type Session struct {
	Archive *cortex.Archive

	// Owner marks the person at the command line. capabilities.json does not
	// apply to them, and they may be prompted for a passphrase.
	Owner bool
	// KeepSecrets stores credentials as typed. No tool argument can set it.
	KeepSecrets bool

	// Confirm puts a question to the person, where the model cannot answer for
	// them. It is nil if the interface has no such way. An operation returns
	// Confirm's error as it is, having changed nothing: it may then be called
	// again from the start, and gets the answer if it asks the same question.
	Confirm func(ctx context.Context, question string) (yes bool, err error)
}

// A Spec describes an operation to people and to models.
type Spec struct {
	Name        string
	Title       string
	Description string // says when to use it
	Group       Group
	Destructive bool // it removes something that cannot be brought back
	ReadOnly    bool // implied by the group Read

	// Listed reports whether the operation is in the short tool list. It is
	// [Everyday], a test of whether a feature is set up, or nil for never.
	Listed func(context.Context, *Session) bool
}

// Everyday is the [Spec.Listed] of an operation that is always listed.
func Everyday(context.Context, *Session) bool { return true }

// An Entry is a row of the table.
type Entry struct {
	Spec
	Input, Output reflect.Type

	call func(context.Context, *Session, []byte) (any, error)
}

// CallJSON runs the operation on a JSON object of arguments.
func (e *Entry) CallJSON(ctx context.Context, s *Session, arguments []byte) (any, error) {
	defer wipe.Soon()
	return e.call(ctx, s, arguments)
}

// An Operation is an [Entry] with its types.
type Operation[In, Out any] struct {
	*Entry
	run func(context.Context, *Session, In) (Out, error)
}

// Text is the output of an operation that answers in plain text.
type Text string

var table []*Entry

// Define adds an operation to the table. Call it when a package initializes.
func Define[In, Out any](spec Spec, run func(context.Context, *Session, In) (Out, error)) *Operation[In, Out] {
	op := New(spec, run)
	at, _ := slices.BinarySearchFunc(table, spec.Name, byName)
	table = slices.Insert(table, at, op.Entry)
	return op
}

// New returns an operation that is not in the table, and so is no MCP tool.
func New[In, Out any](spec Spec, run func(context.Context, *Session, In) (Out, error)) *Operation[In, Out] {
	spec.ReadOnly = spec.ReadOnly || spec.Group == Read
	op := &Operation[In, Out]{&Entry{Spec: spec, Input: reflect.TypeFor[In](), Output: reflect.TypeFor[Out]()}, run}
	op.call = func(ctx context.Context, s *Session, arguments []byte) (any, error) {
		if err := s.Permit(&op.Spec); err != nil {
			return nil, err
		}
		var in In
		if err := decode(arguments, &in); err != nil {
			return nil, err
		}
		return op.guarded(ctx, s, in)
	}
	return op
}

// Call runs the operation, if the session may.
func (op *Operation[In, Out]) Call(ctx context.Context, s *Session, in In) (out Out, err error) {
	if err := s.Permit(&op.Spec); err != nil {
		return out, err
	}
	return op.guarded(ctx, s, in)
}

// ErrInternal marks a fault in Cortex itself.
var ErrInternal = errors.New("internal error")

// guarded keeps a panic from ending the other calls of a server.
func (op *Operation[In, Out]) guarded(ctx context.Context, s *Session, in In) (out Out, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("%w in %s, which is a fault in Cortex; please report it: %v", ErrInternal, op.Name, fault)
		}
	}()
	return op.run(ctx, s, in)
}

func byName(e *Entry, name string) int { return strings.Compare(e.Name, name) }

// All returns the table, by name.
func All() []*Entry { return table }

// Find returns the operation with this name, or nil.
func Find(name string) *Entry {
	if i, found := slices.BinarySearchFunc(table, name, byName); found {
		return table[i]
	}
	return nil
}
