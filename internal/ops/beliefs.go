package ops

import (
	"context"

	"cortex"
)

// shownObservations is how many of a belief's latest observations a reply holds.
const shownObservations = 100

// ObservationInput is one piece of evidence.
type ObservationInput struct {
	Key      string   `json:"key"`
	Supports bool     `json:"supports"`
	Strength *float64 `json:"strength,omitempty" jsonschema:"0 to 1"`
}

// Observed is a belief after an observation.
type Observed struct {
	Key          string               `json:"key"`
	Probability  float64              `json:"probability"`
	Observations []cortex.Observation `json:"observations"`
	Count        int                  `json:"observation_count"`
	Status       string               `json:"status"`
}

// Observe updates a belief.
var Observe = Define(Spec{
	Name: "belief_observe", Title: "Weigh a belief", Group: Write, Listed: Everyday,
	Description: "Add evidence for or against a guess about the user. Use it for what is hinted, not stated.",
}, func(ctx context.Context, s *Session, in ObservationInput) (Observed, error) {
	b, err := s.Archive.Observe(ctx, in.Key, in.Supports, or(in.Strength, 0.5))
	out := Observed{b.Key, round4(b.Probability), b.Observations[max(len(b.Observations)-shownObservations, 0):], b.Observed, "unlikely"}
	if b.Probability > 0.7 {
		out.Status = "confident"
	} else if b.Probability > 0.3 {
		out.Status = "uncertain"
	}
	return out, err
})

// BeliefsInput selects beliefs.
type BeliefsInput struct {
	Threshold *float64 `json:"threshold,omitempty" jsonschema:"list those at least this likely or this unlikely; default 0.6"`
}

// A Belief is a belief as a list shows it.
type Belief struct {
	Key          string  `json:"key"`
	Probability  float64 `json:"probability"`
	Observations int     `json:"observations"`
	Namespace    string  `json:"namespace,omitempty"`
}

// Beliefs is a list of beliefs.
type Beliefs struct {
	Beliefs   []Belief `json:"beliefs"`
	Total     int      `json:"total"`
	Threshold float64  `json:"threshold"`
}

// ListBeliefs lists the surer beliefs.
var ListBeliefs = Define(Spec{
	Name: "belief_list", Title: "List beliefs", Group: Read,
	Description: "List the guesses that the evidence has settled either way, the surest first. Use it to see what is assumed about the user.",
}, func(ctx context.Context, s *Session, in BeliefsInput) (Beliefs, error) {
	out := Beliefs{Threshold: or(in.Threshold, 0.6)}
	beliefs, err := s.Archive.Beliefs(ctx, out.Threshold)
	for _, b := range beliefs {
		out.Beliefs = append(out.Beliefs, Belief{b.Key, round4(b.Probability), b.Observed, b.Namespace})
	}
	out.Total = len(beliefs)
	return out, err
})

// BeliefKeyInput names a belief.
type BeliefKeyInput struct {
	Key string `json:"key"`
}

// ForgetBelief erases a belief.
var ForgetBelief = Define(Spec{
	Name: "belief_forget", Title: "Forget a belief", Group: Write, Destructive: true,
	Description: "Erase a belief and its evidence for good. Use it only when the user asks.",
}, func(ctx context.Context, s *Session, in BeliefKeyInput) (Erased, error) {
	erasure, err := s.Archive.ForgetBelief(ctx, in.Key)
	return erased(ctx, s, erasure), err
})
