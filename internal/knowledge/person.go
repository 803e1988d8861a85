package knowledge

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"cortex/internal/memory"
	"cortex/internal/store"
)

// A Person is someone the owner deals with, on any number of channels.
type Person struct {
	ID           string     `json:"id"`
	Name         string     `json:"name"`
	Relationship string     `json:"relationship,omitempty"` // to the owner
	Identities   []Identity `json:"identities,omitempty"`
	Interactions int        `json:"interactions"`
	FirstSeen    time.Time  `json:"first_seen"`
	LastSeen     time.Time  `json:"last_seen"`
	Tags         []string   `json:"tags,omitempty"`
	Notes        []string   `json:"notes,omitempty"`
}

// personIDs selects the people in a reach, given its list and whether it sees no namespace.
const personIDs = "SELECT person FROM identities WHERE " + within + " UNION SELECT person FROM profiles WHERE ?2"

// identified returns what the profile and the identities in reach say of a
// person. The ID is empty if there are none.
func identified(tx *store.Tx, reach Reach, id string) (p Person, err error) {
	if reach.sees("") {
		if p, err = profile(tx, id); err != nil {
			return p, err
		}
	}
	err = eachLink(tx.Query(selectLinks+"WHERE person = ? ORDER BY added", id), func(l Link) error {
		if reach.sees(l.Namespace) {
			p.ID, p.Name = id, cmp.Or(p.Name, l.Name)
			p.seen(l.Added)
			if !slices.Contains(p.Identities, l.Identity) {
				p.Identities = append(p.Identities, l.Identity)
			}
		}
		return nil
	})
	if p.Name == "" && len(p.Identities) > 0 {
		p.Name = p.Identities[0].UserID
	}
	return p, err
}

func (p *Person) seen(t time.Time) {
	if !t.IsZero() && (p.FirstSeen.IsZero() || t.Before(p.FirstSeen)) {
		p.FirstSeen = t
	}
	if t.After(p.LastSeen) {
		p.LastSeen = t
	}
}

// PersonByID returns the person with this id, as far as reach knows them.
func PersonByID(tx *store.Tx, reach Reach, id string) (Person, error) {
	p, err := identified(tx, reach, id)
	if err != nil {
		return p, err
	} else if p.ID == "" {
		return p, memory.NotFoundf("person %.60q was not found; person_list gives the ids", id)
	}
	var count int
	var first, last time.Time
	where, args := store.Where(memory.Filter{Person: id, Namespaces: reach.Namespaces})
	if _, err := tx.Query("SELECT count(*), min(time), max(time) FROM memories m INDEXED BY memories_by_person WHERE "+where, args...).Scan(&count, &first, &last); err != nil {
		return p, err
	}
	p.Interactions = max(p.Interactions, count) // an imported count includes the imported memories
	p.seen(first)
	p.seen(last)
	return p, nil
}

// People returns the people in reach, the last seen first.
func People(tx *store.Tx, reach Reach) (people []Person, err error) {
	err = tx.Query(personIDs, reach.list(), reach.sees("")).Each(func(r store.Row) error {
		p, err := PersonByID(tx, reach, r.Text(0))
		people = append(people, p)
		return err
	})
	slices.SortStableFunc(people, func(a, b Person) int { return b.LastSeen.Compare(a.LastSeen) })
	return people, err
}

// Merge gives target the identities in reach of source, and its profile. The
// caller moves the memories.
func Merge(tx *store.Tx, reach Reach, targetID, sourceID string) error {
	target, err := PersonByID(tx, reach, targetID)
	if err != nil {
		return err
	}
	source, err := PersonByID(tx, reach, sourceID)
	if err != nil {
		return err
	}
	// A named identity takes the target's name, so that the source's cannot win by being older.
	if err := tx.Exec("UPDATE identities SET person = ?2, name = iif(name = '' OR ?4 = '', name, ?4) WHERE "+within+" AND person = ?3",
		reach.list(), target.ID, source.ID, target.givenName(reach)); err != nil {
		return err
	}
	from, err := profile(tx, source.ID)
	if err != nil || from.ID == "" {
		return err
	}
	into, err := profile(tx, target.ID)
	if err != nil {
		return err
	}
	into.ID, into.Relationship = target.ID, cmp.Or(into.Relationship, from.Relationship)
	into.Name = cmp.Or(into.Name, target.givenName(reach), from.Name)
	into.Interactions += from.Interactions
	into.Tags, into.Notes = union(into.Tags, from.Tags), union(into.Notes, from.Notes)
	into.seen(from.FirstSeen)
	into.seen(from.LastSeen)
	if err := tx.Exec("DELETE FROM profiles WHERE person IN (?, ?)", source.ID, target.ID); err != nil {
		return err
	}
	_, err = AddProfile(tx, into)
	return err
}

// givenName returns p's name for writing into shared rows, or "" if it is only
// an address or may be known in a confined caller's namespace alone.
func (p Person) givenName(reach Reach) string {
	if reach.Namespaces != nil || len(p.Identities) > 0 && p.Name == p.Identities[0].UserID {
		return ""
	}
	return p.Name
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// ForgetPerson deletes a person's profile and their identities in reach.
func ForgetPerson(tx *store.Tx, reach Reach, id string) error {
	if _, err := PersonByID(tx, reach, id); err != nil {
		return err
	}
	if err := tx.Exec("DELETE FROM identities WHERE "+within+" AND person = ?2", reach.list(), id); err != nil {
		return err
	}
	return tx.Exec("DELETE FROM profiles WHERE person = ?", id)
}

func profile(tx *store.Tx, id string) (p Person, err error) {
	err = tx.Query("SELECT profile FROM profiles WHERE person = ?", id).Each(func(r store.Row) error { return r.JSON(0, &p) })
	return p, err
}

// AddProfile keeps all of p but the identities, unless p has a profile already,
// and reports whether it did.
func AddProfile(tx *store.Tx, p Person) (bool, error) {
	if !memory.IsID(p.ID) {
		return false, memory.Invalidf("the person's id %.40q is not a UUID in lower case", p.ID)
	}
	p.Identities = nil
	encoded, err := json.Marshal(p)
	if err != nil {
		return false, memory.Invalidf("the person cannot be stored: %w", err)
	}
	err = tx.Exec("INSERT OR IGNORE INTO profiles VALUES (?, ?)", p.ID, string(encoded))
	return tx.Changes() > 0, err
}

// EachProfile calls fn for every profile in the archive.
func EachProfile(tx *store.Tx, fn func(Person) error) error {
	return tx.Query("SELECT profile FROM profiles").Each(func(r store.Row) error {
		var p Person
		if err := r.JSON(0, &p); err != nil {
			return err
		}
		return fn(p)
	})
}
