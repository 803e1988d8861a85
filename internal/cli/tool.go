package cli

import (
	"cmp"
	"encoding"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"cortex/internal/memory"
	"cortex/internal/ops"
)

// A tool is an operation as a command.
type tool[In, Out any] struct {
	op *ops.Operation[In, Out]
	// use is the usage line. Its words after the first are the operation's
	// arguments in capitals, optional in brackets: "update ID [TEXT]". The other
	// arguments become flags. A TEXT of - is read from standard input.
	use      string
	short    string
	example  string
	defaults In
	show     func(*app, Out) // prints the result for a person; nil prints JSON
}

func (t tool[In, Out]) command(a *app) *cobra.Command {
	in := t.defaults
	positional := strings.Fields(strings.ToLower(t.use))[1:]
	optional := strings.Count(t.use, "[")
	for i := range positional {
		positional[i] = strings.Trim(positional[i], "[]")
	}
	cmd := &cobra.Command{Use: t.use, Short: t.short, Example: t.example}
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) < len(positional)-optional {
			return fmt.Errorf("%s is missing", strings.ToUpper(positional[len(args)]))
		} else if len(args) > len(positional) {
			return fmt.Errorf("%q is one argument too many; put a text of several words in quotes", args[len(positional)])
		}
		return nil
	}
	values := bindFlags(cmd, &in, positional...)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		for i, arg := range args {
			if positional[i] == "text" && arg == "-" {
				if arg, err = a.readText(); err != nil {
					return err
				}
			}
			if err := values[positional[i]].Set(arg); err != nil {
				return usagef("%s: %w", strings.ToUpper(positional[i]), err)
			}
		}
		session, err := a.session(cmd.Context())
		if err != nil {
			return err
		}
		out, err := t.op.Call(cmd.Context(), session, in)
		if err != nil {
			return err
		}
		if t.show == nil {
			return a.print(out, nil)
		}
		return a.print(out, func() { t.show(a, out) })
	}
	return cmd
}

// bindFlags gives cmd a flag for each argument in the struct that in points to,
// but for the positional ones, which it returns by name.
func bindFlags(cmd *cobra.Command, in any, positional ...string) map[string]pflag.Value {
	values := map[string]pflag.Value{}
	input := reflect.ValueOf(in).Elem()
	for _, field := range ops.Fields(input.Type()) {
		value := argument{input.FieldByIndex(field.Index)}
		name, short, _ := strings.Cut(field.Tag.Get("flag"), ",")
		if slices.Contains(positional, field.Argument) {
			values[field.Argument] = value
		} else if name != "-" {
			flag := cmd.Flags().VarPF(value, cmp.Or(name, strings.ReplaceAll(field.Argument, "_", "-")), short, field.Tag.Get("jsonschema"))
			if value.Type() == "bool" {
				flag.NoOptDefVal = "true"
			} else if field.Required && value.IsZero() {
				_ = cmd.MarkFlagRequired(flag.Name) // it exists
			}
		}
	}
	return values
}

// An argument is a field of an operation's input as a flag's value.
type argument struct{ reflect.Value }

func (v argument) Set(s string) error {
	if text, ok := v.Addr().Interface().(encoding.TextUnmarshaler); ok {
		return text.UnmarshalText([]byte(s))
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Value.Set(reflect.New(v.Value.Type().Elem()))
		return argument{v.Elem()}.Set(s)
	case reflect.Slice:
		v.Value.Set(reflect.Append(v.Value, reflect.Zero(v.Value.Type().Elem())))
		return argument{v.Index(v.Len() - 1)}.Set(s)
	case reflect.String:
		v.SetString(s)
		return nil
	}
	var parsed any
	var err error
	switch v.Type() {
	case "bool":
		parsed, err = strconv.ParseBool(s)
	case "int":
		parsed, err = strconv.Atoi(s)
	default:
		parsed, err = strconv.ParseFloat(s, 64)
	}
	if err != nil {
		return fmt.Errorf("%q is not of type %s", s, v.Type())
	}
	v.Value.Set(reflect.ValueOf(parsed).Convert(v.Value.Type()))
	return nil
}

func (v argument) String() string {
	if v.IsZero() {
		return ""
	}
	return fmt.Sprint(reflect.Indirect(v.Value))
}

func (v argument) Type() string {
	t := v.Value.Type()
	if t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	switch t.Kind() {
	case reflect.Struct:
		return strings.ToLower(t.Name())
	case reflect.Float32, reflect.Float64:
		return "number"
	}
	return t.Kind().String()
}

// readText returns standard input as one memory's text.
func (a *app) readText() (string, error) {
	// Reading a little past the limit lets the usual check name it.
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(a.stdin, unicode.BOMOverride(transform.Nop)), 4*memory.MaxText))
	if err != nil {
		return "", fmt.Errorf("read standard input: %w", err)
	}
	if len(data) == 4*memory.MaxText {
		return "", memory.Invalidf("the text is far over the limit of 100,000 bytes; save it as a file and run `cortex import`")
	}
	return strings.Trim(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n"), nil
}
