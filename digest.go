package cortex

import (
	"context"
	"time"

	"cortex/internal/knowledge"
	"cortex/internal/store"
)

// digestLength bounds each list of a [Digest].
const digestLength = 20

// A Digest tells what was remembered since some time.
type Digest struct {
	Memories   int
	Channels   []Label
	Facts      []Fact    // stated since then, with those that have ended
	Highlights []*Memory // the most salient, then the latest
	Summaries  []Summary
}

// Digest tells what was said since a time.
func (a *Archive) Digest(ctx context.Context, since time.Time) (d Digest, err error) {
	channels := map[string]int{}
	err = a.readReach(ctx, nil, func(tx *store.Tx, reach knowledge.Reach) error {
		where, args := store.Where(Filter{Namespaces: reach.Namespaces, Since: since})
		where = " FROM memories m WHERE tier != 'archived' AND " + where
		if err := tx.Query("SELECT channel, count(*)"+where+" GROUP BY channel", args...).Each(func(r store.Row) error {
			channels[r.Text(0)] = r.Int(1)
			d.Memories += r.Int(1)
			return nil
		}); err != nil {
			return err
		}
		if d.Highlights, err = tx.Query("SELECT "+store.MemoryColumns+where+" AND kind = '' ORDER BY salience DESC, time DESC LIMIT ?",
			append(args, digestLength)...).Memories(); err != nil {
			return err
		}
		if d.Facts, err = knowledge.Facts(tx, reach, FactQuery{History: true, Since: since, Limit: digestLength}); err != nil {
			return err
		}
		d.Summaries, err = knowledge.Summaries(tx, reach, since, digestLength)
		return err
	})
	d.Channels = commonestFirst(channels)
	return d, err
}
