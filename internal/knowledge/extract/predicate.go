package extract

import "strings"

// A group is what the words between a subject and its main verb say.
type group struct {
	tense    tense
	negated  bool
	formerly bool // "used to"
	also     bool
	always   bool
	habitual bool // "usually"
	lately   bool // "have been"
	bare     bool // after "does" or "used to", the verb has no ending
	main     int  // the index of the main verb
}

// verbGroup reads the auxiliaries and adverbs from word i on.
func (s sentence) verbGroup(i int) group {
	var g group
	for ; ; i++ {
		switch w := s.at(i); {
		case w == "am" || w == "is" || w == "are" || w == "'s" || w == "been" && s.at(i+1) != "to" || w == "be" && g.formerly || w == "became":
			g.tense, g.lately = be, w == "been"
		case w == "was" || w == "were":
			g.tense = was
		case (w == "have" || w == "has") && s.startsParticiple(i+1):
			g.tense = perfect
		case (w == "do" || w == "does") && (s.in(i+1, "not", "have", "like", "love", "enjoy", "prefer") || s.is(i+1, adverb)):
			g.bare = true
		case w == "not" || w == "never":
			g.negated = true
		case w == "no" && s.at(i+1) == "longer":
			g.negated = true
			i++
		case w == "used" && s.at(i+1) == "to" && g.tense == present:
			g.formerly, g.bare = true, true
			i++
		case s.is(i, adverb):
			g.also = g.also || w == "also"
			g.always = g.always || w == "always"
			g.habitual = g.habitual || s.in(i, "usually", "typically", "normally", "regularly", "often")
		default:
			g.main = i
			return g
		}
	}
}

// startsParticiple tells "have just moved" from "have a dog".
func (s sentence) startsParticiple(i int) bool {
	for s.is(i, adverb) || s.in(i, "not", "never") {
		i++
	}
	return s.looksLikeVerb(i) || s.in(i, "been", "gotten", "gone", "taken", "read", "set", "done", "seen", "worn", "had", "put") ||
		s.in(i, "driven", "ridden", "written", "eaten", "given", "grown", "flown", "spoken", "chosen", "broken", "fallen", "known", "heard", "run", "come", "become", "shown", "begun", "forgotten", "slept", "told", "said")
}

// predicate reads one verb with its objects from word i. It returns where they
// end, or -1 if no rule fits.
func (r *reader) predicate(s sentence, i int, who subject) int {
	g := s.verbGroup(i)
	if g.negated && (g.always || g.formerly || s.in(g.main-1, "just", "simply")) || s.conditional(g.main) {
		return -1
	}
	if s.at(g.main) == "can" && s.at(g.main+1) == "not" && s.at(g.main+2) == "stand" {
		return r.objects(s, g.main+3, who, "dislikes", taste, Sets)
	}
	if s.in(g.main, "moved", "relocated", "switched") && s.at(g.main+1) == "from" && !g.negated {
		return r.change(s, g.main, who)
	}
	for _, v := range r.lexicon.verbs[s.lemma(g, who)] {
		if !s.fits(v, g) {
			continue
		}
		predicate, effect := g.meaning(v.predicate)
		if !who.mayState(predicate) {
			continue
		}
		if end := r.objects(s, g.main+len(v.words), who, predicate, v.shape, effect); end >= 0 {
			return end
		}
	}
	if g.tense == be && !who.plural {
		if end := r.complement(s, g, who); end >= 0 {
			return end
		}
	}
	if who.tacit {
		return -1
	}
	return r.event(s, g, who)
}

// conditional reports whether the clause whose verb is at i goes on to a
// condition or a make-believe: "I work at Cedar if they take me".
func (s sentence) conditional(i int) bool {
	for ; !s.is(i, punctuation) && !s.in(i, "and", "but", "so"); i++ {
		if s.is(i, unreal) && !s.is(i, capital) && !s.is(i-1, determiner) || s.at(i) == "dreams" {
			return true
		}
	}
	return false
}

// lemma returns the main verb as the rules spell it, or "" if it does not agree with the subject.
func (s sentence) lemma(g group, who subject) string {
	w := s.at(g.main)
	if !who.third || g.tense != present || g.bare || s.looksLikeVerb(g.main) {
		return w
	}
	switch w {
	case "has":
		return "have"
	case "studies":
		return "study"
	case "teaches":
		return "teach"
	}
	if base, ok := strings.CutSuffix(w, "s"); ok {
		return base
	}
	return ""
}

