package setup

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// A tomlDocument is edited as text, since no encoder would keep its comments.
type tomlDocument struct {
	text []byte
	tree map[string]any
}

func parseTOML(text []byte) (*tomlDocument, error) {
	doc := &tomlDocument{text: text}
	err := toml.Unmarshal(text, &doc.tree)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := syntax.Position()
		err = fmt.Errorf("line %d, column %d: %w", line, column, err)
	}
	return doc, err
}

func (d *tomlDocument) bytes() []byte { return d.text }

func (d *tomlDocument) lookup(path ...string) []byte {
	var v any = d.tree
	for _, key := range path {
		table, _ := v.(map[string]any)
		if v = table[key]; v == nil {
			return nil
		}
	}
	return encode(v, "", "")
}

// put writes values as JSON, whose strings and lists are also TOML's.
func (d *tomlDocument) put(value any, path ...string) error {
	if s, ok := value.(server); ok {
		table := fmt.Sprintf("[%s]\ncommand = %s\nargs = %s\n", strings.Join(path, "."), encode(s.Command, "", ""), encode(s.Args, "", ""))
		if len(d.text) > 0 {
			table = "\n" + table
		}
		return d.splice(len(d.text), len(d.text), strings.ReplaceAll(table, "\n", newline(d.text)), path)
	}
	for _, s := range d.statements() {
		if slices.Equal(s.path, path) {
			return d.splice(s.keyEnd, s.end, " = "+string(encode(value, "", "")), path)
		}
	}
	return errInline(path)
}

func (d *tomlDocument) remove(path ...string) error {
	for _, s := range slices.Backward(d.statements()) {
		if len(s.path) < len(path) || !slices.Equal(s.path[:len(path)], path) {
			continue
		}
		start := bytes.LastIndexByte(d.text[:s.start], '\n') + 1
		end := len(d.text)
		if i := bytes.IndexByte(d.text[s.end:], '\n'); i >= 0 {
			end = s.end + i + 1
		}
		// Take back the line break that put wrote before the table.
		if nl := newline(d.text); s.header && (end == len(d.text) || bytes.HasSuffix(d.text[:start], []byte(nl+nl))) {
			start = len(bytes.TrimSuffix(d.text[:start], []byte(nl)))
		}
		d.text = slices.Concat(d.text[:start], d.text[end:])
	}
	if err := d.splice(0, 0, "", path); err != nil || has(d, path...) {
		return errInline(path)
	}
	return nil
}

// splice replaces a range of the text, provided that the result parses.
func (d *tomlDocument) splice(start, end int, with string, path []string) error {
	edited, err := parseTOML(slices.Concat(d.text[:start], []byte(with), d.text[end:]))
	if err != nil {
		return errInline(path)
	}
	*d = *edited
	return nil
}

func errInline(path []string) error {
	return fmt.Errorf("%s is written inline; give each server a [%[1]s.NAME] table and run setup again", path[0])
}

// A statement is a table's header or an assignment.
type statement struct {
	path               []string
	header             bool
	start, keyEnd, end int
}

func (d *tomlDocument) statements() (all []statement) {
	var p unstable.Parser
	var table []string
	for p.Reset(d.text); p.NextExpression(); {
		node := p.Expression()
		s := statement{header: node.Kind != unstable.KeyValue}
		if !s.header {
			s.path = slices.Clone(table)
		}
		for keys := node.Key(); keys.Next(); {
			key := keys.Node()
			s.path = append(s.path, string(key.Data))
			s.start, s.keyEnd = int(key.Raw.Offset), int(key.Raw.Offset+key.Raw.Length)
		}
		if s.end = int(node.Raw.Offset + node.Raw.Length); s.header {
			table, s.end = s.path, s.keyEnd
		}
		all = append(all, s)
	}
	return all
}
