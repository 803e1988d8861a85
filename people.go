package cortex

import (
	"cmp"
	"context"
	"strings"

	"cortex/internal/knowledge"
	"cortex/internal/memory"
	"cortex/internal/store"
)

type (
	// A Person is someone the owner deals with, on any number of channels.
	Person = knowledge.Person
	// An Identity is a person's address on one channel.
	Identity = knowledge.Identity
)

// personFor returns the id of the person who has this address on m's channel.
func (a *Archive) personFor(tx *store.Tx, m *Memory, userID string) (string, error) {
	if strings.TrimSpace(userID) == "" {
		return m.Person, nil
	}
	person, _, err := knowledge.Identify(tx, knowledge.Link{
		Identity: Identity{Channel: m.Channel, UserID: userID}, Person: cmp.Or(m.Person, memory.NewID()), Namespace: m.Namespace, Added: m.Time,
	})
	return person, err
}

// ResolvePerson returns the person who has an address, making one with this
// name if nobody does. Two people are never joined by their name.
func (a *Archive) ResolvePerson(ctx context.Context, name string, id Identity) (p Person, err error) {
	if name = strings.TrimSpace(name); name == "" {
		return p, memory.Invalidf("the name is empty; say what the person is called")
	}
	err = a.write(ctx, func(tx *store.Tx) error {
		person, named, err := knowledge.Identify(tx, knowledge.Link{Identity: id, Person: memory.NewID(), Name: name, Namespace: a.confined, Added: memory.Now()})
		if err == nil && named {
			err = a.renamed(tx, person)
		}
		if err == nil {
			p, err = knowledge.PersonByID(tx, a.reachByID(), person)
		}
		return err
	})
	return p, err
}

// renamed reads a person's memories again, in which "I" now has another name.
func (a *Archive) renamed(tx *store.Tx, person string) error {
	return knowledge.Rederive(tx, Filter{Person: person})
}

// People returns everyone, the last seen first.
func (a *Archive) People(ctx context.Context) (people []Person, err error) {
	err = a.readReach(ctx, nil, func(tx *store.Tx, reach knowledge.Reach) error {
		people, err = knowledge.People(tx, reach)
		return err
	})
	return people, err
}

// MergePeople makes source's identities and memories target's, and returns the result.
func (a *Archive) MergePeople(ctx context.Context, targetID, sourceID string) (p Person, err error) {
	if targetID == sourceID {
		return p, memory.Invalidf("the target and the source are the same person; give two different ids")
	}
	reach := a.reachByID()
	err = a.write(ctx, func(tx *store.Tx) error {
		if err := knowledge.Merge(tx, reach, targetID, sourceID); err != nil {
			return err
		}
		if err := cmp.Or(a.reassign(tx, sourceID, targetID), a.renamed(tx, targetID)); err != nil {
			return err
		}
		p, err = knowledge.PersonByID(tx, reach, targetID)
		return err
	})
	return p, err
}

// reassign gives one person's memories to another.
func (a *Archive) reassign(tx *store.Tx, from, to string) error {
	memories, err := tx.Select(Filter{Person: from, Namespaces: a.reachByID().Namespaces})
	for _, old := range memories {
		m := *old
		m.Person = to
		if err := a.rewrite(tx, old, &m); err != nil {
			return err
		}
	}
	return err
}

// ForgetPerson erases a person's name, addresses and notes. Their memories stay,
// as those of someone unknown; [Archive.ForgetAll] erases them.
func (a *Archive) ForgetPerson(ctx context.Context, id string) (Erasure, error) {
	return a.forget(ctx, func(tx *store.Tx) (Erasure, error) {
		if err := knowledge.ForgetPerson(tx, a.reachByID(), id); err != nil {
			return Erasure{}, err
		}
		return Erasure{}, cmp.Or(a.renamed(tx, id), tx.OweErasure())
	})
}

// ImportPerson adds a person from elsewhere under their id, and reports whether
// any of it was new. An address that is someone else's here stays theirs.
func (a *Archive) ImportPerson(ctx context.Context, p Person) (added bool, err error) {
	if a.confined != "" {
		return false, a.outside()
	}
	err = a.write(ctx, func(tx *store.Tx) error {
		if added, err = knowledge.AddProfile(tx, p); err != nil {
			return err
		}
		for _, id := range p.Identities {
			linked, err := knowledge.RestoreLink(tx, knowledge.Link{Identity: id, Person: p.ID, Name: p.Name, Added: p.FirstSeen})
			if err != nil {
				return err
			}
			added = added || linked
		}
		return nil
	})
	return added, err
}
