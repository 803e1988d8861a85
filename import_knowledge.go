package cortex

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"cortex/internal/importer"
)

func (s *importSink) Person(from importer.Person) error {
	p := Person{
		ID: from.ID, Name: from.Name, Relationship: from.Relationship, Interactions: from.Interactions,
		FirstSeen: from.FirstSeen.Time, LastSeen: from.LastSeen.Time, Tags: from.Tags, Notes: from.Notes,
	}
	// What has no field of its own is kept as a note.
	for _, id := range from.Identities {
		p.Identities = append(p.Identities, Identity{Channel: id.Channel, UserID: id.UserID})
		if alias := cmp.Or(id.Username, id.Name); alias != "" && alias != from.Name {
			p.Notes = append(p.Notes, fmt.Sprintf("Known on %s as %s", id.Channel, alias))
		}
	}
	for _, trait := range slices.Sorted(maps.Keys(from.Style)) {
		p.Notes = append(p.Notes, fmt.Sprintf("Style: %s = %v", trait, from.Style[trait]))
	}
	return s.tally(&s.report.People, "person "+p.ID, func() (bool, error) { return s.archive.ImportPerson(s.ctx, p) })
}

func (s *importSink) Belief(from importer.Belief) error {
	b := Belief{Key: from.Key, Probability: from.Probability, Updated: from.Updated.Time}
	for _, o := range from.Observations {
		observation := Observation{Time: o.Time.Time, Strength: o.Evidence.Contradicts, Prior: o.Prior, Posterior: o.Posterior}
		if o.Evidence.Supports != nil {
			observation.Supports, observation.Strength = true, *o.Evidence.Supports
		}
		b.Observations = append(b.Observations, observation)
	}
	return s.tally(&s.report.Beliefs, "belief "+beliefKey(b.Key), func() (bool, error) { return s.archive.ImportBelief(s.ctx, b) })
}

// tally counts an item if save adds it or, in a dry run, if its name is new.
func (s *importSink) tally(count *int, name string, save func() (added bool, err error)) error {
	if s.DryRun {
		save = func() (bool, error) { return s.previewName(name) }
	}
	added, err := save()
	if added && err == nil {
		*count++
	}
	return err
}
