package format

import (
	"cmp"
	"slices"
)

// maxEarlier is how many earlier texts an entry carries. A device keeps every
// one that has reached it.
const maxEarlier = 20

// Merge returns what is known from two entries for one memory, and changes
// neither. Neither their order nor a repeat affects the result, which is why
// files may arrive in any order, and twice.
func Merge(a, b *Entry) *Entry {
	if a.Epoch < b.Epoch {
		a, b = b, a
	}
	merged := *a
	merged.Forgotten = union(a.Forgotten, b.Forgotten)
	switch {
	case a.Epoch > b.Epoch:
	case a.Ended || b.Ended:
		merged = Entry{ID: a.ID, Epoch: a.Epoch, Ended: true, Forgotten: merged.Forgotten}
	default:
		merged.Authors = union(a.Authors, b.Authors)
		if b.Audience.Stamp > a.Audience.Stamp {
			merged.Audience = b.Audience
		}
		merged.Content = mergeContent(a.Content, b.Content)
	}
	return &merged
}

func mergeContent(a, b *Content) *Content {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	if a.Wording.Stamp < b.Wording.Stamp {
		a, b = b, a
	}
	merged := *a
	if b.Details.Stamp > a.Details.Stamp {
		merged.Details = b.Details
	}
	if b.Updated.After(a.Updated) {
		merged.Updated = b.Updated
	}
	loser := Earlier{b.Wording.Text, b.Updated, merged.Updated}
	merged.Earlier = history(a.Wording.Text, slices.Concat(a.Earlier, b.Earlier, []Earlier{loser}))
	return &merged
}

// history returns the latest of the texts, each once and without the current one.
func history(current string, texts []Earlier) []Earlier {
	var kept []Earlier
	seen := map[string]bool{current: true}
	for _, v := range texts {
		if !seen[v.Text] {
			seen[v.Text] = true
			kept = append(kept, v)
		}
	}
	slices.SortStableFunc(kept, func(a, b Earlier) int { return a.Replaced.Compare(b.Replaced) })
	return kept[max(0, len(kept)-maxEarlier):]
}

// Includes reports whether e says all that other does.
func (e *Entry) Includes(other *Entry) bool {
	switch {
	case e.Epoch < other.Epoch || !subset(other.Forgotten, e.Forgotten):
		return false
	case e.Epoch > other.Epoch || e.Ended:
		return true
	}
	return !other.Ended && subset(other.Authors, e.Authors) && e.Audience.Stamp >= other.Audience.Stamp && e.Content.includes(other.Content)
}

func (c *Content) includes(other *Content) bool {
	if c == nil || other == nil {
		return other == nil
	}
	return c.Wording.Stamp >= other.Wording.Stamp && c.Details.Stamp >= other.Details.Stamp && subset(other.texts(), c.texts())
}

func (c *Content) texts() []string {
	texts := []string{c.Wording.Text}
	for _, v := range c.Earlier {
		texts = append(texts, v.Text)
	}
	return texts
}

func union[T cmp.Ordered](a, b []T) []T {
	all := slices.Concat(a, b)
	slices.Sort(all)
	return slices.Compact(all)
}

func subset[T comparable](part, whole []T) bool {
	return !slices.ContainsFunc(part, func(v T) bool { return !slices.Contains(whole, v) })
}
