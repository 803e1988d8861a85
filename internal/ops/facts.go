package ops

import (
	"cmp"
	"context"
	"math"
	"strings"

	"cortex"
	"cortex/internal/memory"
)

// A Triple is a fact's three parts.
type Triple struct {
	Subject   string `json:"subject" jsonschema:"User, or a name"`
	Predicate string `json:"predicate" jsonschema:"e.g. works_at"`
	Object    string `json:"object"`
}

func (t Triple) claim(confidence float64) (cortex.Claim, error) {
	return cortex.Claim{Subject: t.Subject, Predicate: t.Predicate, Object: t.Object, Confidence: confidence},
		cmp.Or(filled("subject", t.Subject), filled("predicate", t.Predicate), filled("object", t.Object))
}

func filled(argument, value string) error {
	if strings.TrimSpace(value) == "" {
		return memory.Invalidf("the argument %q is empty; give it a value", argument)
	}
	return nil
}

// Placement is what an explicit fact or preference shares with any memory.
type Placement struct {
	Confidence *float64       `json:"confidence,omitempty"`
	Time       Time           `json:"time,omitzero"`
	Namespace  string         `json:"namespace,omitempty"`
	Privacy    cortex.Privacy `json:"privacy,omitempty" flag:"privacy,p"`
}

// Claimed is the outcome of adding a fact or setting a preference.
type Claimed struct {
	ID         string         `json:"id"`
	Triple     string         `json:"triple,omitempty"`
	Preference string         `json:"preference,omitempty"`
	Confidence float64        `json:"confidence"`
	Privacy    cortex.Privacy `json:"privacy"`
	Status     cortex.Status  `json:"status"`
	Masking
}

// save stores a claim's draft and returns the outcome with the text as stored.
func (p Placement) save(ctx context.Context, s *Session, d cortex.Draft, channel string) (Claimed, string, error) {
	d.Time, d.Namespace, d.Privacy, d.Channel, d.KeepSecrets = p.Time.Time, p.Namespace, p.Privacy, cmp.Or(channel, "manual"), s.KeepSecrets
	r, err := s.Archive.Ingest(ctx, d)
	if err != nil {
		return Claimed{}, "", err
	}
	return Claimed{ID: r.ID, Confidence: r.Claim.Confidence, Privacy: r.Privacy, Status: r.Status, Masking: masking(r.Masked)}, r.Text, nil
}

// FactInput is a fact to add.
type FactInput struct {
	Triple
	Placement
	Channel string `json:"channel,omitempty" flag:"channel,c"`
}

// AddFact states a fact.
var AddFact = Define(Spec{
	Name: "fact_add", Title: "Add a fact", Group: Write, Listed: Everyday,
	Description: "Record a lasting fact. Use it when one is new or changes; a new employer or home ends the old.",
}, func(ctx context.Context, s *Session, in FactInput) (out Claimed, err error) {
	claim, err := in.claim(or(in.Confidence, 0.8))
	if err != nil {
		return out, err
	}
	out, text, err := in.save(ctx, s, cortex.FactDraft(claim), in.Channel)
	out.Triple = text
	return out, err
})

// PreferenceInput is a preference to set.
type PreferenceInput struct {
	Key   string `json:"key"`
	Value string `json:"value"`
	Placement
}

// SetPreference sets one of the owner's preferences.
var SetPreference = Define(Spec{
	Name: "preference_set", Title: "Set a preference", Group: Write, Listed: Everyday,
	Description: "Set a preference, replacing the key's old value. Use it when the user says how they like things.",
}, func(ctx context.Context, s *Session, in PreferenceInput) (out Claimed, err error) {
	if err := cmp.Or(filled("key", in.Key), filled("value", in.Value)); err != nil {
		return out, err
	}
	out, text, err := in.save(ctx, s, cortex.PreferenceDraft(in.Key, in.Value, or(in.Confidence, 0.9)), "")
	out.Preference = text
	return out, err
})

// FactPage is the part of a query that facts and preferences share.
type FactPage struct {
	History   bool   `json:"history,omitempty" jsonschema:"add the ended ones, with their dates"`
	Namespace string `json:"namespace,omitempty" jsonschema:"only this namespace"`
	Limit     int    `json:"limit,omitempty" flag:"limit,l" jsonschema:"how many; default 200, at most 1000"`
	Offset    int    `json:"offset,omitempty" jsonschema:"how many to skip"`
}

func (p FactPage) find(ctx context.Context, s *Session, q cortex.FactQuery) (facts []cortex.Fact, truncated bool, err error) {
	limit, err := clamp("limit", p.Limit, 200, 1000)
	if err != nil {
		return nil, false, err
	}
	if q.Offset, err = clamp("offset", p.Offset, 0, math.MaxInt32); err != nil {
		return nil, false, err
	}
	q.History, q.Limit = p.History, limit+1
	facts, err = s.Archive.Facts(ctx, namespaces(p.Namespace), q)
	return facts[:min(len(facts), limit)], len(facts) > limit, err
}

