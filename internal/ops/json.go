package ops

import (
	"bytes"
	"errors"
	"math"
	"reflect"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"cortex/internal/memory"
)

// Encode returns an operation's output as JSON. A nil list is [].
func Encode(out any) ([]byte, error) {
	return json.Marshal(out, json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsonv1.OmitEmptyWithLegacySemantics(true))
}

// A Field is one argument of an operation.
type Field struct {
	reflect.StructField
	Argument string
	Required bool
}

// Fields returns the arguments that an input type holds.
func Fields(input reflect.Type) []Field {
	var fields []Field
	for _, f := range reflect.VisibleFields(input) {
		if name, options, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" && name != "-" {
			fields = append(fields, Field{f, name, !strings.Contains(options, "omit")})
		}
	}
	return fields
}

var cachedFields sync.Map // of reflect.Type to []Field

func fieldsOf(input reflect.Type) []Field {
	fields, ok := cachedFields.Load(input)
	if !ok {
		fields, _ = cachedFields.LoadOrStore(input, Fields(input))
	}
	return fields.([]Field)
}

// decodeOptions refuses an unknown argument, since a misspelt filter would
// otherwise give a wrong result. It takes 5.0 for 5, as some clients send it.
var decodeOptions = sync.OnceValue(func() json.Options {
	return json.JoinOptions(json.RejectUnknownMembers(true), json.WithUnmarshalers(
		json.UnmarshalFromFunc(func(d *jsontext.Decoder, n *int) error {
			var f float64
			if err := json.UnmarshalDecode(d, &f); err != nil || f != math.Trunc(f) {
				return errors.New("it must be a whole number")
			}
			*n = int(max(min(f, math.MaxInt32), math.MinInt32))
			return nil
		})))
})

// decode uses a JSON library that reports broken UTF-8 instead of replacing it.
func decode(arguments []byte, in any) error {
	if len(bytes.TrimSpace(arguments)) == 0 {
		arguments = []byte("{}")
	}
	if err := json.Unmarshal(arguments, in, decodeOptions()); err != nil {
		return explainDecoding(err, reflect.TypeOf(in).Elem())
	}
	return checkRequired(arguments, reflect.ValueOf(in).Elem())
}

func checkRequired(arguments []byte, in reflect.Value) error {
	var given map[string]*jsontext.Value
	for _, f := range fieldsOf(in.Type()) {
		if !f.Required || !in.FieldByIndex(f.Index).IsZero() {
			continue
		}
		// Only a zero value needs a second look, to tell false from absent.
		if given == nil {
			_ = json.Unmarshal(arguments, &given) // parsed once already
		}
		if given[f.Argument] == nil {
			return memory.Invalidf("the argument %q is required", f.Argument)
		}
	}
	return nil
}

func explainDecoding(err error, input reflect.Type) error {
	var syntax *jsontext.SyntacticError
	var meaning *json.SemanticError
	switch {
	case errors.As(err, &syntax) && (strings.Contains(err.Error(), "UTF-8") || strings.Contains(err.Error(), "surrogate")):
		return memory.Invalidf("the argument %q is not valid UTF-8; convert it to UTF-8 and try again", argumentAt(syntax.JSONPointer))
	case !errors.As(err, &meaning):
		return memory.Invalidf("the arguments are not valid JSON: %w", err)
	case meaning.JSONPointer == "":
		return memory.Invalidf("the arguments must be a JSON object")
	case errors.Is(err, json.ErrUnknownName):
		var names []string
		for _, f := range fieldsOf(input) {
			names = append(names, f.Argument)
		}
		return memory.Invalidf("there is no argument %.60q; the arguments are: %s", argumentAt(meaning.JSONPointer), strings.Join(names, ", "))
	case meaning.Err != nil:
		return memory.Invalidf("the argument %q is wrong: %w", argumentAt(meaning.JSONPointer), meaning.Err)
	}
	return memory.Invalidf("the argument %q must be of type %s", argumentAt(meaning.JSONPointer), schemaOf(meaning.GoType).Type)
}

func argumentAt(p jsontext.Pointer) string { return strings.TrimPrefix(string(p), "/") }
