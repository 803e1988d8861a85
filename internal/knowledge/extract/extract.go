// Package extract reads facts and preferences out of English and Chinese
// conversation with rules over words. It holds no state and calls no model.
//
// Precision comes before coverage. A wrong fact would displace a right one,
// while a missed one stays searchable as text, so a rule fires only on a plain
// assertion and gives up on whatever it does not recognise.
package extract

import "strings"

// User is the subject that stands for the archive's owner.
const User = "User"

// An Effect says what a statement does to the values that were known before it.
// The numbers are stored in the archive.
type Effect uint8

// The effects, each with a sentence that has it.
const (
	Sets     Effect = iota // "I work at Cedar" ends any rival value.
	Adds                   // "I also work at Cedar" leaves them be.
	Formerly               // "I used to work at Cedar" held once, and has ended.
	Denies                 // "I don't work at Cedar" says only that it does not hold now.
)

// Holds reports whether a statement with this effect asserts its value.
func (e Effect) Holds() bool { return e <= Adds }

// A Statement is one thing that a text says about someone.
type Statement struct {
	Subject    string
	Predicate  string
	Object     string // empty in a denial of every value: "I quit my job"
	Confidence float64
	Effect     Effect
}

// How far a statement is trusted, by the kind of rule that found it.
const (
	stated  = 0.85 // the sentence is about this
	implied = 0.7  // it follows from the sentence: "my sister Ana", "I moved to Oslo"
)

// maxStatements bounds what one text yields. A text with more is a document.
const maxStatements = 32

// Statements returns what text asserts, in the order in which it says it.
// "I" is the speaker, or User when there is none. An assistant's turn yields
// nothing, and neither does quoted, pasted or imagined text.
func Statements(text, speaker string) []Statement {
	if IsAssistant(speaker) {
		return nil
	}
	r := reader{speaker: Subject(speaker), lexicon: lexicon()}
	r.read(text)
	return r.found
}

// IsAssistant reports whether speaker names a program rather than a person.
func IsAssistant(speaker string) bool {
	return oneOf(speaker, "assistant", "ai", "bot", "model", "system", "tool", "agent", "developer",
		"ai assistant", "chatgpt", "gpt", "claude", "gemini", "copilot", "codex", "muse", "助手")
}

// Subject returns name, or User if name is one of the ways to say "the owner".
func Subject(name string) string {
	if name = strings.TrimSpace(name); oneOf(name, "", "user", "the user", "human", "owner", "me", "i", "self", "我", "用户") {
		return User
	}
	return name
}

func oneOf(s string, choices ...string) bool {
	for _, choice := range choices {
		if len(s) == len(choice) && strings.EqualFold(s, choice) {
			return true
		}
	}
	return false
}

// A reader collects the statements of one text.
type reader struct {
	lexicon *vocabulary
	speaker string
	found   []Statement
	// sentences counts those read so far, with the current one.
	sentences int
	// sentenceStart is the index in found of the current sentence's first statement.
	sentenceStart int
}

func (r *reader) add(s Statement) {
	if len(r.found) == maxStatements || s.Subject == s.Object {
		return
	}
	for _, earlier := range r.found {
		if earlier.Subject == s.Subject && earlier.Predicate == s.Predicate &&
			earlier.Object == s.Object && earlier.Effect.Holds() == s.Effect.Holds() {
			return
		}
	}
	r.found = append(r.found, s)
}

// leftJob reports whether the text has already said that subject left an
// employer, which makes a following "joined X" a new job.
func (r *reader) leftJob(subject string) bool {
	for _, s := range r.found {
		if s.Subject == subject && s.Predicate == "works_at" && !s.Effect.Holds() {
			return true
		}
	}
	return false
}

// Duration guesses how long what text says will hold: "temporary",
// "permanent" or "unknown".
func Duration(text string) string {
	text = strings.ToLower(text)
	switch {
	case containsAny(text, "right now", "currently", "for now", "at the moment", "temporar", "today", "tonight",
		"this week", "this month", "these days", "暂时", "临时", "目前", "今天", "这周", "最近", "正在"):
		return "temporary"
	case containsAny(text, "always", "never", "forever", "permanent", "was born", "my name is", "allergic", "all my life",
		"一直", "永远", "从来", "总是", "出生", "我叫", "过敏"):
		return "permanent"
	}
	return "unknown"
}

// IsRoutine reports whether text gives a standing rule or a habit, rather than a state or an event.
func IsRoutine(text string) bool {
	text = " " + strings.ToLower(text)
	return containsAny(text, " always ", " never ", " whenever ", " every ", " each time", " usually ", "每天", "每次", "每周", "总是", "一定要") ||
		strings.HasPrefix(text, " when ") || strings.HasPrefix(text, " before ") || strings.HasPrefix(text, " after ")
}

func containsAny(s string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(s, part) {
			return true
		}
	}
	return false
}
