package ops

import (
	"cmp"
	"context"
	"math"
	"strings"
	"time"

	"cortex"
	"cortex/internal/memory"
)

// Moved is the outcome of archiving or restoring.
type Moved struct {
	ID         string      `json:"id"`
	RestoredTo cortex.Tier `json:"restored_to,omitempty"`
	Status     string      `json:"status"`
}

// Archive puts a memory away.
var Archive = Define(Spec{
	Name: "memory_archive", Title: "Archive", Group: Write,
	Description: "Keep a memory but leave it, and its facts, out of searches and context. Use it for what no longer matters; memory_restore undoes it.",
}, func(ctx context.Context, s *Session, in IDInput) (Moved, error) {
	return Moved{ID: in.ID, Status: "archived"}, s.Archive.SetTier(ctx, in.ID, cortex.Archived)
})

// RestoreInput names a memory and its new tier.
type RestoreInput struct {
	IDInput
	Tier string `json:"tier,omitempty" jsonschema:"episodic (default), semantic or procedural"`
}

// Restore brings a memory back.
var Restore = Define(Spec{
	Name: "memory_restore", Title: "Restore", Group: Write,
	Description: "Bring an archived memory back, or move one to another tier. Use memory_list with archived to find its id.",
}, func(ctx context.Context, s *Session, in RestoreInput) (Moved, error) {
	tier := cmp.Or(cortex.Tier(strings.ToLower(in.Tier)), cortex.Episodic)
	if tier != cortex.Episodic && tier != cortex.Semantic && tier != cortex.Procedural {
		return Moved{}, memory.Invalidf("tier %.40q is not one to restore to; use episodic, semantic or procedural", in.Tier)
	}
	return Moved{in.ID, tier, "restored"}, s.Archive.SetTier(ctx, in.ID, tier)
})

// Consolidated counts what consolidation did.
type Consolidated struct {
	cortex.Consolidation
	Swept int `json:"decayed_swept"` // always 0, since disuse never removes a memory
}

// Consolidate promotes and decays.
var Consolidate = Define(Spec{
	Name: "memory_consolidate", Title: "Consolidate", Group: Write, Listed: Everyday,
	Description: "Promote repeated memories and rank unused ones lower; nothing is removed. Use it now and then.",
}, func(ctx context.Context, s *Session, _ struct{}) (Consolidated, error) {
	c, err := s.Archive.Consolidate(ctx)
	return Consolidated{Consolidation: c}, err
})

// Decayed counts the memories whose rank changed.
type Decayed struct {
	Updated int    `json:"memories_updated"`
	Status  string `json:"status"`
}

// Decay lowers the rank of unused memories.
var Decay = Define(Spec{
	Name: "memory_decay", Title: "Decay", Group: Write,
	Description: "Rank unused episodic memories a little lower; nothing is hidden. Use memory_consolidate to promote as well.",
}, func(ctx context.Context, s *Session, _ struct{}) (Decayed, error) {
	updated, err := s.Archive.Decay(ctx)
	return Decayed{updated, "decay_complete"}, err
})

// CompressInput says which conversations get a summary.
type CompressInput struct {
	MinMessages *int `json:"min_messages,omitempty" jsonschema:"only conversations this long; default 5"`
	MaxAgeDays  *int `json:"max_age_days,omitempty" jsonschema:"only those that ended this many days ago; default 7"`
}

// Compressed counts what compression did.
type Compressed struct {
	Sessions  int `json:"sessions_compressed"`
	Episodes  int `json:"episodes_consumed"` // covered by a summary, and kept
	Summaries int `json:"summaries_created"`
}

// Compress summarises old conversations.
var Compress = Define(Spec{
	Name: "memory_compress", Title: "Summarise", Group: Write,
	Description: "Give old conversations a short summary of their own lines; the originals stay. Use summary_list to read them.",
}, func(ctx context.Context, s *Session, in CompressInput) (Compressed, error) {
	least, days := or(in.MinMessages, 5), min(or(in.MaxAgeDays, 7), maxDays)
	if least < 1 || days < 1 {
		return Compressed{}, memory.Invalidf("min_messages and max_age_days must be at least 1")
	}
	summaries, episodes, err := s.Archive.Compress(ctx, time.Now().AddDate(0, 0, -days), least)
	return Compressed{summaries, episodes, summaries}, err
})

// SummariesInput is the length of a list of summaries.
type SummariesInput struct {
	Limit int `json:"limit,omitempty" flag:"limit,l" jsonschema:"how many; default 20"`
}

// Summaries is a list of summaries.
type Summaries struct {
	Summaries []cortex.Summary `json:"summaries"`
	Total     int              `json:"total"`
	Notice    string           `json:"notice"`
}

// ListSummaries reads what compression made.
var ListSummaries = Define(Spec{
	Name: "summary_list", Title: "List summaries", Group: Read,
	Description: "List the summaries of old conversations, the latest first. Use it for an overview after memory_compress.",
}, func(ctx context.Context, s *Session, in SummariesInput) (Summaries, error) {
	limit, err := clamp("limit", in.Limit, 20, math.MaxInt16)
	if err != nil {
		return Summaries{}, err
	}
	summaries, err := s.Archive.Summaries(ctx, limit)
	return Summaries{summaries, len(summaries), dataNotice}, err
})
