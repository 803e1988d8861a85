package knowledge

import (
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"cortex/internal/memory"
	"cortex/internal/store"
	"cortex/internal/text"
)

const (
	extractsShown = 4   // memories quoted in a summary
	extractLength = 160 // bytes of each
)

// A Summary is the most telling lines of an old conversation.
type Summary struct {
	Time      time.Time      `json:"time"` // of the conversation's last message
	Namespace string         `json:"namespace,omitempty"`
	Privacy   memory.Privacy `json:"privacy"` // that of its most private source
	Messages  int            `json:"messages"`
	Text      string         `json:"text"`
	Sources   []string       `json:"sources"` // ids of the memories that it quotes
}

// A Session is the rows of one conversation, or of one channel's day.
type Session []int64

// Sessions returns those in reach that ended before a time and have at least
// so many episodes that are in no summary yet.
func Sessions(tx *store.Tx, reach Reach, before time.Time, least int) (sessions []Session, err error) {
	err = tx.Query(`SELECT json_group_array(row) FROM memories
		WHERE `+within+` AND tier = 'episodic' AND kind = '' AND row NOT IN (SELECT row FROM extracts)
		GROUP BY namespace, conversation, iif(conversation = '', channel || ' ' || (time / 86400000000), '')
		HAVING count(*) >= ?2 AND max(time) < ?3`, reach.list(), least, before).Each(func(r store.Row) error {
		sessions = append(sessions, nil)
		return r.JSON(0, &sessions[len(sessions)-1])
	})
	return sessions, err
}

// Summarize makes the summary of a session and returns how many memories it
// covers. It skips those that have gone or been summarised since [Sessions].
func Summarize(tx *store.Tx, session Session) (int, error) {
	var memories []*memory.Memory
	var last time.Time
	for _, row := range session {
		found, err := tx.Query("SELECT "+store.MemoryColumns+" FROM memories m WHERE row = ?1 AND NOT EXISTS (SELECT 1 FROM extracts WHERE row = ?1)", row).Memories()
		if err != nil {
			return 0, err
		}
		if memories = append(memories, found...); len(found) > 0 && found[0].Time.After(last) {
			last = found[0].Time
		}
	}
	if len(memories) == 0 {
		return 0, nil
	}
	if err := tx.Exec("INSERT INTO summaries (namespace, time) VALUES (?, ?)", memories[0].Namespace, last); err != nil {
		return 0, err
	}
	summary := tx.LastRow()
	for i, weight := range weigh(memories) {
		// A line that states a fact is worth more than its words alone.
		if err := tx.Exec("INSERT INTO extracts VALUES (?1, ?2, ?3 * (1 + EXISTS (SELECT 1 FROM statements WHERE row = ?1)))", memories[i].Row, summary, weight); err != nil {
			return 0, err
		}
	}
	return len(memories), nil
}

// EachSummary calls fn with the ids of the memories that each summary covers.
func EachSummary(tx *store.Tx, fn func([]string) error) error {
	return tx.Query("SELECT json_group_array(id) FROM extracts JOIN memories USING (row) GROUP BY summary").Each(func(r store.Row) error {
		var ids []string
		if err := r.JSON(0, &ids); err != nil {
			return err
		}
		return fn(ids)
	})
}

// RestoreSummary makes a summary from a backup again.
func RestoreSummary(tx *store.Tx, ids []string) error {
	var session Session
	for _, id := range ids {
		rows, err := store.Column[int64](tx.Query("SELECT row FROM memories WHERE id = ?", id))
		if err != nil {
			return err
		}
		session = append(session, rows...)
	}
	slices.Sort(session)
	_, err := Summarize(tx, slices.Compact(session))
	return err
}

// weigh scores the opening of each memory by how much of the conversation's vocabulary it carries.
func weigh(memories []*memory.Memory) []float64 {
	var analyzer text.Analyzer
	terms, spread := make([][]string, len(memories)), map[string]int{}
	for i, m := range memories {
		analyzer.Each(Clip(m.Text, extractLength), func(term []byte, kind text.Kind) {
			if t := string(term); kind == text.Word && !slices.Contains(terms[i], t) {
				terms[i] = append(terms[i], t)
				spread[t]++
			}
		})
	}
	weights := make([]float64, len(memories))
	for i, m := range memories {
		for _, term := range terms[i] {
			weights[i] += math.Log1p(float64(spread[term])) * (0.5 + m.Salience)
		}
	}
	return weights
}

// Summaries returns up to limit of the latest summaries in reach that end at or after since.
func Summaries(tx *store.Tx, reach Reach, since time.Time, limit int) (summaries []Summary, err error) {
	err = tx.Query("SELECT summary, time, namespace FROM summaries WHERE "+within+" AND time >= ?2 ORDER BY time DESC LIMIT ?3",
		reach.list(), since, limit).Each(func(r store.Row) error {
		s := Summary{Time: r.Time(1), Namespace: r.Text(2), Privacy: memory.Public}
		err := s.read(tx, reach, r.Int64(0))
		if len(s.Sources) > 0 {
			summaries = append(summaries, s)
		}
		return err
	})
	return summaries, err
}

// read quotes the weightiest sources that are neither archived nor outdated, in the order of the conversation.
func (s *Summary) read(tx *store.Tx, reach Reach, summary int64) error {
	if _, err := tx.Query("SELECT count(*) FROM extracts WHERE summary = ?", summary).Scan(&s.Messages); err != nil {
		return err
	}
	var quoted []*memory.Memory
	if err := scan(tx.Query("SELECT "+store.MemoryColumns+` FROM extracts e JOIN memories m USING (row)
		WHERE summary = ? AND tier != 'archived' AND namespace = ? ORDER BY weight DESC`, summary, s.Namespace), func(r store.Row) error {
		if len(quoted) == extractsShown {
			return errEnough
		}
		m, err := r.Memory()
		if err != nil {
			return err
		}
		successors, err := Superseding(tx, reach, m.Row)
		if len(successors) == 0 {
			quoted = append(quoted, m)
		}
		return err
	}); err != nil {
		return err
	}
	slices.SortFunc(quoted, func(a, b *memory.Memory) int { return int(a.Row - b.Row) })
	lines := make([]string, len(quoted))
	for i, m := range quoted {
		if lines[i] = Clip(m.Text, extractLength); m.Speaker != "" {
			lines[i] = m.Speaker + ": " + lines[i]
		}
		s.Sources, s.Privacy = append(s.Sources, m.ID), stricter(s.Privacy, m.Privacy)
	}
	s.Text = strings.Join(lines, " / ")
	return nil
}

func stricter(a, b memory.Privacy) memory.Privacy {
	if b == memory.Private || a == memory.Public {
		return b
	}
	return a
}

// Clip shortens s to at most limit bytes, ending it with "…" at a space if one is near.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	end := max(limit-len("…"), 0)
	for end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	if space := strings.LastIndexByte(s[:end], ' '); space > 0 && space > end-20 {
		end = space
	}
	return s[:end] + "…"
}
