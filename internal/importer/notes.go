package importer

import (
	"cmp"
	"io"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"

	"cortex/internal/memory"
)

// passageSize keeps a recalled passage short enough to be read whole.
const passageSize = 2000

// A note is a Markdown or plain text document.
type note struct {
	channel string
	name    string // its passages form a conversation of this name
	title   string
	text    string
	written time.Time
	dated   bool // the note itself says when
	tags    []string
}

func (s *source) note(r io.Reader) error {
	if s.size > maxRecord {
		return errTooLarge
	}
	data, err := io.ReadAll(io.LimitReader(r, maxRecord+1))
	switch {
	case err != nil:
		return err
	case len(data) > maxRecord:
		return errTooLarge
	case !utf8.Valid(data):
		return errNotUTF8
	}
	s.recognise("notes")
	s.place = "the text"
	n := note{channel: "notes", name: s.name, text: string(data), written: s.modified}
	if abs, err := filepath.Abs(s.name); err == nil {
		n.name = abs
	}
	n.name = strings.ToValidUTF8(n.name[max(0, len(n.name)-memory.MaxLabel):], "")
	n.title = strings.ToValidUTF8(strings.TrimSuffix(filepath.Base(s.name), filepath.Ext(s.name)), "")
	if day, ok := parseTime(n.title[:min(len(n.title), len(time.DateOnly))]); ok {
		n.written, n.dated, n.title = day, true, strings.Trim(n.title[len(time.DateOnly):], " -_")
	}
	return s.addNote(n)
}

// addNote makes a memory of each passage. A passage is known by its text, so
// that importing an edited note again adds only what changed.
func (s *source) addNote(n note) error {
	n.text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(n.text)
	n.readFrontMatter()
	text := strings.Trim(n.text, " \t\n\x1a")
	// In a folder of notes, often only the file's name says what one is about.
	if text != "" && n.title != "" && !isHeading(text) {
		text = "# " + n.title + "\n\n" + text
	}
	var day string
	if n.dated {
		day = n.written.Format(time.DateOnly)
	}
	var top string
	for _, section := range sections(text) {
		if top == "" && isHeading(section) {
			top, _, _ = strings.Cut(section, "\n")
		}
		for _, passage := range split(section, passageSize) {
			r := newRecord(n.channel, passage, n.written, day, top, strings.Join(strings.Fields(passage), " "))
			r.Conversation, r.Tags = n.name, n.tags
			if err := s.add(r); err != nil {
				return err
			}
		}
	}
	return nil
}

// readFrontMatter takes the title, date and tags from a leading YAML block.
// Its other lines stay in the text, below the first heading if there is one.
func (n *note) readFrontMatter() {
	lines := strings.Split(strings.TrimLeft(n.text, " \t\n"), "\n")
	if strings.TrimSpace(lines[0]) != "---" {
		return
	}
	parsed := *n
	var kept []string
	var inTags bool
	for i, line := range lines[1:] {
		key, value, isField := strings.Cut(line, ":")
		key, value = strings.ToLower(strings.TrimSpace(key)), strings.Trim(value, " \t\"'")
		item, isItem := strings.CutPrefix(strings.TrimSpace(line), "- ")
		date, isDate := parseTime(value)
		switch {
		case key == "---":
			body := strings.TrimSpace(strings.Join(lines[i+2:], "\n"))
			var heading string
			if isHeading(body) {
				heading, body, _ = strings.Cut(body, "\n")
			}
			parsed.text = heading + "\n\n" + strings.Join(kept, "\n") + "\n\n" + body
			*n = parsed
			return
		case key == "":
		case inTags && isItem:
			parsed.tags = append(parsed.tags, strings.Trim(item, " #\"'"))
		case isField && key == "tags":
			inTags = true
			for tag := range strings.SplitSeq(strings.Trim(value, "[]"), ",") {
				if tag = strings.Trim(tag, " #\"'"); tag != "" {
					parsed.tags = append(parsed.tags, tag)
				}
			}
		case isDate && (key == "date" || key == "created"):
			parsed.written, parsed.dated, inTags = date, true, false
		default:
			if key == "title" {
				parsed.title = cmp.Or(value, parsed.title)
			}
			kept, inTags = append(kept, line), false
		}
	}
}
