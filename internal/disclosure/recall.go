package disclosure

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	"cortex/internal/text"
	"cortex/internal/vector"
)

// The limits of a recall.
const (
	MaxQueryChars = 500
	MaxResults    = 5
	// DefaultResults is the limit of a caller who names none.
	DefaultResults = 3
)

// With vectors, an item matches if it reaches either of these. Without, one word
// in common is enough.
const (
	minCosine    = 0.2
	minWordShare = 0.5
)

// Recall answers an assistant's query with up to limit items. The reply has been
// charged and audited by the time it is returned.
func (t *Tenant) Recall(ctx context.Context, caller Caller, query string, limit int) (Reply, error) {
	p, failure := t.newProbe(ctx, query, limit, false)
	var reply Reply
	err := t.call(ctx, caller, ToolRecall, func(tx *Tx, record *Record) (err error) {
		if failure != nil {
			return failure
		}
		var unseen []string
		if reply, unseen, err = tx.answer(p); err != nil {
			return err
		}
		for _, id := range unseen {
			if err := tx.Exec(`INSERT INTO disclosed (tenant, item) VALUES ($1, $2)`, tx.tenant, id); err != nil {
				return err
			}
		}
		record.Outcome, record.Items, record.Bytes = "ok", reply.ids, len(reply.JSON())
		return nil
	})
	if err != nil {
		return Reply{}, err
	}
	return reply, nil
}

// Preview returns what [Tenant.Recall] would, today's disclosure budget
// included, without charging or recording anything.
func (t *Tenant) Preview(ctx context.Context, query string, limit int) (Reply, error) {
	p, err := t.newProbe(ctx, query, limit, true)
	if err != nil {
		return Reply{}, err
	}
	return Write(ctx, t, func(tx *Tx) (Reply, error) {
		reply, _, err := tx.answer(p)
		return reply, err
	})
}

// A probe is a query made ready outside the lock, since embedding is slow.
type probe struct {
	limit  int
	terms  []uint32
	vector *vector.Query // nil without an embedder
}

func (t *Tenant) newProbe(ctx context.Context, query string, limit int, preview bool) (*probe, error) {
	if err := checkLength(query, MaxQueryChars); err != nil {
		return nil, badArguments("query " + err.Error())
	}
	if limit < 1 || limit > MaxResults {
		return nil, badArguments(fmt.Sprintf("limit must be from 1 to %d", MaxResults))
	}
	p := &probe{limit: limit, terms: queryTerms(query)}
	if t.store.embedder == nil {
		return p, nil
	}
	var indexed, refused bool
	err := t.View(ctx, func(tx *Tx) error {
		indexed = tx.indexedFor(t.store.model())
		refused = tx.Off() || !tx.newDay() && tx.row.requests >= t.store.budgets.Requests
		return nil
	})
	if err != nil || refused && !preview {
		return p, err // a call that will be refused is not worth the model's time
	}
	if !indexed {
		// Other calls may be waiting for the same work, so it outlives this one.
		if err := t.Embed(context.WithoutCancel(ctx)); err != nil {
			return nil, err
		}
	}
	p.vector = vector.NewQuery(t.store.embedder.Query(query))
	return p, nil
}

// queryTerms returns the distinct words that say what a query is about. Lone
// characters of an unspaced script count only if there is nothing else.
func queryTerms(query string) []uint32 {
	terms := text.Terms(query)
	var hashes []uint32
	for _, kind := range []text.Kind{text.Word, text.Character} {
		for _, term := range terms {
			if h := hashTerm(term); term.Kind == kind && !slices.Contains(hashes, h) {
				hashes = append(hashes, h)
			}
		}
		if len(hashes) > 0 {
			break
		}
	}
	return hashes
}

type match struct {
	entry int
	score float32
}

// matches scores each item on its own, with no statistic of the whole export: an
// item that is withheld must leave no trace in the order of the others.
func (p *probe) matches(x *index, useVectors bool) []match {
	var maybe [256]bool // by a term's lowest byte
	for _, h := range p.terms {
		maybe[byte(h)] = true
	}
	var found []match
	for i, e := range x.entries {
		shared := 0
		for at := 0; at < len(e.terms); at += 4 {
			if maybe[e.terms[at]] && slices.Contains(p.terms, binary.LittleEndian.Uint32(e.terms[at:])) {
				shared++
			}
		}
		share := float32(shared) / float32(max(len(p.terms), 1))
		cosine, compared := float32(0), false
		if useVectors {
			cosine, compared = p.vector.Similarity(e.vector)
		}
		if compared && (cosine >= minCosine || share >= minWordShare) || !compared && shared > 0 {
			found = append(found, match{i, max(cosine, 0) + share})
		}
	}
	return found
}

// answer builds the reply to p, and lists the items in it that are new today.
// Once the disclosure budget is spent, the unseen are passed over as if they did
// not exist.
func (tx *Tx) answer(p *probe) (reply Reply, unseen []string, err error) {
	x, err := tx.readIndex(p.vector != nil)
	if err != nil {
		return Reply{}, nil, err
	}
	matches := p.matches(x, p.vector != nil && x.model == tx.store.model())
	var seen map[string]bool
	if len(matches) > 0 && !tx.newDay() {
		ids, err := Collect(tx.SQL, Column[string], `SELECT item FROM disclosed WHERE tenant = $1`, tx.tenant)
		if err != nil {
			return Reply{}, nil, err
		}
		seen = setOf(ids)
	}
	reply = newReply()
	for len(reply.ids) < p.limit {
		spent := len(seen)+len(unseen) >= tx.store.budgets.Disclosures
		best := -1
		for i, m := range matches {
			// Of equals, the item that was exported last wins.
			if (best < 0 || m.score >= matches[best].score) && (!spent || seen[string(x.entries[m.entry].id)]) {
				best = i
			}
		}
		if best < 0 {
			break
		}
		item, err := tx.item(string(x.entries[matches[best].entry].id))
		if err != nil {
			return Reply{}, nil, err
		}
		if !reply.add(item) {
			break
		}
		if !seen[item.ID] {
			unseen = append(unseen, item.ID)
		}
		matches = slices.Delete(matches, best, best+1)
	}
	return reply, unseen, nil
}
