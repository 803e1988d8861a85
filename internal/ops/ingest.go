package ops

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"cortex"
	"cortex/internal/memory"
)

const maxBatch = 1000

// IngestInput is one memory to save.
type IngestInput struct {
	Text         string         `json:"text" jsonschema:"what to remember, in words that stand alone"`
	Speaker      string         `json:"speaker,omitempty" jsonschema:"who said it: user, assistant or a name"`
	Conversation string         `json:"conversation,omitempty" jsonschema:"an id shared by one conversation's turns"`
	Time         Time           `json:"time,omitzero" jsonschema:"when it was said (RFC 3339); default now"`
	Tags         []string       `json:"tags,omitempty" flag:"tag" jsonschema:"labels to filter by"`
	Namespace    string         `json:"namespace,omitempty" jsonschema:"a project or area"`
	Channel      string         `json:"channel,omitempty" flag:"channel,c" jsonschema:"where it came from"`
	UserID       string         `json:"user_id,omitempty" jsonschema:"the author's address on the channel"`
	Salience     *float64       `json:"salience,omitempty" jsonschema:"importance, 0 to 1; default 0.5"`
	Privacy      cortex.Privacy `json:"privacy,omitempty" flag:"privacy,p" jsonschema:"private (default) stays here; shared and public sync to the user's devices"`
	Scope        string         `json:"scope,omitempty" jsonschema:"which devices get it if shared; default all"`
	Embedding    []float32      `json:"embedding,omitempty" flag:"-" jsonschema:"your own vector; usually left out"`
}

func (in IngestInput) draft(s *Session) cortex.Draft {
	return cortex.Draft{
		Text: in.Text, Time: in.Time.Time, Speaker: in.Speaker, Conversation: in.Conversation, Channel: cmp.Or(in.Channel, "manual"),
		Namespace: in.Namespace, Tags: in.Tags, Salience: in.Salience, Privacy: in.Privacy, Scope: in.Scope,
		UserID: in.UserID, Vector: in.Embedding, KeepSecrets: s.KeepSecrets,
	}
}

// Saved is the outcome of saving or updating one memory.
type Saved struct {
	ID      string         `json:"id"`
	Status  cortex.Status  `json:"status"`
	Tier    cortex.Tier    `json:"tier"`
	Privacy cortex.Privacy `json:"privacy"`
	Created time.Time      `json:"created_at"`
	Masking
}

// Masking tells the caller that a text was not stored as given.
type Masking struct {
	Masked int    `json:"masked,omitempty"`
	Note   string `json:"note,omitempty"`
}

func masking(count int) Masking {
	if count == 0 {
		return Masking{}
	}
	return Masking{count, fmt.Sprintf("%d credential(s) were masked before storing; `cortex ingest --keep-secrets` stores a text as typed.", count)}
}

func saved(r cortex.Receipt) Saved {
	return Saved{r.ID, r.Status, r.Tier, r.Privacy, r.Created, masking(r.Masked)}
}

// Ingest saves one memory.
var Ingest = Define(Spec{
	Name: "memory_ingest", Title: "Remember", Group: Write, Listed: Everyday,
	Description: "Save something worth knowing in later conversations. Use it when the user tells you about their life, work, plans or decisions, or asks you to remember.",
}, func(ctx context.Context, s *Session, in IngestInput) (Saved, error) {
	receipt, err := s.Archive.Ingest(ctx, in.draft(s))
	if err != nil {
		return Saved{}, err
	}
	return saved(receipt), nil
})

// IngestBatchInput is several memories to save together.
type IngestBatchInput struct {
	Items []IngestInput `json:"items" jsonschema:"up to 1000 memories, in order"`
}

// SavedBatch is the outcome of saving several memories.
type SavedBatch struct {
	IDs          []string `json:"ids"`
	Submitted    int      `json:"total_submitted"`
	Stored       int      `json:"stored"`
	Deduplicated int      `json:"deduplicated"`
	Skipped      int      `json:"skipped_by_plugin"` // the Rust Cortex's field; there are no plugins
	Status       string   `json:"status"`
	Masking
}

// IngestBatch saves several memories, or none.
var IngestBatch = Define(Spec{
	Name: "memory_ingest_batch", Title: "Remember several", Group: Write,
	Description: "Save several memories at once, such as the turns of a conversation. Either all are saved or none is.",
}, func(ctx context.Context, s *Session, in IngestBatchInput) (SavedBatch, error) {
	if len(in.Items) > maxBatch {
		return SavedBatch{}, memory.Invalidf("the batch has %d items, over the limit of %d; send it in parts", len(in.Items), maxBatch)
	}
	drafts := make([]cortex.Draft, len(in.Items))
	for i, item := range in.Items {
		drafts[i] = item.draft(s)
	}
	receipts, err := s.Archive.IngestBatch(ctx, drafts)
	out := SavedBatch{Submitted: len(drafts), Status: "batch_complete"}
	masked := 0
	for _, r := range receipts {
		out.IDs, masked = append(out.IDs, r.ID), masked+r.Masked
		if r.Status == cortex.Stored {
			out.Stored++
		}
	}
	out.Deduplicated, out.Masking = len(receipts)-out.Stored, masking(masked)
	return out, err
})

// UpdateInput is an edit to one memory.
type UpdateInput struct {
	ID   string   `json:"id" jsonschema:"the memory's id"`
	Text *string  `json:"text,omitempty" jsonschema:"the new text"`
	Tags []string `json:"tags,omitempty" flag:"tag" jsonschema:"the new tags, replacing the old"`
}

// Update edits a memory.
var Update = Define(Spec{
	Name: "memory_update", Title: "Correct a memory", Group: Write, Listed: Everyday,
	Description: "Correct a memory's text or tags when it is wrong. The earlier version is kept. If things have merely changed, save a new memory instead.",
}, func(ctx context.Context, s *Session, in UpdateInput) (Saved, error) {
	receipt, err := s.Archive.Update(ctx, in.ID, cortex.Edit{Text: in.Text, Tags: in.Tags, KeepSecrets: s.KeepSecrets})
	if err != nil {
		return Saved{}, err
	}
	out := saved(receipt)
	if out.Status = "updated"; receipt.Status == cortex.Duplicate {
		out.Status = "unchanged"
	}
	return out, nil
})
