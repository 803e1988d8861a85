// Package hook answers Claude Code's hooks: it recalls memories when a session
// starts and for each prompt, and saves the conversation if the user asked.
package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"cortex"
	"cortex/internal/project"
)

const (
	// Claude Code hides output of over 10,000 characters, or 2,500 tokens, in a file.
	startTokens  = 1500
	promptTokens = 1000
	promptLimit  = 5
	// maxQuery is how much of a prompt is searched for. The rest is pasted material.
	maxQuery = 2000
	maxEvent = 64 << 20
)

// An Event is what Claude Code writes to a hook's standard input.
type Event struct {
	Name       string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Transcript string `json:"transcript_path"`
	Dir        string `json:"cwd"`
	Prompt     string `json:"prompt"`
	Reply      string `json:"last_assistant_message"`
}

// ReadEvent returns as soon as it has one event, even if r stays open.
func ReadEvent(r io.Reader) (e Event, err error) {
	text := transform.NewReader(io.LimitReader(r, maxEvent), unicode.BOMOverride(transform.Nop))
	if err := json.NewDecoder(text).Decode(&e); err != nil {
		return e, fmt.Errorf("standard input is not a hook event in JSON: %w", err)
	}
	return e, nil
}

// Recalls reports whether [Recall] may have something to say to the event.
func (e Event) Recalls() bool {
	return e.Name == "SessionStart" || e.Name == "UserPromptSubmit" && !isFiller(e.Prompt)
}

// Captures reports whether the event is one at which to [Capture].
func (e Event) Captures() bool {
	return e.Name == "Stop" || e.Name == "SessionEnd" || e.Name == "PreCompact"
}

// namespace is that of the repository that the session is in or began in.
func (e Event) namespace() string {
	return cmp.Or(project.Namespace(cmp.Or(e.Dir, ".")), project.Namespace(os.Getenv("CLAUDE_PROJECT_DIR")))
}

// Recall writes the hook's answer to w, or nothing if no memory is relevant.
func Recall(ctx context.Context, archive *cortex.Archive, e Event, w io.Writer) (err error) {
	within := cortex.Filter{Namespaces: slices.Compact([]string{e.namespace(), ""})}
	var block string
	if e.Name == "SessionStart" {
		block, err = archive.Context(ctx, cortex.ContextQuery{Filter: within, MaxTokens: startTokens})
	} else {
		block, err = relevant(ctx, archive, e, within)
	}
	if err != nil || block == "" {
		return err
	}
	out := json.NewEncoder(w)
	out.SetEscapeHTML(false)
	return out.Encode(map[string]any{"hookSpecificOutput": map[string]string{"hookEventName": e.Name, "additionalContext": block}})
}

func relevant(ctx context.Context, archive *cortex.Archive, e Event, within cortex.Filter) (string, error) {
	prompt := strings.TrimSpace(e.Prompt)
	query := prompt
	if len(query) > maxQuery { // The question is before what was pasted, or after it.
		query = query[:maxQuery/2] + "\n" + query[len(query)-maxQuery/2:]
	}
	results, err := archive.Search(ctx, cortex.Query{Text: query, Filter: within, Limit: 3 * promptLimit})
	if err != nil {
		return "", err
	}
	// The model has this session's turns already, unless they were compacted away.
	var others, own []cortex.Result
	for _, r := range results {
		if e.Session == "" || r.Conversation != e.Session {
			others = append(others, r)
		} else if r.Text != prompt {
			own = append(own, r)
		}
	}
	results = append(others, own...)
	return cortex.RecallBlock(results[:min(len(results), promptLimit)], promptTokens), nil
}
