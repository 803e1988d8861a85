package foldersync

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"cortex/internal/foldersync/format"
	"cortex/internal/store"
)

// maxProblems keeps a folder full of junk from filling a reply.
const maxProblems = 20

// A Problem is something about the folder that its owner should know.
type Problem struct {
	Kind    ProblemKind `json:"kind"`
	Message string      `json:"message"`
}

// A ProblemKind says how much a [Problem] matters.
type ProblemKind string

const (
	Failure   ProblemKind = "failure"   // the last sync could not run
	Tampering ProblemKind = "tampering" // something was refused
	Conflict  ProblemKind = "conflict"  // a second group is using the folder
	Gap       ProblemKind = "gap"       // a file that should be there is not
	Waiting   ProblemKind = "waiting"   // a file cannot be read yet
	Notice    ProblemKind = "notice"    // it has been dealt with
)

// problems returns what is wrong with the folder now, the worst first.
func (r *round) problems() []Problem {
	var found []Problem
	add := func(kind ProblemKind, message string, args ...any) {
		found = append(found, Problem{kind, fmt.Sprintf(message, args...)})
	}
	tails := map[format.FileID][]byte{}
	sound := r.files.where((*file).sound)
	for _, f := range sound {
		tails[f.Name.FileID] = f.Summary.Tail
	}
	for _, f := range sound {
		previous, known := tails[format.FileID{Writer: f.Name.Writer, Number: f.Name.Number - 1}]
		if known && !bytes.Equal(previous, f.Summary.Previous) || !bytes.Equal(tails[f.Name.FileID], f.Summary.Tail) {
			add(Tampering, "%s does not fit its writer's chain, though it has the group's keys; if no machine was cloned while running, run `cortex sync rekey`", f.Path)
		}
		if f.Refused > 0 {
			add(Tampering, "%s has %d changes that no device may send, such as a Private memory; they were refused", f.Path, f.Refused)
		}
	}
	for _, f := range r.files.where(func(f *file) bool { return f.Fault == tampered }) {
		add(Tampering, "%s is %s. It was rejected; its device publishes it again at its next sync", f.Path, f.Detail)
	}
	for _, path := range r.listing.Strays {
		add(Tampering, "%s was written by no device of this group and was rejected, in case of tampering; delete it", path)
	}
	if r.sharesFolder() {
		add(Conflict, "the folder holds files of another group: two devices enabled sync at once. On the one that reports another "+
			"group's manifest, run `cortex sync enable` with this device's passphrase")
	}
	gaps, available := r.files.gaps(), r.files.available()
	waiting := r.files.where(func(f *file) bool {
		return (f.Fault == incomplete || f.Fault == unreadable) && !available.Has(f.Name.FileID)
	})
	var listed format.FileSet // and reported for what is wrong with them
	for _, f := range r.files {
		if f.Fault != absent {
			listed.Add(f.Name.FileID)
		}
	}
	if missing := len(slices.Collect(gaps.Without(listed).All())); missing > 0 {
		add(Gap, "there is a gap: %d of the files that devices wrote are missing from the folder. They may still be on their way; "+
			"if not, their device publishes them again at its next sync", missing)
	}
	for _, f := range waiting {
		add(Waiting, "%s cannot be read yet (%s); it will be tried again", f.Path, f.Detail)
	}
	if extra := len(found) - maxProblems; extra > 0 {
		found = append(found[:maxProblems], Problem{found[maxProblems].Kind, fmt.Sprintf("and %d more", extra)})
	}
	return found
}

func (r *round) sharesFolder() bool {
	for _, m := range r.st.Folder.ManifestCopies() {
		if m.Group() != r.group {
			return true
		}
	}
	for _, f := range r.listing.Files {
		if f.Name.Tag != r.st.Manifest.Tag() {
			return true
		}
	}
	return false
}

// noteFailure keeps the reason why sync cannot run, for the status to show.
func (s *Syncer) noteFailure(ctx context.Context, reason error) error {
	problems := []Problem{{Failure, reason.Error()}}
	if st, err := s.enabledState(ctx); err != nil || slices.Equal(st.Problems, problems) {
		return err
	}
	return s.editState(ctx, func(_ *store.Tx, st *state) error {
		st.Problems = problems
		return nil
	})
}
