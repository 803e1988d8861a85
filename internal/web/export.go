package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"cortex"
	"cortex/internal/memory"
)

type object = map[string]any

// exportOriginal writes the Rust Cortex's export. It converts a backup as it
// streams by, and so shows the archive at one moment.
func exportOriginal(ctx context.Context, a *cortex.Archive, w io.Writer) error {
	people, err := a.People(ctx)
	if err != nil {
		return err
	}
	backup, sink := io.Pipe()
	defer backup.Close()
	go func() { sink.CloseWithError(a.Export(ctx, sink)) }()

	// A failed write fails every later one, so only the encoder's errors are checked.
	fmt.Fprintf(w, `{"version":"cortex-export-v1","exported_at":%q,"memories":[`, memory.Now().Format(time.RFC3339))
	in, out, total, beliefs := json.NewDecoder(backup), json.NewEncoder(w), 0, []object{}
	for {
		var record struct {
			Type string
			Data json.RawMessage
		}
		var m cortex.Memory
		var b cortex.Belief
		switch err = in.Decode(&record); {
		case errors.Is(err, io.EOF):
			return finishExport(w, total, people, beliefs)
		case record.Type == "belief":
			err = json.Unmarshal(record.Data, &b)
			beliefs = append(beliefs, originalBelief(b))
		case record.Type == "memory":
			if total++; total > 1 {
				fmt.Fprint(w, ",")
			}
			err = errors.Join(json.Unmarshal(record.Data, &m), out.Encode(originalMemory(&m)))
		}
		if err != nil {
			return err
		}
	}
}

func finishExport(w io.Writer, memories int, people []cortex.Person, beliefs []object) error {
	converted := make([]object, len(people))
	for i, p := range people {
		converted[i] = originalPerson(p)
	}
	rest, err := json.Marshal(object{
		"people": converted, "beliefs": beliefs, "patterns": []object{},
		"stats": counts{Memories: memories, People: len(people), Beliefs: len(beliefs)},
	})
	if err == nil {
		_, err = fmt.Fprintf(w, "],%s\n", rest[len("{"):])
	}
	return err
}

func originalMemory(m *cortex.Memory) object {
	content := object{"Text": m.Text}
	if c := m.Claim; m.Kind == memory.Fact {
		content = object{"Fact": object{"subject": c.Subject, "predicate": c.Predicate, "object": c.Object}}
		m.Salience = c.Confidence
	} else if m.Kind == memory.Preference {
		content = object{"Preference": object{"key": c.Predicate, "value": c.Object, "confidence": c.Confidence}}
	}
	var privacy any = capitalized(string(m.Privacy))
	if m.Privacy == cortex.Shared {
		privacy = object{"Shared": object{"scope": m.Scope}}
	}
	metadata := object{}
	if m.Speaker != "" {
		metadata["speaker"] = m.Speaker
	}
	return object{
		"id": m.ID, "tier": capitalized(string(m.Tier)), "content": content, "embedding": nil,
		"temporal": object{"event_time": nil, "ingestion_time": m.Time, "last_accessed": m.Updated, "access_count": 0, "relevance_schedule": nil, "durability": "Normal"},
		"source":   object{"channel": m.Channel, "identity_id": orNull(m.Person), "chat_id": orNull(m.Conversation), "thread_id": nil, "message_id": nil},
		"salience": object{"base_score": m.Salience, "emotional_weight": 1, "access_boost": 1, "decay_factor": 1, "effective_score": m.Salience},
		"privacy":  privacy, "links": []object{}, "tags": list(m.Tags), "metadata": metadata, "content_hash": nil, "namespace": orNull(m.Namespace),
	}
}

func originalPerson(p cortex.Person) object {
	identities := make([]object, len(p.Identities))
	for i, id := range p.Identities {
		identities[i] = object{"channel": id.Channel, "channel_user_id": id.UserID, "username": nil, "display_name": nil}
	}
	return object{
		"id": p.ID, "identities": identities, "display_name": p.Name, "relationship_to_user": orNull(p.Relationship),
		"first_seen": p.FirstSeen, "last_seen": p.LastSeen, "interaction_count": p.Interactions,
		"communication_style": object{}, "tags": list(p.Tags), "notes": list(p.Notes),
	}
}

func originalBelief(b cortex.Belief) object {
	observations := make([]object, len(b.Observations))
	for i, o := range b.Observations {
		evidence := object{"Contradicts": o.Strength}
		if o.Supports {
			evidence = object{"Supports": o.Strength}
		}
		observations[i] = object{"timestamp": o.Time, "evidence": evidence, "prior": o.Prior, "posterior": o.Posterior}
	}
	return object{"id": memory.IDFor("belief " + b.Key), "key": b.Key, "probability": b.Probability, "observations": observations, "last_updated": b.Updated}
}

func capitalized(word string) string {
	if word == "" {
		return ""
	}
	return strings.ToUpper(word[:1]) + word[1:]
}

func orNull(s string) any {
	if s == "" {
		return nil
	}
	return s
}

func list(items []string) []string { return append([]string{}, items...) }
