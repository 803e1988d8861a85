package importer

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// maxRecord bounds what is held in memory: a conversation, a line or a note.
const maxRecord = 128 << 20

var errTooLarge = fmt.Errorf("it is over the limit of %d MiB for one conversation, line or note; split it", maxRecord>>20)

// lenient accepts the halves of surrogate pairs that chat exports hold. Bytes
// that are not UTF-8 are refused by read.
func lenient() json.Options {
	return json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// A jsonStream is a decoder that reads at most maxRecord bytes for one value.
type jsonStream struct {
	*jsontext.Decoder
	r    io.Reader
	left int
}

func (j *jsonStream) Read(p []byte) (int, error) {
	if j.left <= 0 {
		return 0, errTooLarge
	}
	n, err := j.r.Read(p[:min(len(p), j.left)])
	j.left -= n
	return n, err
}

func (j *jsonStream) value() (jsontext.Value, error) {
	defer func() { j.left = maxRecord }()
	return j.ReadValue()
}

// json reads a list of records, or objects that are a record or hold lists of them.
func (s *source) json(r io.Reader) error {
	stream := &jsonStream{r: r, left: maxRecord}
	stream.Decoder = jsontext.NewDecoder(stream, lenient())
	var err error
	for err == nil {
		switch s.place = "the top level"; stream.PeekKind() {
		case '[':
			err = s.list(stream, "")
		case '{':
			err = s.object(stream)
		default:
			if _, err = stream.ReadToken(); err == nil {
				err = errUnknown
			}
		}
	}
	if !halted(err) {
		s.warnOfShortDump()
		if err := s.addRelationships(); err != nil {
			return err
		}
	}
	switch syntax, malformed := errors.AsType[*jsontext.SyntacticError](err); {
	case halted(err) || errors.Is(err, errUnknown):
		return err
	case err == io.EOF: //nolint:errorlint // a wrapped one is an end in the middle of a value
		return nil
	case errors.Is(err, errTooLarge):
		err = errTooLarge
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = errors.New("the file is cut off; copy or download it again")
	case malformed && strings.Contains(syntax.Err.Error(), "max depth"):
		err = errors.New("it is nested over the limit of 10,000 levels")
	case malformed:
		err = fmt.Errorf("it is not valid JSON at byte %d: %w", syntax.ByteOffset, syntax.Err)
	}
	return fmt.Errorf("%s: %w", s.place, err)
}

func (s *source) list(stream *jsonStream, name string) error {
	if _, err := stream.ReadToken(); err != nil {
		return err
	}
	for n := 1; ; n++ {
		s.place = strings.TrimSpace(fmt.Sprintf("%s item %d", name, n))
		if stream.PeekKind() == ']' {
			_, err := stream.ReadToken()
			return err
		}
		raw, err := stream.value()
		if err != nil {
			return err
		}
		if err := s.settle(s.record(name, raw)); err != nil {
			return err
		}
	}
}

// object streams the members that are lists of records, and gathers the others.
func (s *source) object(stream *jsonStream) error {
	if _, err := stream.ReadToken(); err != nil {
		return err
	}
	lists := []string{"memories", "people", "beliefs", "patterns", "results", "entities", "relations", "conversations"}
	rest, holdsLists := []byte("{"), false
	for stream.PeekKind() != '}' {
		token, err := stream.ReadToken()
		if err != nil {
			return err
		}
		name := token.String()
		if slices.Contains(lists, name) && stream.PeekKind() == '[' {
			holdsLists = true
			if err := s.list(stream, name); err != nil {
				return err
			}
			continue
		}
		value, err := stream.value()
		if err != nil {
			return err
		}
		if len(rest) > 1 {
			rest = append(rest, ',')
		}
		rest, _ = jsontext.AppendQuote(rest, name)
		if rest = append(append(rest, ':'), value...); len(rest) > maxRecord {
			return errTooLarge
		}
	}
	if _, err := stream.ReadToken(); err != nil {
		return err
	}
	rest = append(rest, '}')
	if !holdsLists {
		return s.settle(s.record("", rest))
	}
	envelope := members(rest)
	if bytes.HasPrefix(envelope["version"], []byte(`"cortex-export-`)) {
		s.recognise(originalFormat)
	}
	if envelope["next"].Kind() == '"' {
		s.Warnings = append(s.Warnings, s.name+" is one page of several; import the other pages too")
	}
	return nil
}

// record reads one object, which was found in the list of that name. The first
// member that only one format has decides what it is.
func (s *source) record(list string, raw jsontext.Value) error {
	dec := jsontext.NewDecoder(bytes.NewBuffer(raw), lenient())
	if token, err := dec.ReadToken(); err != nil || token.Kind() != '{' {
		return errUnknown
	}
	for dec.PeekKind() == '"' {
		token, err := dec.ReadToken()
		if err != nil {
			break
		}
		name := token.String()
		switch kind := dec.PeekKind(); {
		case name == "mapping" && kind == '{':
			return read(raw, s.chatGPT)
		case name == "chat_messages":
			return read(raw, s.claude)
		case name == "conversations_memory" || name == "project_memories" || name == "memory_files":
			return read(raw, s.claudeMemories)
		case name == "data_files":
			return errManifest
		case name == "entityType":
			return read(raw, s.entity)
		case name == "relationType" || name == "relationship" && list == "relations":
			return read(raw, s.relation)
		case name == "memory" && kind == '"':
			return read(raw, s.mem0)
		case name == "results" && kind == '[':
			return read(raw, s.mem0Page)
		case name == "temporal" && list == "memories":
			return read(raw, s.originalMemory)
		case name == "identities" && list == "people":
			return read(raw, s.originalPerson)
		case name == "probability" && list == "beliefs":
			return read(raw, s.originalBelief)
		case name == "trigger" && list == "patterns":
			return read(raw, s.originalPattern)
		}
		if dec.SkipValue() != nil {
			break
		}
	}
	return errUnknown
}

// read decodes raw and hands it to use.
func read[T any](raw []byte, use func(*T) error) error {
	v := new(T)
	err := json.Unmarshal(raw, v, lenient())
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		if wrong.JSONPointer == "" {
			return errors.New("it is not a JSON object")
		} else if wrong.Err != nil {
			return fmt.Errorf("the field %s cannot be read: %w", wrong.JSONPointer, wrong.Err)
		}
		return fmt.Errorf("the field %s has an unexpected type", wrong.JSONPointer)
	} else if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("it is cut off")
	} else if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("it is not valid JSON: %w", syntax.Err)
	}
	if !utf8.Valid(raw) {
		return errNotUTF8
	}
	return use(v)
}

// members returns the members of an object, as far as it can be read.
func members(object []byte) (all map[string]jsontext.Value) {
	_ = json.Unmarshal(object, &all, lenient())
	return all
}
