package web

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"

	"cortex"
	"cortex/internal/memory"
	"cortex/internal/ops"
)

// A route puts an operation at an address. A POST has its arguments in a JSON
// body, and other methods have theirs in the path and the query.
type route struct {
	method, path  string
	spec          *ops.Spec
	input, output reflect.Type

	// One of these two answers.
	call   func(context.Context, *ops.Session, []byte) (any, error)
	stream func(context.Context, *cortex.Archive, io.Writer) error

	mediaType string // of a stream
}

func at(pattern string, op *ops.Entry) route {
	method, path, _ := strings.Cut(pattern, " ")
	return route{method: method, path: path, spec: &op.Spec, input: op.Input, output: op.Output, call: op.CallJSON}
}

func (s *Server) handler(rt route) http.Handler {
	schema := sync.OnceValues(func() (*jsonschema.Resolved, error) { return inputSchema(rt.input, true).Resolve(nil) })
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		session := s.config.Session
		arguments, err := rt.arguments(w, r)
		if _, large := errors.AsType[*http.MaxBytesError](err); large {
			fail(w, http.StatusRequestEntityTooLarge, "the body is over the limit of 64 MiB; send less at once, or use `cortex import`")
			return
		} else if err != nil {
			fail(w, http.StatusBadRequest, err.Error())
			return
		}
		var out any
		if rt.stream == nil {
			out, err = rt.call(r.Context(), &session, arguments)
		} else if err = session.Permit(rt.spec); err == nil {
			w.Header().Set("Content-Type", rt.mediaType)
			if rt.stream(r.Context(), session.Archive, w) != nil {
				panic(http.ErrAbortHandler) // so that a part is never taken for the whole
			}
			return
		}
		if text, ok := out.(ops.Text); ok {
			out = briefing{text}
		}
		if err == nil {
			reply(w, http.StatusOK, out)
			return
		}
		fail(w, rt.status(err, func() bool { return conforms(schema, arguments) }), err.Error())
	})
}

// A briefing is the JSON form of an answer in plain text.
type briefing struct {
	Context ops.Text `json:"context"`
}

// status tells a request that breaks the published schema, 400, from one that
// fits it and still cannot be done, 409.
func (rt route) status(err error, wellFormed func() bool) int {
	switch {
	case errors.Is(err, ops.ErrDenied):
		return http.StatusForbidden
	case errors.Is(err, cortex.ErrNotFound):
		return http.StatusNotFound
	case errors.Is(err, cortex.ErrInvalid) && !wellFormed():
		return http.StatusBadRequest
	case errors.Is(err, cortex.ErrInvalid), !errors.Is(err, ops.ErrInternal) && (rt.spec.Group == ops.Sync || rt.spec.Group == ops.Muse):
		return http.StatusConflict
	}
	return http.StatusInternalServerError
}

func conforms(schema func() (*jsonschema.Resolved, error), arguments []byte) bool {
	var value any
	resolved, err := schema()
	return err == nil && utf8.Valid(arguments) && json.Unmarshal(arguments, &value) == nil && resolved.Validate(value) == nil
}

// arguments returns the request's arguments as JSON.
func (rt route) arguments(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	if rt.method != http.MethodPost {
		return rt.parameters(r)
	}
	if r.ContentLength > maxBody {
		return nil, &http.MaxBytesError{Limit: maxBody}
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if len(body) == 0 {
		return []byte("{}"), err
	}
	if body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\uFEFF"))); err == nil && (len(body) == 0 || string(body) == "null") {
		return nil, memory.Invalidf("the arguments must be a JSON object")
	}
	return body, err
}

func (rt route) parameters(r *http.Request) ([]byte, error) {
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, err
	}
	if id := r.PathValue("id"); id != "" {
		query.Add("id", id)
	}
	fields, arguments := ops.Fields(rt.input), map[string]any{}
	for name, values := range query {
		i := slices.IndexFunc(fields, func(f ops.Field) bool { return f.Argument == name })
		if i < 0 {
			return nil, fmt.Errorf("there is no parameter %.60q here; /openapi.json lists them", name)
		}
		if arguments[name], err = parameter(fields[i].Type, values); err != nil {
			return nil, fmt.Errorf("the parameter %q %w", name, err)
		}
	}
	return json.Marshal(arguments)
}

func parameter(t reflect.Type, values []string) (any, error) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch value := values[0]; {
	case !utf8.ValidString(strings.Join(values, " ")):
		return nil, errors.New("is not valid UTF-8")
	case t.Kind() == reflect.Slice:
		return values, nil
	case len(values) > 1:
		return nil, errors.New("is given more than once")
	case t.Kind() == reflect.String || t.Kind() == reflect.Struct:
		return value, nil
	case !json.Valid([]byte(value)) || strings.TrimSpace(value) == "null":
		return nil, errors.New("must be a number, true or false")
	default:
		return json.RawMessage(value), nil
	}
}

// byMethod holds one path's handlers. The mux's own method matching would take
// the last word of /v1/memories/search for an id, and GET it.
type byMethod map[string]http.Handler

func (handlers byMethod) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if handler := handlers[r.Method]; handler != nil {
		handler.ServeHTTP(w, r)
		return
	}
	allowed := strings.Join(slices.Sorted(maps.Keys(handlers)), ", ")
	w.Header().Set("Allow", allowed)
	fail(w, http.StatusMethodNotAllowed, "use "+allowed)
}
