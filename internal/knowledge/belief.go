package knowledge

import (
	"cmp"
	"math"
	"strings"
	"time"

	"cortex/internal/memory"
	"cortex/internal/store"
)

// A Belief is a guess whose probability moves with the evidence.
type Belief struct {
	Key          string        `json:"key"`
	Namespace    string        `json:"namespace,omitempty"`
	Probability  float64       `json:"probability"`
	Updated      time.Time     `json:"updated_at"`
	Observed     int           `json:"-"`            // how many observations there are
	Observations []Observation `json:"observations"` // oldest first; lists leave them out

	row int64
}

// An Observation is one piece of evidence for or against a belief.
type Observation struct {
	Time      time.Time `json:"timestamp"`
	Supports  bool      `json:"supports"`
	Strength  float64   `json:"strength"`
	Prior     float64   `json:"prior"`
	Posterior float64   `json:"posterior"`
}

// posterior is Bayes' rule with a likelihood of 0.5 ± strength/2. The result
// stops short of certainty, from which no evidence could move it again.
func posterior(prior float64, supports bool, strength float64) float64 {
	likelihood := 0.5 + strength/2
	if !supports {
		likelihood = 0.5 - strength/2
	}
	return uncertain(likelihood * prior / (likelihood*prior + (1-likelihood)*(1-prior)))
}

func uncertain(p float64) float64 { return min(max(p, 0.001), 0.999) }

func checkBelief(key, namespace string) error {
	if strings.TrimSpace(key) == "" {
		return memory.Invalidf("the key is empty; name the belief, such as prefers_mornings")
	}
	return cmp.Or(memory.CheckLabel("key", key), memory.CheckNamespace(namespace))
}

// Observe updates the belief with this key in a namespace. A new one starts
// from the belief that has no namespace, or else from even odds.
func Observe(tx *store.Tx, key, namespace string, supports bool, strength float64) (Belief, error) {
	if err := cmp.Or(checkBelief(key, namespace), memory.CheckShare("strength", strength)); err != nil {
		return Belief{}, err
	}
	o := Observation{Supports: supports, Strength: strength, Prior: 0.5}
	if _, err := tx.Query("SELECT probability, updated + 1 FROM beliefs WHERE key = ? AND namespace IN (?, '') ORDER BY namespace DESC",
		key, namespace).Scan(&o.Prior, &o.Time); err != nil {
		return Belief{}, err
	}
	// Observations keep their order even if the clock does not.
	if now := memory.Now(); now.After(o.Time) {
		o.Time = now
	}
	o.Posterior = posterior(o.Prior, supports, strength)
	b := Belief{Key: key, Namespace: namespace, Probability: o.Posterior, Updated: o.Time, Observations: []Observation{o}}
	if _, err := b.save(tx); err != nil {
		return Belief{}, err
	}
	return b, b.loadObservations(tx)
}

// ImportBelief adds b's observations to the belief with its key, which takes
// b's probability if that is the later. It reports whether anything was new.
func ImportBelief(tx *store.Tx, b Belief) (added bool, err error) {
	err = cmp.Or(checkBelief(b.Key, b.Namespace), memory.CheckShare("probability", b.Probability))
	for _, o := range b.Observations {
		err = cmp.Or(err, memory.CheckShare("strength", o.Strength), memory.CheckShare("prior", o.Prior), memory.CheckShare("posterior", o.Posterior))
	}
	if err != nil {
		return false, err
	}
	b.Probability = uncertain(b.Probability)
	return b.save(tx)
}

