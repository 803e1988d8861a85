// Package importer reads other programs' files as memories. It tells a format
// by its content, holds one record in memory at a time, and stores nothing
// itself: what it reads goes to a [Sink].
package importer

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"cortex/internal/memory"
)

// maxSkips is how many skipped items a report names. It counts them all.
const maxSkips = 1000

// A Record is a memory as its source has it.
type Record struct {
	memory.Memory
	// Origin is the same whenever this record is read, from any copy of its file.
	Origin string
}

// A Sink receives what is read. An error that matches [memory.ErrInvalid]
// skips one item, and any other ends the import.
type Sink interface {
	Memory(Record) error
	Person(Person) error
	Belief(Belief) error
	// Backup restores a backup that Cortex wrote.
	Backup(io.Reader) error
}

// A Report says what was read, and what was not.
type Report struct {
	Formats       []string `json:"formats"`
	Files         int      `json:"files"`
	Conversations int      `json:"conversations"`
	// LeftOut counts, by kind, what is not imported by design.
	LeftOut map[string]int `json:"left_out,omitempty"`
	// Skipped counts the items that could not be imported. Skips names the first thousand.
	Skipped  int      `json:"skipped"`
	Skips    []Skip   `json:"skips,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// A Skip is an item that could not be imported.
type Skip struct {
	Place string `json:"place"`
	Cause string `json:"cause"`
}

// An Importer reads any number of sources into one sink.
type Importer struct {
	Report

	ctx      context.Context
	sink     Sink
	current  *source
	unpacked uint64 // bytes that the zip files so far expand to
	failures []error
}

// New returns an importer that stops when ctx ends.
func New(ctx context.Context, sink Sink) *Importer {
	return &Importer{ctx: ctx, sink: sink}
}

// Position returns the file that is being read and the share of it that is
// done, which is 0 if its size is unknown.
func (im *Importer) Position() (name string, done float64) {
	if im.current == nil {
		return "", 0
	}
	if im.current.size > 0 {
		done = min(1, float64(im.current.consumed)/float64(im.current.size))
	}
	return im.current.name, done
}

// A source is one file being read.
type source struct {
	*Importer
	name     string
	size     int64
	modified time.Time
	consumed int64

	place     string // of the current record within the file
	format    string // "" until a record is recognised
	strangers int    // records that were not, before the first that was
	doubt     error  // why the first of those was not

	transcript transcriptState
	original   originalState
	mem0Items  int
}

// A halt is an error of the sink or the context, as opposed to one of a file.
type halt struct{ error }

func (h halt) Unwrap() error { return h.error }

func halted(err error) bool {
	_, ok := errors.AsType[halt](err)
	return ok
}

var errUnknown = errors.New("the format is not recognised")

const supported = "Cortex reads ChatGPT and Claude exports, Claude Code transcripts, notes named .md or .txt, " +
	"memory.jsonl, Mem0's JSON, the original Cortex's export or database, and its own backups"

// recognise notes the format of the file.
func (s *source) recognise(format string) {
	if s.format == "" {
		s.Files++
	}
	s.format = format
	if !slices.Contains(s.Formats, format) {
		s.Formats = append(s.Formats, format)
	}
}

// settle deals with the outcome of one record: a bad one is noted and passed
// over, unless nothing in the file has made sense so far.
func (s *source) settle(err error) error {
	switch {
	case s.ctx.Err() != nil:
		return halt{s.ctx.Err()}
	case err == nil || halted(err):
		return err
	case s.format == "":
		if s.strangers++; s.doubt == nil && errors.Is(err, errUnknown) {
			s.doubt = err
		} else if s.doubt == nil {
			s.doubt = fmt.Errorf("%s: %w", s.place, err)
		}
		if s.strangers > maxSkips {
			return errUnknown
		}
	}
	s.skip(s.name+": "+s.place, err)
	return nil
}

func (im *Importer) skip(place string, cause error) {
	if im.Skipped++; len(im.Skips) < maxSkips {
		im.Skips = append(im.Skips, Skip{place, cause.Error()})
	}
}

func (im *Importer) leaveOut(kind string, count int) {
	if im.LeftOut == nil {
		im.LeftOut = make(map[string]int)
	}
	if count > 0 {
		im.LeftOut[kind] += count
	}
}

// accepted sorts an error of the sink.
func (s *source) accepted(err error) error {
	if err != nil && !errors.Is(err, memory.ErrInvalid) {
		err = halt{err}
	}
	return s.settle(err)
}

// add hands r to the sink, in several parts if it is too long for one memory.
func (s *source) add(r Record) error {
	if len(r.Text) <= memory.MaxText || r.Claim != nil {
		return s.accepted(s.sink.Memory(r))
	}
	for i, text := range split(r.Text, memory.MaxText/2) {
		part := r
		if part.Text = text; i > 0 {
			part.ID, part.Origin = "", fmt.Sprintf("%s%s#%d", r.ID, r.Origin, i)
		}
		if err := s.accepted(s.sink.Memory(part)); err != nil {
			return err
		}
	}
	return nil
}

// newRecord returns a Private record, whatever default the owner has set for
// its namespace. The keys together tell it from all others of its channel.
func newRecord(channel, text string, said time.Time, keys ...string) Record {
	return Record{
		Memory: memory.Memory{Text: text, Time: said, Channel: channel, Privacy: memory.Private, Salience: memory.DefaultSalience},
		Origin: fmt.Sprintf("%s:%x", channel, sha256.Sum256([]byte(strings.Join(keys, "\x00")))),
	}
}

// stating makes r a fact.
func (r Record) stating(subject, predicate, object string, confidence float64) Record {
	r.Text, r.Kind, r.Tier = subject+" "+predicate+" "+object, memory.Fact, memory.Semantic
	r.Claim = &memory.Claim{Subject: subject, Predicate: predicate, Object: object, Confidence: confidence}
	return r
}

// The speakers of every imported chat.
const (
	User      = "user"
	Assistant = "assistant"
)

// Kinds of things that more than one format leaves out.
const (
	unseenMessages = "messages without visible text (tool use, reasoning, images)"
	editedMessages = "messages that were edited away or regenerated"
	otherFiles     = "files that hold no chats or notes"
)
