package index

import (
	"math"
	"slices"
	"sync/atomic"

	"cortex/internal/store"
)

// A condition is a Filter in hashes.
type condition struct {
	anyOf        []hash // nil for no such demand
	allOf        []hash
	since, until int64
}

func newCondition(f Filter, h *hasher) *condition {
	c := &condition{since: math.MinInt64, until: math.MaxInt64}
	if f.Namespaces != nil {
		c.anyOf = make([]hash, len(f.Namespaces))
		for i, namespace := range f.Namespaces {
			c.anyOf[i] = h.sum(namespaceField, []byte(namespace))
		}
	}
	for _, tag := range f.Tags {
		c.allOf = append(c.allOf, h.sum(tagField, []byte(tag)))
	}
	for which, value := range [...]string{
		channelField: f.Channel, personField: f.Person, speakerField: f.Speaker,
		conversationField: f.Conversation, privacyField: string(f.Privacy),
	} {
		if value != "" {
			c.allOf = append(c.allOf, h.sum(field(which), []byte(value)))
		}
	}
	if !f.Since.IsZero() {
		c.since = f.Since.UnixMicro()
	}
	if !f.Until.IsZero() {
		c.until = f.Until.UnixMicro()
	}
	return c
}

func (c *condition) equal(d *condition) bool {
	return c.since == d.since && c.until == d.until && (c.anyOf == nil) == (d.anyOf == nil) &&
		slices.Equal(c.anyOf, d.anyOf) && slices.Equal(c.allOf, d.allOf)
}

func (c *condition) during(time int64) bool { return c.since <= time && time <= c.until }

func (c *condition) admits(e *entry) bool {
	has := func(term hash) bool { return slices.Contains(e.terms, term) }
	lacks := func(term hash) bool { return !has(term) }
	return c.during(e.time) && (c.anyOf == nil || slices.ContainsFunc(c.anyOf, has)) && !slices.ContainsFunc(c.allOf, lacks)
}

// recent remembers the last few values that were worked out, since a process
// tends to search with the same few filters.
type recent[T any] struct {
	slots [4]atomic.Pointer[T]
	next  atomic.Uint32
}

func (r *recent[T]) find(match func(*T) bool) *T {
	for i := range r.slots {
		if v := r.slots[i].Load(); v != nil && match(v) {
			return v
		}
	}
	return nil
}

func (r *recent[T]) add(v *T) { r.slots[int(r.next.Add(1))%len(r.slots)].Store(v) }

// A selection is the memories of a snapshot that meet a condition.
type selection struct {
	condition *condition
	blocks    []*blockSelection // by number; nil where none is selected
	tail      []*entry
	totals
	conversations int // with a selected memory
	sample        atomic.Pointer[[]Row]
}

type totals struct {
	memories, length int
	// byConversation is indexed by number in a selection, and by place in a block's.
	byConversation []Totals
}

// Totals describes the selected memories of one conversation.
type Totals struct{ Memories, Length int32 }

func (t *totals) count(conversation int, memories, length int32) {
	t.memories += int(memories)
	t.length += int(length)
	t.byConversation[conversation].Memories += memories
	t.byConversation[conversation].Length += length
}

type blockSelection struct {
	*block
	condition *condition
	void      []Row // live in the block, but changed since
	allowed   bitmap
	speaks    []bool // by place in speakers
	totals
}

func (s *snapshot) selection(tx *store.Tx, c *condition) (*selection, error) {
	if known := s.selections.find(func(known *selection) bool { return known.condition.equal(c) }); known != nil {
		return known, nil
	}
	all := &selection{condition: c, blocks: make([]*blockSelection, len(s.blocks))}
	all.byConversation = make([]Totals, s.conversations+1)
	for number, b := range s.blocks {
		if b == nil {
			continue
		}
		part, err := b.selection(tx, c, inBlock(s.changed, number))
		if err != nil {
			return nil, err
		}
		if part.memories > 0 {
			all.blocks[number] = part
			for place, t := range part.byConversation {
				all.count(int(b.numbers[place]), t.Memories, t.Length)
			}
		}
	}
	for _, e := range s.tail {
		if c.admits(e) {
			all.tail = append(all.tail, e)
			all.count(int(e.number), 1, int32(e.length))
		}
	}
	for _, t := range all.byConversation[1:] {
		all.conversations += int(min(t.Memories, 1))
	}
	s.selections.add(all)
	return all, nil
}

func (b *block) selection(tx *store.Tx, c *condition, changed []Row) (*blockSelection, error) {
	void := slices.DeleteFunc(slices.Clone(changed), func(row Row) bool { return !b.live.has(offsetOf(row)) })
	known := b.selections.find(func(known *blockSelection) bool { return known.condition.equal(c) && slices.Equal(known.void, void) })
	if known != nil {
		return known, nil
	}
	s := &blockSelection{block: b, condition: c, void: void, allowed: b.live}
	for _, row := range void {
		s.allowed.remove(offsetOf(row))
	}
	if c.anyOf != nil {
		if err := s.keepWithAny(tx, c.anyOf...); err != nil {
			return nil, err
		}
	}
	for _, term := range c.allOf {
		if err := s.keepWithAny(tx, term); err != nil {
			return nil, err
		}
	}
	s.byConversation, s.speaks = make([]Totals, len(b.conversations)), make([]bool, len(b.speakers))
	for offset := range s.allowed.all() {
		if r := &b.records[offset]; c.during(r.time) {
			s.count(int(b.conversationAt[offset]), 1, int32(r.length))
			s.speaks[b.speakerAt[offset]] = true
		} else {
			s.allowed.remove(offset)
		}
	}
	b.selections.add(s)
	return s, nil
}

func (s *blockSelection) keepWithAny(tx *store.Tx, terms ...hash) error {
	var with bitmap
	for _, term := range terms {
		list, err := s.postings(tx, term)
		if err != nil {
			return err
		}
		for _, p := range list {
			with.add(postingOffset(p))
		}
	}
	s.allowed.intersect(&with)
	return nil
}
