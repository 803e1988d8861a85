package cortex

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"cortex/internal/credential"
	"cortex/internal/memory"
	"cortex/internal/store"
)

// maxVectorSize is above that of any embedding model in use.
const maxVectorSize = 8192

// A Draft is a memory to be saved. Only Text is required.
type Draft struct {
	Text         string
	Time         time.Time // when it was said; the default is now
	Speaker      string
	Conversation string // an opaque id; its turns keep their order of arrival
	Channel      string // where it came from, such as "slack"
	Namespace    string
	Tags         []string
	Salience     *float64 // importance from 0 to 1; the default is 0.5
	Privacy      Privacy  // the default is Private, unless the owner set another for the namespace
	Scope        string   // which devices get a Shared memory; the default is all

	UserID string // the author's address on Channel, which ties the memory to a person
	Person string // or the id of that person

	// Vector is the caller's own embedding. It is compared only with others
	// that callers supplied, and the first one sets their size.
	Vector []float32

	// KeepSecrets stores credentials as typed instead of masking them.
	KeepSecrets bool

	// Origin is a stable key of the record in the place that it is imported
	// from. A second draft with the same Origin adds nothing, even after the
	// first was forgotten. ID does the same for a source that has UUIDs.
	Origin string
	ID     string

	Tier  Tier // the default is Episodic
	Kind  Kind
	Claim *Claim
}

// A Status says what became of a draft.
type Status string

const (
	Stored    Status = "stored"
	Duplicate Status = "duplicate" // it repeats the memory in the receipt
	Forgotten Status = "forgotten" // its Origin was forgotten, so it was not stored
)

// A Receipt is the outcome of saving one draft.
type Receipt struct {
	*Memory
	Status Status
	Masked int // how many credentials were masked
}

// Check reports why the draft would be refused.
func (d Draft) Check() error {
	d.KeepSecrets = true
	_, err := d.prepare(memory.Now())
	return err
}

func (d Draft) prepare(now time.Time) (Receipt, error) {
	m := &Memory{
		ID: d.ID, Text: d.Text, Time: now, Dated: !d.Time.IsZero(), Speaker: d.Speaker, Conversation: d.Conversation,
		Channel: d.Channel, Namespace: d.Namespace, Person: d.Person, Tags: tidyTags(d.Tags), Salience: memory.DefaultSalience,
		Tier: cmp.Or(d.Tier, Episodic), Privacy: cmp.Or(d.Privacy, Private), Scope: d.Privacy.ScopeFor(d.Scope),
		Kind: d.Kind, Claim: d.Claim, Created: now, Updated: now,
	}
	if m.Dated {
		m.Time = memory.Instant(d.Time)
	}
	if d.Salience != nil {
		m.Salience = *d.Salience
	}
	if m.ID == "" && d.Origin != "" {
		m.ID = memory.IDFor(d.Origin)
	} else if m.ID == "" {
		m.ID = memory.NewID()
	}
	receipt := Receipt{Memory: m, Status: Stored}
	if err := cmp.Or(m.Validate(), checkVector(d.Vector), memory.CheckLabel("user id", d.UserID)); err != nil {
		return receipt, err
	}
	if !d.KeepSecrets {
		receipt.Masked = maskCredentials(m)
	}
	return receipt, nil
}

func maskCredentials(m *Memory) (count int) {
	m.Text, count = credential.Mask(m.Text)
	if count > 0 && m.Claim != nil {
		claim := *m.Claim
		for _, part := range []*string{&claim.Subject, &claim.Predicate, &claim.Object} {
			*part, _ = credential.Mask(*part)
			// The label that gives a secret away may be in another part.
			if !strings.Contains(m.Text, *part) && part == &claim.Object {
				*part = credential.Placeholder
			}
		}
		m.Claim = &claim
	}
	return count
}

func tidyTags(tags []string) []string {
	var tidy []string
	for _, tag := range tags {
		if tag = strings.TrimSpace(tag); tag != "" && (len(tidy) > memory.MaxTags || !slices.Contains(tidy, tag)) {
			tidy = append(tidy, tag)
		}
	}
	return tidy
}

