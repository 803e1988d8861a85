package setup

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
)

const blanks = " \t\r\n"

// A jsonDocument is JSON that may have comments and trailing commas.
type jsonDocument struct {
	root    hujson.Value
	newline string
	indent  string // one level
}

func parseJSON(text []byte) (*jsonDocument, error) {
	doc := &jsonDocument{newline: newline(text), indent: "  "}
	var err error
	if doc.root, err = hujson.Parse(slices.Concat(text, []byte("\n"))); err == nil {
		// The line feed only served to end a comment on the last line.
		doc.root.AfterExtra = doc.root.AfterExtra[:len(doc.root.AfterExtra)-1]
	} else if root, empty := emptyJSON(text, doc.newline); empty {
		doc.root = root
	} else {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	top, ok := doc.root.Value.(*hujson.Object)
	if !ok {
		return nil, errors.New("it is not a JSON object")
	}
	if len(top.Members) > 0 {
		before := top.Members[0].Name.BeforeExtra
		if i := bytes.LastIndexByte(before, '\n'); i >= 0 && i+1 < len(before) && len(bytes.Trim(before[i:], blanks)) == 0 {
			doc.indent = string(before[i+1:])
		}
	}
	return doc, nil
}

// emptyJSON returns an empty object for a file with nothing but comments.
func emptyJSON(text []byte, newline string) (hujson.Value, bool) {
	if text = bytes.TrimRight(text, blanks); len(text) > 0 {
		text = slices.Concat(text, []byte(newline))
	}
	root, err := hujson.Parse(slices.Concat(text, []byte("{}"+newline)))
	return root, err == nil
}

func (d *jsonDocument) bytes() []byte { return d.root.Pack() }

func (d *jsonDocument) find(path []string) *hujson.Value {
	v := &d.root
	for _, key := range path {
		list := itemsOf(v)
		i := list.index(key)
		if i < 0 {
			return nil
		}
		v = list.values[i]
	}
	return v
}

func (d *jsonDocument) lookup(path ...string) []byte {
	v := d.find(path)
	if v == nil || v.Value.Kind() == 'n' {
		return nil
	}
	plain := v.Clone()
	plain.Minimize()
	return plain.Pack()
}

func (d *jsonDocument) put(value any, path ...string) error {
	parent, key := path[:len(path)-1], path[len(path)-1]
	if !has(d, parent...) {
		if key == "-" {
			return d.put([]any{value}, parent...)
		}
		return d.put(map[string]any{key: value}, parent...)
	}
	margin := strings.Repeat(d.indent, len(path))
	v, err := hujson.Parse(bytes.ReplaceAll(encode(value, margin, d.indent), []byte("\n"), []byte(d.newline)))
	if err != nil {
		return err
	}
	if old := d.find(path); old != nil {
		old.Value = v.Value
		return nil
	}

	holder := d.find(parent)
	list := itemsOf(holder)
	if list.closing == nil || (holder.Value.Kind() == '[') != (key == "-") {
		return errShape(parent)
	}
	// A comment after the last item stays with that item.
	comments := bytes.TrimRight(*list.closing, blanks)
	before := slices.Concat(comments, []byte(d.newline+margin))
	*list.closing = (*list.closing)[len(comments):]
	if len(list.values) == 0 {
		*list.closing = hujson.Extra(d.newline + margin[len(d.indent):])
	} else if list.values[len(list.values)-1].AfterExtra != nil {
		v.AfterExtra = hujson.Extra{} // the list has a trailing comma
	}
	switch h := holder.Value.(type) {
	case *hujson.Object:
		v.BeforeExtra = hujson.Extra(" ")
		h.Members = append(h.Members, hujson.ObjectMember{Name: hujson.Value{BeforeExtra: before, Value: hujson.String(key)}, Value: v})
	case *hujson.Array:
		v.BeforeExtra = before
		h.Elements = append(h.Elements, v)
	}
	return nil
}

func (d *jsonDocument) remove(path ...string) error {
	holder := d.find(path[:len(path)-1])
	list := itemsOf(holder)
	i := list.index(path[len(path)-1])
	next := list.closing
	if i+1 < len(list.values) {
		next = &list.starts[i+1].BeforeExtra
	} else if i > 0 {
		// The item before becomes the last, with a trailing comma only if this one had.
		last := list.values[i-1]
		list.starts[i].BeforeExtra = slices.Concat(last.AfterExtra, list.starts[i].BeforeExtra)
		last.AfterExtra = list.values[i].AfterExtra
	}
	if comments := bytes.TrimRight(list.starts[i].BeforeExtra, blanks); len(comments) > 0 {
		if !bytes.HasPrefix(*next, []byte(d.newline)) {
			comments = slices.Concat(comments, []byte(d.newline))
		}
		*next = slices.Concat(comments, *next)
	} else if len(list.values) == 1 && len(bytes.Trim(*next, blanks)) == 0 {
		*next = nil
	}
	switch h := holder.Value.(type) {
	case *hujson.Object:
		h.Members = slices.Delete(h.Members, i, i+1)
	case *hujson.Array:
		h.Elements = slices.Delete(h.Elements, i, i+1)
	}
	return nil
}

// items is one view of an object's members or an array's elements.
type items struct {
	keys    []string
	starts  []*hujson.Value // the name of a member, or the element itself
	values  []*hujson.Value
	closing *hujson.Extra // what precedes the closing bracket
}

func itemsOf(v *hujson.Value) (list items) {
	add := func(key string, start, value *hujson.Value) {
		list.keys, list.starts, list.values = append(list.keys, key), append(list.starts, start), append(list.values, value)
	}
	switch h := v.Value.(type) {
	case *hujson.Object:
		list.closing = &h.AfterExtra
		for i := range h.Members {
			m := &h.Members[i]
			add(m.Name.Value.(hujson.Literal).String(), &m.Name, &m.Value)
		}
	case *hujson.Array:
		list.closing = &h.AfterExtra
		for i := range h.Elements {
			add(strconv.Itoa(i), &h.Elements[i], &h.Elements[i])
		}
	}
	return list
}

// index finds the last of two equal keys, as the clients' parsers do.
func (list items) index(key string) int {
	for i, k := range slices.Backward(list.keys) {
		if k == key {
			return i
		}
	}
	return -1
}
