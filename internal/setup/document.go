package setup

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
)

// A document is a configuration file that can be edited in place. A path is a
// list of keys and list indexes, where "-" is the end of a list.
type document interface {
	// lookup returns the value at path as JSON, or nil.
	lookup(path ...string) []byte
	// put adds or replaces the value at path, and the tables that lead to it.
	put(value any, path ...string) error
	remove(path ...string) error
	bytes() []byte
}

func has(doc document, path ...string) bool { return doc.lookup(path...) != nil }

// get decodes the value at path, if there is one.
func get(doc document, into any, path ...string) (found bool, err error) {
	data := doc.lookup(path...)
	if data == nil {
		return false, nil
	}
	if json.Unmarshal(data, into) != nil {
		return true, errShape(path)
	}
	return true, nil
}

// set puts value at path unless it is there already.
func set[T any](doc document, value T, path ...string) error {
	var old T
	if found, err := get(doc, &old, path...); found && err == nil && reflect.DeepEqual(old, value) {
		return nil
	}
	return doc.put(value, path...)
}

func errShape(path []string) error {
	return fmt.Errorf("%s is not of the form that the client documents; mend it and run setup again", strings.Join(path, "."))
}

// encode returns value as JSON that is easy to read.
func encode(value any, prefix, indent string) []byte {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	enc.SetIndent(prefix, indent)
	if err := enc.Encode(value); err != nil {
		panic(err) // only strings, and lists and tables of them, are encoded
	}
	return bytes.TrimSpace(b.Bytes())
}

// newline returns the line ending that text uses.
func newline(text []byte) string {
	if bytes.Contains(text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

// A loggedDocument describes each edit as it is made.
type loggedDocument struct {
	document
	steps []string
}

func (d *loggedDocument) put(value any, path ...string) error {
	name := strings.TrimSuffix(strings.Join(path, "."), ".-")
	d.steps = append(d.steps, fmt.Sprintf("+ %s: %s", name, encode(value, "", "")))
	return d.document.put(value, path...)
}

func (d *loggedDocument) remove(path ...string) error {
	d.steps = append(d.steps, "- "+strings.Join(path, "."))
	return d.document.remove(path...)
}
