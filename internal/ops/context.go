package ops

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"cortex"
	"cortex/internal/knowledge"
)

// ContextInput says what a conversation is about.
type ContextInput struct {
	Query         string   `json:"query,omitempty" jsonschema:"the topic"`
	MaxTokens     int      `json:"max_tokens,omitempty" jsonschema:"default 2000"`
	Namespace     string   `json:"namespace,omitempty"`
	Channel       string   `json:"channel,omitempty" flag:"channel,c"`
	PersonID      string   `json:"person_id,omitempty" flag:"person"`
	MinConfidence *float64 `json:"min_confidence,omitempty"`
}

// Context briefs a model.
var Context = Define(Spec{
	Name: "memory_context", Title: "Brief me", Group: Read, Listed: Everyday,
	Description: "Get the user's profile, current facts and relevant or recent memories. Use it at the start of a conversation.",
}, func(ctx context.Context, s *Session, in ContextInput) (Text, error) {
	tokens, err := clamp("max_tokens", in.MaxTokens, 2000, 8000)
	if err != nil {
		return "", err
	}
	q := cortex.ContextQuery{Text: in.Query, MaxTokens: tokens, MinConfidence: or(in.MinConfidence, 0.3)}
	q.Namespaces, q.Channel, q.Person = namespaces(in.Namespace), in.Channel, in.PersonID
	text, err := s.Archive.Context(ctx, q)
	if empty := cortex.BlockStart + "\n" + cortex.BlockEnd; text == "" {
		text = empty[:min(len(empty), 4*tokens)]
	}
	return Text(text), err
})

// or returns what p points to, or fallback if the argument was left out.
func or[T any](p *T, fallback T) T {
	if p == nil {
		return fallback
	}
	return *p
}

// DigestInput is the length of a digest's period.
type DigestInput struct {
	Days int `json:"days,omitempty" flag:"days,d" jsonschema:"how many days back; default 7"`
}

// Digested is a digest in Markdown.
type Digested struct {
	Days     int    `json:"days"`
	Memories int    `json:"memories"`
	Markdown string `json:"digest"`
	Notice   string `json:"notice"`
}

// Digest sums up the last days.
var Digest = Define(Spec{
	Name: "memory_digest", Title: "Digest", Group: Read,
	Description: "Sum up the last days in Markdown: how much was saved, what was learned and the highlights. Use it for a weekly review.",
}, func(ctx context.Context, s *Session, in DigestInput) (Digested, error) {
	days, err := clamp("days", in.Days, 7, maxDays)
	if err != nil {
		return Digested{}, err
	}
	d, err := s.Archive.Digest(ctx, time.Now().AddDate(0, 0, -days))
	return Digested{days, d.Memories, digestMarkdown(d, days), dataNotice}, err
})

// maxDays is longer than any life, and short enough for date arithmetic.
const maxDays = 100_000

func digestMarkdown(d cortex.Digest, days int) string {
	var b strings.Builder
	fmt.Fprintf(&b, "# Memory digest: the last %d days\n\nMemories: %d\n", days, d.Memories)
	list := func(heading string, n int, line func(int) string) {
		if n > 0 {
			b.WriteString("\n## " + heading + "\n\n")
		}
		for i := range n {
			b.WriteString("- " + line(i) + "\n")
		}
	}
	list("Channels", len(d.Channels), func(i int) string {
		return fmt.Sprintf("%s: %d", markdownText(cmp.Or(d.Channels[i].Name, "none")), d.Channels[i].Count)
	})
	list("Facts", len(d.Facts), func(i int) string {
		f := d.Facts[i]
		line := markdownText(f.Subject + " " + strings.ReplaceAll(f.Predicate, "_", " ") + " " + f.Object)
		if !f.Current {
			line += " (until " + f.Until.Local().Format(time.DateOnly) + ")"
		}
		return line
	})
	list("Highlights", len(d.Highlights), func(i int) string {
		return d.Highlights[i].Time.Local().Format(time.DateOnly) + ": " + markdownText(d.Highlights[i].Text)
	})
	list("Conversations", len(d.Summaries), func(i int) string {
		return d.Summaries[i].Time.Local().Format(time.DateOnly) + ": " + markdownText(d.Summaries[i].Text)
	})
	return b.String()
}

// markdownText returns s as one short line in which Markdown finds no link, image or tag.
func markdownText(s string) string {
	s = strings.Join(strings.Fields(knowledge.Clip(s, 300)), " ")
	return strings.NewReplacer(`\`, `\\`, "[", `\[`, "<", `\<`, "`", "\\`", "*", `\*`, "#", `\#`).Replace(s)
}
