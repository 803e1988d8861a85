package importer

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"
	"time"
	"unicode"

	"cortex/internal/memory"
	"cortex/internal/project"
)

const transcriptFormat = "Claude Code transcript"

// A transcriptLine is one line of a Claude Code session.
type transcriptLine struct {
	Type      string `json:"type"`
	Session   string `json:"sessionId"`
	Time      moment `json:"timestamp"`
	Dir       string `json:"cwd"`
	Meta      bool   `json:"isMeta"`
	Summary   bool   `json:"isCompactSummary"`
	Sidechain bool   `json:"isSidechain"`
	APIError  bool   `json:"isApiErrorMessage"`
	Message   struct {
		Role    string        `json:"role"`
		Model   string        `json:"model"`
		Content claudeContent `json:"content"`
	} `json:"message"`
	Attachment struct {
		Type   string        `json:"type"`
		Prompt claudeContent `json:"prompt"`
	} `json:"attachment"`
}

type transcriptState struct {
	seen, counted bool
	dir           string
	// namespace is that of the last repository that the session was in, so a
	// visit to /tmp does not let its turns out.
	namespace string
}

func (s *source) transcriptLine(line *transcriptLine) error {
	state := &s.transcript
	isTurn := (line.Type == User || line.Type == Assistant) && line.Message.Role+line.Message.Content.String() != ""
	if line.Type == "" || !state.seen && !isTurn && line.Session == "" && line.Type != "summary" && line.Type != "file-history-snapshot" {
		return errUnknown
	}
	state.seen = true
	s.recognise(transcriptFormat)
	turn := Turn{Speaker: line.Type, Text: line.Message.Content.String(), Session: line.Session, Dir: line.Dir, Time: line.Time.Time}
	if line.Attachment.Type == "queued_command" { // typed while a reply was under way
		turn.Speaker, turn.Text = User, line.Attachment.Prompt.String()
	} else if !isTurn {
		return nil
	}
	if line.Dir != state.dir {
		state.dir, state.namespace = line.Dir, cmp.Or(project.Namespace(line.Dir), state.namespace)
	}
	turn.Namespace = state.namespace
	r := turn.Record()
	if r.Text == "" || line.Meta || line.Summary || line.Sidechain || line.APIError || line.Message.Model == "<synthetic>" {
		s.leaveOut(unseenMessages, 1)
		return nil
	}
	if !state.counted {
		state.counted = true
		s.Conversations++
	}
	return s.add(r)
}

// A Turn is one message of a Claude Code session.
type Turn struct {
	Speaker, Text, Session, Dir, Namespace string
	Time                                   time.Time
}

// Record returns the turn without the text that programs put into it.
//
// Its origin comes from its text, so a line that is repeated, or that both a
// hook and an import see, is kept once. What users say of themselves counts
// anew each day, because saying it again can undo a change in between.
func (t Turn) Record() Record {
	text := cut(t.Text, memory.BlockStart, memory.BlockEnd)
	if strings.Contains(text, "<") {
		for _, tag := range []string{
			"system-reminder", "command-name", "command-message", "command-args", "local-command-stdout", "local-command-stderr",
			"local-command-caveat", "bash-input", "bash-stdout", "bash-stderr", "task-notification", "user-prompt-submit-hook",
			"session-start-hook", "ide_opened_file", "ide_selection", "ide_diagnostics",
		} {
			text = cut(text, "<"+tag+">", "</"+tag+">")
		}
	}
	if text = strings.TrimSpace(text); strings.HasPrefix(text, "[Request interrupted by user") {
		text = ""
	}
	var day string
	if t.Speaker == User && firstPerson(text) {
		day = t.Time.Format(time.DateOnly)
	}
	r := newRecord("claude-code", text, t.Time, t.Dir, t.Speaker, day, strings.Join(strings.Fields(text), " "))
	r.Speaker, r.Conversation, r.Namespace = t.Speaker, t.Session, t.Namespace
	return r
}

func firstPerson(text string) bool {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.Contains(words, "i") || slices.Contains(words, "my") || strings.Contains(text, "我")
}

// Transcript calls use with each turn of a Claude Code session. Turns from
// before the session entered a repository get namespace.
func Transcript(ctx context.Context, r io.Reader, namespace string, use func(Record)) error {
	s := &source{Importer: New(ctx, turnSink{use: use}), transcript: transcriptState{seen: true, namespace: namespace}}
	s.recognise(transcriptFormat)
	return s.lines(decoded(r))
}

// A turnSink needs no other method, since a transcript holds only memories.
type turnSink struct {
	Sink
	use func(Record)
}

func (t turnSink) Memory(r Record) error {
	t.use(r)
	return nil
}
