package extract

import "strings"

// event reads a verb that no rule names, where the speaker tells what they did
// or keep doing: "I repotted my basil", "I have been sketching birds". The
// verb itself is the predicate, so the statement can end no other. It returns
// where the object ends, or -1.
func (r *reader) event(s sentence, g group, who subject) int {
	i := g.main
	if who.third || who.plural || g.negated || g.formerly {
		return -1
	}
	ongoing := g.lately && s.in(i, "taking", "making", "keeping", "learning", "focusing", "doing", "going", "avoiding", "putting", "getting", "having", "sharing")
	if end := r.effort(s, g, who); end >= 0 || s.is(i, mental|function|capital) && !ongoing {
		return end
	}
	predicate := s.at(i)
	switch {
	case (g.tense == present || g.tense == perfect) && s.looksLikeVerb(i) && !g.bare:
	case g.tense == be && g.lately && s.isGerund(i):
		predicate = "has_been_" + predicate
	case g.tense == be && s.isGerund(i) && !s.is(i, passing|mental):
		predicate = "is_" + predicate
	case g.tense == present && g.habitual && !s.is(i, punctuation|quoted|number):
		predicate = "usually_" + predicate
	default:
		return -1
	}
	i++
	if s.in(i, "a", "too") && s.in(i+1, "lot", "much") && s.in(i+2, "about", "on", "with") {
		i += 2
	}
	if s.in(i, "up", "out", "off", "down", "back", "away") {
		predicate, i = predicate+"_"+s.at(i), i+1
	}
	if s.in(i, "to", "at", "in", "on", "with", "for", "from", "into", "of", "about") && !s.is(i+1, number) {
		if s.at(i) == "to" && !s.is(i+1, determiner|capital) && !s.in(i-1, "applied", "listened", "subscribed", "donated") || s.startsTime(i+1) || s.is(i+1, number|period) {
			return -1
		}
		predicate, i = predicate+"_"+s.at(i), i+1
	}
	if relation := RelationOf(predicate); relation.Single || relation.Preference {
		return -1
	}
	return r.objects(s, i, who, predicate, happening, Sets)
}

// effort reads a verb that leads to another: "managed to fix the tap", "ended
// up selling the jacket", "have been trying to cook more meals".
func (r *reader) effort(s sentence, g group, who subject) int {
	predicate, verb := "", g.main+2
	switch lead := s.at(g.main) + " " + s.at(g.main+1); {
	case lead == "managed to" || lead == "ended up" || lead == "had to" || lead == "got to" && g.tense == present:
		predicate = strings.Replace(lead, " ", "_", 1)
	case lead == "trying to" && g.lately:
		predicate = "has_been_trying_to"
	case s.in(g.main, "remember", "recall", "started") && s.isGerund(g.main+1) && !s.in(g.main+1, "thinking", "feeling", "hearing", "looking", "wondering", "noticing"):
		predicate, verb = strings.Replace(s.at(g.main), "recall", "remember", 1), verb-1
	default:
		return -1
	}
	start := verb + 1
	for s.is(start, preposition) || s.in(start, "more", "less") {
		start++
	}
	end := s.objectEnd(start, thing, false)
	if s.is(verb, function|punctuation) || s.in(verb, "figure", "decide", "think", "remember", "find") || end == start || s.at(end-1) == "least" || s.at(end) == "," && s.is(end+1, capital) && s.at(end+2) == "'s" || s.at(verb) == "get" && s.at(end) == "to" || s.is(end, auxiliary|pronoun) && !s.startsTime(end) {
		return -1
	}
	r.add(Statement{who.name, predicate, s.slice(verb, end), stated, Sets})
	return end
}

// capacity reads the start of "As a nurse, I work nights".
func (r *reader) capacity(s sentence) {
	if end := s.plainEnd(1); s.at(0) == "as" && s.in(1, "a", "an") && (s.is(end-1, occupation|identity) || s.at(end-1) == "fan") && s.at(end) == "," && s.at(end+1) == "i" && !s.in(end+2, "was", "would", "used", "had") && !s.looksLikeVerb(end+2) {
		r.add(Statement{r.speaker, "is_a", s.slice(2, end), implied, Sets})
	}
}

// relative reads "the lamp I bought" or "a class that I attended", where the
// "I" at word i follows the verb's object.
func (r *reader) relative(s sentence, i int) {
	g := s.verbGroup(i + 1)
	if g.negated || g.tense != present && g.tense != perfect || !s.is(g.main+1, punctuation|preposition|trailing|linker|auxiliary) && !s.startsTime(g.main+1) ||
		!s.in(g.main, "bought", "purchased", "got", "received", "attended", "ordered", "inherited", "adopted", "visited", "joined", "made", "painted", "wrote",
			"saw", "watched", "read", "took", "found", "built", "baked", "planted", "finished", "started", "downloaded", "won", "met", "sold") && (s.at(g.main) != "went" || s.at(g.main+1) != "to") ||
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
	if s.at(start-1) == "of" && s.in(start-2, "plot", "piece", "pair", "set", "batch", "bottle", "box", "copy") {
		start, attached = start-2, false
	}
	if start < end && s.in(start-1, "the", "a", "an", "my", "this", "that", "these", "those", "some") && !attached && s.meaningful(start, end) && !s.is(end-1, period) &&
		s.find(start, end, mental) < 0 && !strings.HasSuffix(s.at(end-1), "est") {
		r.add(Statement{r.speaker, strings.NewReplacer("purchased", "bought", "went", "went_to").Replace(s.at(g.main)), s.object(start, end, thing), implied, Sets})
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