func (b *Belief) save(tx *store.Tx) (changed bool, err error) {
	if err := tx.Exec(`INSERT INTO beliefs (key, namespace, probability, updated) VALUES (?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET probability = excluded.probability, updated = excluded.updated WHERE excluded.updated > updated`,
		b.Key, b.Namespace, b.Probability, b.Updated); err != nil {
		return false, err
	}
	changes := tx.Changes()
	if _, err := tx.Query("SELECT belief FROM beliefs WHERE key = ? AND namespace = ?", b.Key, b.Namespace).Scan(&b.row); err != nil {
		return false, err
	}
	for _, o := range b.Observations {
		if err := tx.Exec("INSERT OR IGNORE INTO observations VALUES (?, ?, ?, ?, ?, ?)", b.row, o.Time, o.Supports, o.Strength, o.Prior, o.Posterior); err != nil {
			return false, err
		}
		changes += tx.Changes()
	}
	return changes > 0, nil
}

func (b *Belief) loadObservations(tx *store.Tx) error {
	b.Observations = []Observation{}
	err := tx.Query("SELECT time, supports, strength, prior, posterior FROM observations WHERE belief = ? ORDER BY time", b.row).Each(func(r store.Row) error {
		b.Observations = append(b.Observations, Observation{r.Time(0), r.Bool(1), r.Float(2), r.Float(3), r.Float(4)})
		return nil
	})
	b.Observed = len(b.Observations)
	return err
}

// Beliefs returns up to limit (-1 for all) of those whose probability is at
// least threshold or at most 1-threshold, the surest first. One in the caller's
// home namespace stands in for the one of the same key that has none.
func Beliefs(tx *store.Tx, reach Reach, threshold float64, limit int) (beliefs []Belief, err error) {
	// The margin keeps a probability that equals the threshold, but for rounding.
	certainty := math.Max(threshold-0.5, 0) - 1e-9
	err = tx.Query(`SELECT belief, key, namespace, probability, updated, (SELECT count(*) FROM observations o WHERE o.belief = b.belief)
		FROM beliefs b WHERE `+within+` AND abs(probability - 0.5) >= ?2
		AND NOT (namespace = '' AND ?3 AND EXISTS (SELECT 1 FROM beliefs WHERE key = b.key AND namespace = ?4))
		ORDER BY abs(probability - 0.5) DESC LIMIT ?5`, reach.list(), certainty, reach.joined(""), reach.Home, limit).Each(func(r store.Row) error {
		var b Belief
		r.Scan(&b.row, &b.Key, &b.Namespace, &b.Probability, &b.Updated, &b.Observed)
		beliefs = append(beliefs, b)
		return nil
	})
	return beliefs, err
}

// EachBelief calls fn for every belief in the archive, with its observations.
func EachBelief(tx *store.Tx, fn func(Belief) error) error {
	beliefs, err := Beliefs(tx, Reach{}, 0, -1)
	for i := 0; i < len(beliefs) && err == nil; i++ {
		if err = beliefs[i].loadObservations(tx); err == nil {
			err = fn(beliefs[i])
		}
	}
	return err
}

// ForgetBelief deletes the beliefs in reach that have this key, and reports whether there were any.
func ForgetBelief(tx *store.Tx, reach Reach, key string) (bool, error) {
	err := tx.Exec("DELETE FROM beliefs WHERE "+within+" AND key = ?2", reach.list(), key)
	return tx.Changes() > 0, err
}

// Count returns how many people and beliefs are in reach.
func Count(tx *store.Tx, reach Reach) (people, beliefs int, err error) {
	_, err = tx.Query("SELECT (SELECT count(*) FROM ("+personIDs+")), (SELECT count(DISTINCT key) FROM beliefs WHERE "+within+")",
		reach.list(), reach.sees("")).Scan(&people, &beliefs)
	return people, beliefs, err
}

// ForgetNamespace deletes the beliefs and identities of a namespace. Those that
// have none belong to no group of memories, so they stay.
func ForgetNamespace(tx *store.Tx, namespace string) error {
	if namespace == "" {
		return nil
	}
	if err := tx.Exec("DELETE FROM beliefs WHERE namespace = ?", namespace); err != nil {
		return err
	}
	return tx.Exec("DELETE FROM identities WHERE namespace = ?", namespace)
}