// fits reports whether the rule, whose first word is known to match, matches the rest.
func (s sentence) fits(v verb, g group) bool {
	for k, w := range v.words[1:] {
		if s.at(g.main+1+k) != w {
			return false
		}
	}
	switch v.tense {
	case past:
		return (g.tense == present || g.tense == perfect) && !g.negated && !g.bare
	case perfect:
		// "I have lived in Oslo" is history unless it says for how long.
		lasting := g.always || s.has(g.main+2, len(s.words), "for", "since") || s.in(g.main, "got", "been")
		return g.tense == perfect && !g.negated && lasting
	case was:
		return g.tense == was && !g.negated
	}
	return g.tense == v.tense
}

// meaning applies the group's negation and tense to a rule's predicate.
func (g group) meaning(predicate string) (string, Effect) {
	if denied, ok := strings.CutPrefix(predicate, "-"); ok {
		return denied, Denies
	}
	switch {
	case g.negated && predicate == "likes":
		return "dislikes", Sets
	case g.negated && predicate == "eats":
		return "does_not_eat", Sets
	case g.negated && predicate == "drinks":
		return "does_not_drink", Sets
	case g.negated:
		return predicate, Denies
	case g.formerly:
		return predicate, Formerly
	case g.also:
		return predicate, Adds
	}
	return predicate, Sets
}

// mayState reports whether the predicate is safe with this subject. A capital
// letter is weak evidence of a person, and "we" may be a team or all mankind.
func (who subject) mayState(predicate string) bool {
	switch {
	case who.tacit && !who.third:
		// "Started the server" and "Moved to Done" are lines of a log.
		return oneOf(predicate, "works_at", "lives_in", "returned_from", "joined", "bought", "adopted", "plays", "is_reading", "is_learning", "went_to", "went")
	case who.plural:
		return oneOf(predicate, "lives_in", "moved_into", "adopted", "bought", "visited", "went_to", "went", "went_on", "attended", "returned_from", "won", "took", "got", "hosted",
			"played", "stayed_at", "watched", "celebrated", "saw", "is_planning", "likes", "made", "tried")
	case who.third && who.name != User:
		return RelationOf(predicate).personal
	}
	return true
}

// change reads "moved from Oslo to Bergen" or "switched from Vim to Emacs".
func (r *reader) change(s sentence, verb int, who subject) int {
	to := verb + 3
	for to < verb+7 && s.at(to) != "to" {
		to++
	}
	if s.at(to) != "to" {
		return -1
	}
	if s.at(verb) != "switched" {
		return r.objects(s, to+1, who, "lives_in", destination, Sets)
	}
	r.objects(s, verb+2, who, "uses", name, Denies)
	return r.objects(s, to+1, who, "uses", name, Sets)
}

// complement reads what someone is: an age, a diet, an occupation or a kind of person.
func (r *reader) complement(s sentence, g group, who subject) int {
	i := g.main
	state := func(predicate, object string, end int) int {
		_, effect := g.meaning(predicate)
		r.add(Statement{who.name, predicate, object, stated, effect})
		return end
	}
	if s.is(i, number) && s.at(i+1) == "years" && s.at(i+2) == "old" {
		return state("age", s.at(i), i+3)
	}
	if n := s.at(i); len(n) == 2 && isDigit(n[0]) && isDigit(n[1]) && !who.third && (s.is(i+1, punctuation) || s.in(i+1, "and", "now")) {
		return state("age", n, i+1)
	}
	article := s.in(i, "a", "an")
	if article {
		i++
	}
	if s.is(i+1, punctuation|linker|trailing) || s.in(i+1, "for", "these", "with") {
		switch w := s.at(i); w {
		case "vegetarian", "vegan", "pescatarian":
			return state("diet", w, i+1)
		case "married", "single", "divorced", "engaged", "widowed":
			if s.at(i+1) != "with" || w == "married" {
				return state("marital_status", w, i+1)
			}
		case "retired", "pregnant", "diabetic", "left-handed", "colorblind", "unemployed", "self-employed":
			return state("is", w, i+1)
		}
	}
	if !article && s.at(i) != "the" {
		if g.tense == be && s.at(i) == "at" && s.is(i+1, capital) && s.is(s.plainEnd(i+1)-1, firm) && s.has(g.main-1, len(s.words), "now") {
			_, effect := g.meaning("works_at")
			return r.objects(s, i+1, who, "works_at", name, effect)
		}
		return -1
	}
	end := s.plainEnd(i)
	_, effect := g.meaning("")
	switch {
	case end == i || s.in(i, "bit", "little", "former", "aspiring", "future", "terrible", "bad"):
	case s.is(end-1, occupation):
		return r.objects(s, i, who, "works_as", job, effect)
	case s.is(end-1, identity) && article && !who.third:
		return r.objects(s, i, who, "is_a", thing, effect)
	case s.at(end-1) == "fan" && article && s.is(end-2, capital) && !g.negated:
		for !s.is(i, capital) {
			i++
		}
		return state("likes", s.slice(i, end-1), end)
	}
	return -1
}