func checkVector(v []float32) error {
	switch {
	case len(v) > maxVectorSize:
		return memory.Invalidf("the embedding has %d dimensions, over the limit of %d", len(v), maxVectorSize)
	case slices.ContainsFunc(v, func(x float32) bool { return math.IsNaN(float64(x)) || math.IsInf(float64(x), 0) }):
		return memory.Invalidf("the embedding holds a number that is not finite")
	case len(v) > 0 && !slices.ContainsFunc(v, func(x float32) bool { return x != 0 }):
		return memory.Invalidf("the embedding is all zeros, which has no direction to compare; leave it out")
	}
	return nil
}

// Ingest saves one memory. When it returns, the memory is on disk.
func (a *Archive) Ingest(ctx context.Context, d Draft) (Receipt, error) {
	receipts, err := a.IngestBatch(ctx, []Draft{d})
	if err != nil {
		return Receipt{}, err
	}
	return receipts[0], nil
}

// IngestBatch saves all the drafts or, with an error, none. It returns a
// receipt for each, in order.
func (a *Archive) IngestBatch(ctx context.Context, drafts []Draft) ([]Receipt, error) {
	at := func(i int, err error) error {
		if len(drafts) == 1 {
			return err
		}
		return fmt.Errorf("item %d of %d, so none was saved: %w", i+1, len(drafts), err)
	}
	now := memory.Now()
	receipts, texts := make([]Receipt, len(drafts)), make([]string, len(drafts))
	for i, d := range drafts {
		var err error
		if d.Namespace, err = a.home(d.Namespace); err == nil {
			receipts[i], err = d.prepare(now)
		}
		if err != nil {
			return nil, at(i, err)
		}
		texts[i] = receipts[i].Text
	}
	vectors := a.embedder.ifQuick(ctx, texts)
	err := a.write(ctx, func(tx *store.Tx) error {
		for i := range drafts {
			if err := a.save(tx, &drafts[i], &receipts[i]); err != nil {
				return at(i, err)
			}
			if receipts[i].Status == Stored && vectors != nil {
				if err := vectors.store(tx, i, receipts[i].Row); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return receipts, nil
}

// save stores the prepared memory in r, or makes r say why it did not.
func (a *Archive) save(tx *store.Tx, d *Draft, r *Receipt) (err error) {
	if err := a.recognize(tx, d, r); err != nil || r.Status != Stored {
		return err
	}
	if d.Privacy == "" {
		if err := applyDefaultPrivacy(tx, r.Memory); err != nil {
			return err
		}
	}
	if d.UserID != "" {
		if r.Person, err = a.personFor(tx, r.Memory, d.UserID); err != nil {
			return err
		}
	}
	if err := a.put(tx, r.Memory); err != nil {
		return err
	}
	return addCallerVector(tx, r.Row, d.Vector)
}

// recognize sets r's status if the archive has seen the draft before.
func (a *Archive) recognize(tx *store.Tx, d *Draft, r *Receipt) error {
	imported := d.Origin != "" || d.ID != ""
	var barred bool
	if imported {
		same, err := tx.Memory(r.ID)
		if err != nil {
			return err
		}
		if same != nil && !a.reaches(same.Namespace) {
			return a.outside()
		} else if same != nil {
			r.Memory, r.Status = same, Duplicate
			return nil
		}
		if barred, err = tx.Barred(r.ID); err != nil {
			return err
		}
	}
	earlier, err := tx.Repeated(r.Memory)
	if err != nil {
		return err
	}
	repeat := earlier != nil
	if repeat && !barred {
		if repeat, err = a.repeats(tx, earlier, r.Memory); err != nil {
			return err
		}
	}
	switch {
	case repeat && imported:
		// The earlier memory stands for this record, even once it is forgotten.
		err = tx.Bar(r.ID)
		r.Memory, r.Status = earlier, Duplicate
	case repeat:
		r.Memory, r.Status = earlier, Duplicate
	case barred:
		r.Status = Forgotten
	}
	return err
}
