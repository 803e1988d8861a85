package ops

import (
	"context"
	"time"

	"cortex"
)

// PersonInput is a name with one address.
type PersonInput struct {
	Name    string `json:"name"`
	Channel string `json:"channel"`
	UserID  string `json:"channel_user_id"`
}

// Resolved is the person who has an address.
type Resolved struct {
	ID         string            `json:"id"`
	Name       string            `json:"name"`
	Identities []cortex.Identity `json:"identities"`
}

// ResolvePerson finds or makes a person.
var ResolvePerson = Define(Spec{
	Name: "person_resolve", Title: "Identify a person", Group: Write, Listed: Everyday,
	Description: "Find or add the person with an address on a channel. Use it to get a person_id.",
}, func(ctx context.Context, s *Session, in PersonInput) (Resolved, error) {
	if err := filled("channel", in.Channel); err != nil {
		return Resolved{}, err
	}
	p, err := s.Archive.ResolvePerson(ctx, in.Name, cortex.Identity{Channel: in.Channel, UserID: in.UserID})
	return Resolved{p.ID, p.Name, p.Identities}, err
})

// A Person is a person as a list shows them.
type Person struct {
	ID           string            `json:"id"`
	Name         string            `json:"name"`
	Relationship string            `json:"relationship"`
	Interactions int               `json:"interactions"`
	LastSeen     time.Time         `json:"last_seen"`
	Channels     []cortex.Identity `json:"channels"`
	Tags         []string          `json:"tags,omitempty"`
	Notes        []string          `json:"notes,omitempty"`
}

// People is a list of people.
type People struct {
	People []Person `json:"people"`
	Total  int      `json:"total"`
}

// ListPeople lists everyone.
var ListPeople = Define(Spec{
	Name: "person_list", Title: "List people", Group: Read,
	Description: "List the people known, with their addresses, the last seen first. Use it to find a person's id.",
}, func(ctx context.Context, s *Session, _ struct{}) (People, error) {
	people, err := s.Archive.People(ctx)
	out := People{Total: len(people)}
	for _, p := range people {
		out.People = append(out.People, Person{p.ID, p.Name, p.Relationship, p.Interactions, p.LastSeen, p.Identities, p.Tags, p.Notes})
	}
	return out, err
})

// MergeInput names two records of one person.
type MergeInput struct {
	Target string `json:"target_id" jsonschema:"the person who stays"`
	Source string `json:"source_id" jsonschema:"the person whose addresses and memories go to the target"`
}

// Merged is the person who stayed.
type Merged struct {
	ID         string `json:"merged_id"`
	Name       string `json:"display_name"`
	Identities int    `json:"identities"`
	Status     string `json:"status"`
}

// MergePeople joins two people.
var MergePeople = Define(Spec{
	Name: "person_merge", Title: "Merge people", Group: Write, Destructive: true,
	Description: "Join two records of one person. Use it when the user confirms that they are the same; a shared name is not enough.",
}, func(ctx context.Context, s *Session, in MergeInput) (Merged, error) {
	p, err := s.Archive.MergePeople(ctx, in.Target, in.Source)
	return Merged{p.ID, p.Name, len(p.Identities), "merged"}, err
})

// PersonIDInput names a person.
type PersonIDInput struct {
	ID string `json:"id" jsonschema:"the person's id"`
}

// ForgetPerson erases a person's record.
var ForgetPerson = Define(Spec{
	Name: "person_forget", Title: "Forget a person", Group: Write, Destructive: true,
	Description: "Erase a person's name and addresses for good; their memories stay. Use it only when the user asks.",
}, func(ctx context.Context, s *Session, in PersonIDInput) (Erased, error) {
	erasure, err := s.Archive.ForgetPerson(ctx, in.ID)
	out := erased(ctx, s, erasure)
	out.ID = in.ID
	return out, err
})
