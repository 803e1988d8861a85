package rank

import "cortex/internal/memory"

// The signals. None is negative, so that each has a share of the score.
const (
	byKeywords = iota
	byNearbyKeywords
	byConversation
	byMeaning
	byNearbyMeaning
	bySpeaker
	byOwnWords
	byDateSaid
	byDateMentioned
	byDetail
	byRecounting
	byStatement
	byOpening
	signalCount
)

var names = [signalCount]string{
	byKeywords:       "keywords",
	byNearbyKeywords: "nearby_keywords",
	byConversation:   "conversation",
	byMeaning:        "meaning",
	byNearbyMeaning:  "nearby_meaning",
	bySpeaker:        "speaker",
	byOwnWords:       "own_words",
	byDateSaid:       "date_said",
	byDateMentioned:  "date_mentioned",
	byDetail:         "detail",
	byRecounting:     "recounting",
	byStatement:      "statement",
	byOpening:        "opening",
}

// A weight is what one unit of a signal adds to the log-odds that a memory is
// the one wanted. bench/recall fits them.
var weights = [signalCount]float32{
	byKeywords:       1.1,
	byNearbyKeywords: 1.1,
	byConversation:   0.9,
	byMeaning:        4.5,
	byNearbyMeaning:  4.9,
	bySpeaker:        2.5,
	byOwnWords:       2.5,
	byDateSaid:       3.5,
	byDateMentioned:  1.8,
	byDetail:         1.6,
	byRecounting:     0.55,
	byStatement:      1.1,
	byOpening:        1.0,
}

// halfScore is the sum of signals that is shown as a score of 0.5.
const halfScore = 10

// tops holds the highest values among the candidates, which some signals are relative to.
type tops struct{ keywords, covered, conversation, cosine float32 }

func (s *search) tops() (top tops) {
	for i := range s.turns[1:] {
		t := &s.turns[1+i]
		top.keywords, top.cosine = max(top.keywords, t.own), max(top.cosine, t.cosine)
		top.covered = max(top.covered, t.covered)
		top.conversation = max(top.conversation, s.conversations[t.Conversation].score)
	}
	return top
}

// signals returns a turn's signals, weighted, and their sum.
func (s *search) signals(t *turn, top tops, scale float32) (v [signalCount]float32, sum float32) {
	before, after := &s.turns[t.before], &s.turns[t.after]
	v[byKeywords] = scale * t.own
	v[byNearbyKeywords] = scale * max(t.passage-t.own, 0)
	v[byMeaning] = t.meaning
	v[byNearbyMeaning] = max(s.turns[before.before].meaning, before.meaning, t.meaning, after.meaning, s.turns[after.after].meaning)
	v[bySpeaker] = s.names(t.Speaker)
	v[byOwnWords] = s.ownWords(&t.Doc)
	v[byDateSaid] = s.dateSaid(&t.Doc)
	v[byDateMentioned] = s.dateMentioned(&t.Doc)
	v[byDetail] = truth(s.Wants&t.Gives != 0)
	v[byRecounting] = truth(t.Recounts)
	v[byStatement] = 1 - t.Asks
	v[byOpening] = truth(t.opens)

	// A plain note is a conversation by itself, and is about whom it names.
	if t.Conversation == 0 {
		v[byConversation] = share(t.own, top.keywords)
	} else {
		v[byConversation] = share(s.conversations[t.Conversation].score, top.conversation)
	}
	if t.Speaker == 0 {
		v[bySpeaker] = truth(t.named)
	}
	for i := range v {
		v[i] *= weights[i]
		sum += v[i]
	}
	return v, sum
}

func share(part, whole float32) float32 {
	if whole < 1e-9 {
		return 0
	}
	return part / whole
}

// prior scales a score. It is 1 for an ordinary memory, and salience and disuse
// move it only enough to part close matches. Small talk, such as "ok", takes on
// its neighbours' signals but must stay below them.
func (t *turn) prior() float32 {
	prior := 1 + 0.08*(t.Salience*t.Decay-memory.DefaultSalience)
	if t.Length == 0 && !t.has {
		return prior / 2
	}
	return prior
}

// best scores the relevant turns and returns the first n.
func (s *search) best(n int, top tops, explain bool) []Hit {
	scale := s.keywordScale()
	s.scored.reset(n)
	for i := range s.turns[1:] {
		if t := &s.turns[1+i]; s.relevant(t, top) {
			_, sum := s.signals(t, top, scale)
			s.scored.add(t.row, sum*t.prior())
		}
	}
	hits := make([]Hit, 0, min(n, len(s.scored.entries)))
	for row, score := range s.scored.all {
		hit := Hit{Row: int64(row), Score: float64(score / (score + halfScore))}
		if explain {
			values, sum := s.signals(&s.turns[s.turnAt[row]], top, scale)
			for i, value := range values {
				if part := share(value, sum); part >= 0.0001 {
					hit.Signals = append(hit.Signals, Signal{names[i], float64(part)})
				}
			}
		}
		hits = append(hits, hit)
	}
	return hits
}
