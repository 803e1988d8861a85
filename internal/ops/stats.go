package ops

import (
	"context"

	"cortex"
)

// Statistics counts what the archive holds.
type Statistics struct {
	cortex.Stats
	IndexSize int `json:"index_size"` // the memories that can be searched
}

// Stats counts the memories.
var Stats = Define(Spec{
	Name: "memory_stats", Title: "Count memories", Group: Read,
	Description: "Count the memories by tier, and say whether search by meaning is active and how many memories await a vector.",
}, func(ctx context.Context, s *Session, _ struct{}) (Statistics, error) {
	stats, err := s.Archive.Stats(ctx)
	return Statistics{stats, stats.Total}, err
})

// Days is how many memories each day has.
type Days struct {
	Days []cortex.Day `json:"days"`
}

// Timeline counts memories by day.
var Timeline = Define(Spec{
	Name: "memory_timeline", Title: "Count by day", Group: Read,
	Description: "Count the memories of each day. Use it to see which periods the memory covers.",
}, func(ctx context.Context, s *Session, in Filters) (Days, error) {
	days, err := s.Archive.Timeline(ctx, in.Filter())
	return Days{days}, err
})
