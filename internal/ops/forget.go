package ops

import (
	"context"
	"fmt"
	"strings"

	"cortex"
	"cortex/internal/memory"
)

// PushExport, where the build has a cloud client, brings a connected cloud in
// line with an export that just shrank. It returns a warning if it could not.
var PushExport func(context.Context, *Session) (warning string)

// Erased is the outcome of forgetting.
type Erased struct {
	ID        string `json:"id,omitempty"`
	Status    string `json:"status"` // deleted, or preview
	Count     int    `json:"count"`
	Sample    []Item `json:"sample,omitempty"` // the latest of what a preview matches
	Unshared  int    `json:"also_unshared_from_muse,omitempty"`
	MuseCloud string `json:"muse_cloud,omitempty"`
	Warning   string `json:"warning,omitempty"`
	NextStep  string `json:"next_step,omitempty"`
}

func erased(ctx context.Context, s *Session, e cortex.Erasure) Erased {
	out := Erased{Status: "deleted", Count: e.Memories, Unshared: e.Copies, Warning: strings.Join(e.Warnings, " ")}
	if e.Copies > 0 && PushExport != nil {
		out.MuseCloud = PushExport(ctx, s)
	}
	return out
}

// Delete erases one memory.
var Delete = Define(Spec{
	Name: "memory_delete", Title: "Forget", Group: Write, Destructive: true, Listed: Everyday,
	Description: "Erase one memory for good, with its versions, facts and shared copies. Use it only when the user asks you to forget something.",
}, func(ctx context.Context, s *Session, in IDInput) (Erased, error) {
	if isExtracted(in.ID) { // an id from fact_query
		return retract(ctx, s, RetractInput(in))
	}
	erasure, err := s.Archive.Forget(ctx, in.ID)
	if err != nil {
		return Erased{}, err
	}
	out := erased(ctx, s, erasure)
	out.ID = in.ID
	return out, nil
})

// DeleteManyInput selects the memories to erase.
type DeleteManyInput struct {
	Filters
	Count int `json:"confirm_count,omitempty" flag:"-" jsonschema:"the count from the preview, once the user has agreed"`
}

// DeleteMany previews, and then erases, what some filters select.
var DeleteMany = Define(Spec{
	Name: "memory_delete_many", Title: "Forget many", Group: Write, Destructive: true,
	Description: "Erase a conversation, a namespace or a time range for good. Without confirm_count it only previews; show that to the user first.",
}, func(ctx context.Context, s *Session, in DeleteManyInput) (out Erased, err error) {
	filter := in.Filter()
	if in.Count != 0 || filter.IsZero() {
		erasure, err := s.Archive.ForgetAll(ctx, filter, in.Count)
		if err != nil {
			return out, err
		}
		return erased(ctx, s, erasure), nil
	}
	if out.Count, err = s.Archive.Count(ctx, filter); err != nil {
		return out, err
	} else if out.Count == 0 {
		return out, memory.NotFoundf("no memory was found within these filters, so there is nothing to forget")
	}
	sample, err := s.Archive.List(ctx, filter, cortex.Page{})
	out.Status, out.Sample = "preview", items(sample)
	out.NextStep = fmt.Sprintf("Nothing was forgotten yet. If the user agrees, call again with confirm_count %d.", out.Count)
	return out, err
})
