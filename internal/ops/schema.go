package ops

import (
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"

	"cortex"
)

// Schema returns the JSON Schema of the operation's arguments, in the subset
// that every major client takes: one type for each value, and no combinators.
func (e *Entry) Schema() *jsonschema.Schema { return schemaOf(e.Input) }

func schemaOf(t reflect.Type) *jsonschema.Schema {
	schema, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[Time]():           {Type: "string"},
		reflect.TypeFor[cortex.Privacy](): {Type: "string", Enum: []any{cortex.Private, cortex.Shared, cortex.Public}},
	}})
	if err != nil {
		panic(err) // an input type that is not JSON; a test walks them all
	}
	simplify(schema)
	return schema
}

func simplify(s *jsonschema.Schema) {
	if s == nil {
		return
	}
	for _, t := range s.Types {
		if t != "null" {
			s.Type = t
		}
	}
	s.Types, s.AdditionalProperties = nil, nil
	if s.Type == "object" && s.Properties == nil {
		s.Properties = map[string]*jsonschema.Schema{}
	}
	simplify(s.Items)
	for _, property := range s.Properties {
		simplify(property)
	}
}
