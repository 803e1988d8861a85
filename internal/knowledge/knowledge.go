// Package knowledge keeps what an archive knows beyond its text: facts and
// preferences with their history, beliefs, people, use and summaries.
//
// Facts are derived. Each memory yields statements, which are stored under its
// row and go with it. Statements that can end one another share a topic, and
// reading a topic in the order in which things were said gives its history.
package knowledge

import (
	"encoding/json"
	"errors"
	"slices"

	"cortex/internal/store"
)

// A Reach is the namespaces that a caller reads.
type Reach struct {
	// Namespaces is nil for all of them. "" is no namespace.
	Namespaces []string
	// Home is the namespace that the caller works in, if any. Each namespace
	// has a history of its own, but this caller reads Home and "" as one.
	Home string
}

func (r Reach) sees(namespace string) bool {
	return r.Namespaces == nil || slices.Contains(r.Namespaces, namespace)
}

// joined reports whether the history of namespace is the one of Home and "".
func (r Reach) joined(namespace string) bool {
	return r.Home != "" && (namespace == "" || namespace == r.Home) && r.sees("") && r.sees(r.Home)
}

// within is the SQL condition that a row's namespace is in the Reach whose
// list is the first argument.
const within = "(?1 IS NULL OR namespace IN (SELECT value FROM json_each(?1)))"

func (r Reach) list() any {
	if r.Namespaces == nil {
		return nil
	}
	encoded, _ := json.Marshal(r.Namespaces) // strings always encode
	return string(encoded)
}

var errEnough = errors.New("enough rows")

// scan is rows.Each, but fn may end it early by returning errEnough.
func scan(rows store.Rows, fn func(store.Row) error) error {
	if err := rows.Each(fn); !errors.Is(err, errEnough) {
		return err
	}
	return nil
}
