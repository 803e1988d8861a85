package cortex

import (
	"cmp"
	"context"
	"strings"

	"cortex/internal/knowledge"
	"cortex/internal/knowledge/extract"
	"cortex/internal/memory"
	"cortex/internal/store"
)

type (
	// A Fact is a claim with the time for which it held and the memories that state it.
	Fact = knowledge.Fact
	// A FactQuery selects facts. The zero value selects all the current ones.
	FactQuery = knowledge.FactQuery
)

// FactDraft returns the memory that states a fact explicitly. It has a privacy
// level, syncs and is forgotten like any other.
func FactDraft(c Claim) Draft {
	c.Subject, c.Predicate, c.Object = strings.TrimSpace(c.Subject), strings.TrimSpace(c.Predicate), strings.TrimSpace(c.Object)
	return Draft{Text: c.Subject + " " + c.Predicate + " " + c.Object, Tier: Semantic, Kind: memory.Fact, Claim: &c}
}

// PreferenceDraft returns the memory that sets one of the owner's preferences.
func PreferenceDraft(key, value string, confidence float64) Draft {
	c := Claim{Predicate: strings.TrimSpace(key), Object: strings.TrimSpace(value), Confidence: confidence}
	return Draft{Text: c.Predicate + " = " + c.Object, Tier: Semantic, Kind: memory.Preference, Claim: &c}
}

// readReach runs fn on a snapshot, with what the view reads of the namespaces, or of all for nil.
func (a *Archive) readReach(ctx context.Context, namespaces []string, fn func(*store.Tx, knowledge.Reach) error) error {
	return a.read(ctx, func(tx *store.Tx) error {
		f, err := a.narrow(tx, Filter{Namespaces: namespaces})
		if err != nil {
			return err
		}
		return fn(tx, a.reachOf(f))
	})
}

// Facts returns the facts or preferences of some namespaces, or of all for nil.
func (a *Archive) Facts(ctx context.Context, namespaces []string, q FactQuery) (facts []Fact, err error) {
	err = a.readReach(ctx, namespaces, func(tx *store.Tx, reach knowledge.Reach) error {
		facts, err = knowledge.Facts(tx, reach, q)
		return err
	})
	return facts, err
}

// Conflicts returns the current facts of some namespaces, or of all for nil, that adding the claim would end.
func (a *Archive) Conflicts(ctx context.Context, namespaces []string, c Claim) (facts []Fact, err error) {
	err = a.readReach(ctx, namespaces, func(tx *store.Tx, reach knowledge.Reach) error {
		conflicts, err := knowledge.Conflicts(tx, reach, c)
		for _, s := range conflicts {
			fact, failure := knowledge.FactOf(tx, s)
			facts, err = append(facts, fact), cmp.Or(err, failure)
		}
		return err
	})
	return facts, err
}

// Retract withdraws the fact or preference with this id for good: no memory,
// present or future, yields it again, though adding it explicitly still works.
// Texts that it was extracted from stay. If it was added explicitly, those
// memories are forgotten.
func (a *Archive) Retract(ctx context.Context, id string) (Erasure, error) {
	source, mark, _ := strings.Cut(strings.TrimSpace(id), ".")
	return a.forget(ctx, func(tx *store.Tx) (Erasure, error) {
		m, err := a.find(tx, source)
		if err != nil {
			return Erasure{}, err
		}
		explicit, found, err := knowledge.Retract(tx, a.reachByID(), m, mark)
		if err != nil || !found {
			return Erasure{}, cmp.Or(err, memory.NotFoundf("fact %.60q was not found; fact_query gives the ids", id))
		}
		return a.erase(tx, explicit...)
	})
}

// Infer returns the claims that saving text would yield, and saves nothing.
// With no speaker, "I" is the subject "User".
func Infer(text, speaker string) (claims []Claim) {
	for _, s := range extract.Statements(text, speaker) {
		if s.Effect.Holds() {
			claims = append(claims, Claim{Subject: s.Subject, Predicate: s.Predicate, Object: s.Object, Confidence: s.Confidence})
		}
	}
	return claims
}