// FactQueryInput selects facts.
type FactQueryInput struct {
	Entity string `json:"entity" jsonschema:"part of a subject or an object; User is the user, and empty is all"`
	FactPage
}

// Facts is the output of a query for facts.
type Facts struct {
	Entity    string        `json:"entity"`
	Facts     []cortex.Fact `json:"facts"`
	Total     int           `json:"total"` // how many are in Facts
	Truncated bool          `json:"truncated"`
	Notice    string        `json:"notice"`
}

// QueryFacts lists facts.
var QueryFacts = Define(Spec{
	Name: "fact_query", Title: "Look up facts", Group: Read,
	Description: "List the current facts about someone or something, with their sources. Use history to see what held before.",
}, func(ctx context.Context, s *Session, in FactQueryInput) (Facts, error) {
	facts, truncated, err := in.find(ctx, s, cortex.FactQuery{Entity: in.Entity})
	return Facts{in.Entity, facts, len(facts), truncated, dataNotice}, err
})

// PreferenceQueryInput selects preferences.
type PreferenceQueryInput struct {
	Key string `json:"key" jsonschema:"part of a key; empty is all"`
	FactPage
}

// A Preference is a fact whose predicate is a key and whose object is its value.
type Preference struct {
	Key   string `json:"key"`
	Value string `json:"value"`
	cortex.Fact
}

// Preferences is the output of a query for preferences.
type Preferences struct {
	Preferences []Preference `json:"preferences"`
	Total       int          `json:"total"`
	Truncated   bool         `json:"truncated"`
	Notice      string       `json:"notice"`
}

// QueryPreferences lists the owner's preferences.
var QueryPreferences = Define(Spec{
	Name: "preference_query", Title: "Look up preferences", Group: Read,
	Description: "List the user's current preferences, set or extracted. Use history to see the earlier values.",
}, func(ctx context.Context, s *Session, in PreferenceQueryInput) (Preferences, error) {
	facts, truncated, err := in.find(ctx, s, cortex.FactQuery{Entity: in.Key, Preferences: true})
	out := Preferences{Total: len(facts), Truncated: truncated, Notice: dataNotice}
	for _, f := range facts {
		out.Preferences = append(out.Preferences, Preference{f.Predicate, f.Object, f})
	}
	return out, err
})

// ProposalInput is a fact that might be added.
type ProposalInput struct {
	Triple
	Namespace string `json:"namespace,omitempty" jsonschema:"only this namespace"`
}

// A Contradiction is a current fact that a proposed one would end.
type Contradiction struct {
	ID       string  `json:"id"`
	Existing string  `json:"existing_fact"`
	Score    float64 `json:"conflict_score"` // the existing fact's confidence
}

// Contradictions is the output of a check.
type Contradictions struct {
	Proposed       string          `json:"proposed"`
	Contradictions []Contradiction `json:"contradictions"`
	HasConflict    bool            `json:"has_conflict"`
}

// CheckContradiction compares a fact with those that hold.
var CheckContradiction = Define(Spec{
	Name: "contradiction_check", Title: "Check a fact", Group: Read,
	Description: "List the current facts that a proposed one would end. Use it before fact_add when unsure; it changes nothing.",
}, func(ctx context.Context, s *Session, in ProposalInput) (out Contradictions, err error) {
	claim, err := in.claim(1)
	if err != nil {
		return out, err
	}
	facts, err := s.Archive.Conflicts(ctx, namespaces(in.Namespace), claim)
	out.Proposed, out.HasConflict = cortex.FactDraft(claim).Text, len(facts) > 0
	for _, f := range facts {
		out.Contradictions = append(out.Contradictions, Contradiction{f.ID, f.Subject + " " + f.Predicate + " " + f.Object, f.Confidence})
	}
	return out, err
})

// RetractInput names a fact.
type RetractInput struct {
	ID string `json:"id" jsonschema:"the id from fact_query or preference_query"`
}

// isExtracted tells an extracted fact's id from a memory's.
func isExtracted(id string) bool {
	source, _, marked := strings.Cut(id, ".")
	return marked && memory.IsID(source)
}

// Retract withdraws a wrong fact.
var Retract = Define(Spec{
	Name: "fact_retract", Title: "Retract a fact", Group: Write, Destructive: true,
	Description: "Withdraw a fact or preference for good; it is never extracted again, and the text that it came from stays. Use it when one was never true, not when it has changed.",
}, retract)

func retract(ctx context.Context, s *Session, in RetractInput) (Erased, error) {
	erasure, err := s.Archive.Retract(ctx, in.ID)
	if err != nil {
		return Erased{}, err
	}
	out := erased(ctx, s, erasure)
	out.ID, out.Status = in.ID, "retracted"
	return out, nil
}
