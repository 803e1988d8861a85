package extract

import "strings"

// event reads a verb that no rule names, where the speaker tells what they did
// or keep doing: "I repotted my basil", "I have been sketching birds". The
// verb itself is the predicate, so the statement can end no other. It returns
// where the object ends, or -1.
func (r *reader) event(s sentence, g group, who subject) int {
	i := g.main
	if who.third || who.plural || g.negated || g.formerly || s.is(i, mental|function|capital) {
		return -1
	}
	predicate := s.at(i)
	switch {
	case (g.tense == present || g.tense == perfect) && s.looksLikeVerb(i) && !g.bare:
	case g.tense == be && g.lately && s.isGerund(i):
		predicate = "has_been_" + predicate
	case g.tense == present && g.habitual && !s.is(i, punctuation|quoted|number):
		predicate = "usually_" + predicate
	default:
		return -1
	}
	i++
	if s.in(i, "up", "out", "off", "down", "back", "away") {
		predicate, i = predicate+"_"+s.at(i), i+1
	}
	if s.in(i, "to", "at", "in", "on", "with", "for", "from", "into", "of") {
		if s.at(i) == "to" && !s.is(i+1, determiner|capital) || s.startsTime(i+1) || s.is(i+1, number|period) {
			return -1
		}
		predicate, i = predicate+"_"+s.at(i), i+1
	}
	if relation := RelationOf(predicate); relation.Single || relation.Preference {
		return -1
	}
	return r.objects(s, i, who, predicate, happening, Sets)
}

// relative reads "the lamp I bought" or "a class that I attended", where the
// "I" at word i follows the verb's object.
func (r *reader) relative(s sentence, i int) {
	g := s.verbGroup(i + 1)
	if g.negated || g.tense != present && g.tense != perfect || !s.is(g.main+1, punctuation|preposition|trailing|linker|auxiliary) && !s.startsTime(g.main+1) ||
		!s.in(g.main, "bought", "purchased", "got", "received", "attended", "ordered", "inherited", "adopted", "visited", "joined", "made", "painted", "wrote") ||
		s.at(g.main) == "got" && s.in(g.main+1, "to", "into", "out", "off", "back", "up", "in") {
		return
	}
	end := i
	if s.in(end-1, "that", "which") {
		end--
		if s.at(end-1) == "," {
			end--
		}
	}
	start := end
	for start > end-5 && !s.is(start-1, punctuation|function) {
		start--
	}
	// After a preposition, the clause may be about the noun before that.
	attached := s.in(start-2, "of", "from", "at", "in", "by") && !s.is(start-3, punctuation|function) && s.is(start-5, determiner)
	if start < end && s.in(start-1, "the", "a", "an", "my", "this", "that") && !attached && s.meaningful(start, end) && !s.is(end-1, period) &&
		s.find(start, end, mental) < 0 && !strings.HasSuffix(s.at(end-1), "est") {
		r.add(Statement{r.speaker, strings.Replace(s.at(g.main), "purchased", "bought", 1), s.object(start, end, thing), implied, Sets})
	}
}

// unspoken reads a sentence that leaves its subject out, as chat and notes do:
// "Just moved to Oslo", "Prefers short answers".
func (r *reader) unspoken(s sentence, opensText bool) {
	switch {
	case s.in(0, "just", "recently", "finally") && s.looksLikeVerb(1), s.at(0) == "been", s.in(0, "moved", "started", "joined") && opensText:
		r.predicates(s, 0, subject{name: r.speaker, tacit: true})
	case opensText && s.in(0, "lives", "works", "likes", "loves", "enjoys", "prefers", "hates", "dislikes", "speaks"):
		r.predicates(s, 0, subject{name: r.speaker, third: true, tacit: true})
	}
}
