package ops

import (
	"context"

	"cortex"
	"cortex/internal/knowledge/extract"
	"cortex/internal/memory"
)

// TextInput is a text to read without saving it.
type TextInput struct {
	Text    string `json:"text"`
	Speaker string `json:"speaker,omitempty" jsonschema:"who 'I' is; default the user"`
}

// An InferredPreference is a preference that a text states.
type InferredPreference struct {
	Key        string  `json:"key"`
	Value      string  `json:"value"`
	Confidence float64 `json:"confidence"`
}

// Inferred is what a text states.
type Inferred struct {
	Facts       []cortex.Claim       `json:"facts"`
	Preferences []InferredPreference `json:"preferences"`
	Duration    string               `json:"temporal_hint"`
	Total       int                  `json:"total_extracted"`
}

// Infer shows what extraction finds.
var Infer = Define(Spec{
	Name: "memory_infer", Title: "Preview extraction", Group: Write, ReadOnly: true,
	Description: "Show the facts and preferences that saving a text would yield. Use it to preview; it saves nothing.",
}, func(_ context.Context, _ *Session, in TextInput) (out Inferred, err error) {
	if err := memory.CheckText(in.Text); err != nil {
		return out, err
	}
	claims := cortex.Infer(in.Text, in.Speaker)
	out.Duration, out.Total = extract.Duration(in.Text), len(claims)
	for _, c := range claims {
		if c.Subject == extract.User && extract.RelationOf(c.Predicate).Preference {
			out.Preferences = append(out.Preferences, InferredPreference{c.Predicate, c.Object, c.Confidence})
		} else {
			out.Facts = append(out.Facts, c)
		}
	}
	return out, nil
})

// A Relationship says that A is so related to B: "Ana reports_to Bo".
type Relationship struct {
	A          string  `json:"person_a"`
	B          string  `json:"person_b"`
	Relation   string  `json:"relation"`
	Confidence float64 `json:"confidence"`
}

// Relationships is what a text says of how people are related.
type Relationships struct {
	Relationships []Relationship `json:"relationships"`
	Total         int            `json:"total"`
}

// ExtractRelationships shows the relationships that extraction finds.
var ExtractRelationships = Define(Spec{
	Name: "relationship_extract", Title: "Preview relationships", Group: Write, ReadOnly: true,
	Description: "Show how a text says that people are related. Use it to preview; saving the text stores them as facts.",
}, func(_ context.Context, _ *Session, in TextInput) (out Relationships, err error) {
	if err := memory.CheckText(in.Text); err != nil {
		return out, err
	}
	for _, c := range cortex.Infer(in.Text, in.Speaker) {
		if extract.RelationOf(c.Predicate).BetweenPeople {
			out.Relationships = append(out.Relationships, Relationship{c.Subject, c.Object, c.Predicate, c.Confidence})
		}
	}
	out.Total = len(out.Relationships)
	return out, nil
})
