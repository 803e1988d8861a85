package extract

import "strings"

// maxPhrase is the most words in an object.
const maxPhrase = 10

// looksLikeVerb reports whether word i is probably a verb in the past tense.
func (s sentence) looksLikeVerb(i int) bool {
	if s.is(i, capital) {
		return false
	}
	w := s.at(i)
	return len(w) > 4 && strings.HasSuffix(w, "ed") && !strings.HasSuffix(w, "eed") && (!strings.Contains(w, "-") || strings.HasPrefix(w, "pre-") || strings.HasPrefix(w, "re-") || w == "binge-watched") ||
		s.in(i, "got", "went", "bought", "took", "made", "found", "left", "quit", "came", "saw", "met", "won", "ran", "sold", "built",
			"wrote", "grew", "began", "broke", "lost", "felt", "gave", "spent", "kept", "became", "flew", "used",
			"drove", "rode", "wore", "swam", "sang", "taught", "caught", "threw", "drew", "paid", "freed", "sent", "hung", "brought", "shot")
}

func (s sentence) isGerund(i int) bool {
	w := s.at(i)
	return len(w) > 4 && strings.HasSuffix(w, "ing") && !s.is(i, pronoun|period|vague) && w != "during"
}

// startsTime reports whether an expression of time or frequency starts at word
// i: "last week", "two years ago", "on Friday", "a lot".
func (s sentence) startsTime(i int) bool {
	switch {
	case s.in(i, "last", "next", "this", "these", "every", "each", "all"):
		return s.is(i+1, period) || s.is(i+2, period) || s.is(i+1, capital) && s.at(i) != "all"
	case s.at(i) == "right":
		return s.in(i+1, "now", "away")
	case s.at(i) == "a" && s.in(i+1, "lot", "bit", "ton", "little", "while"):
		return s.at(i+2) != "of" && (s.at(i+1) != "little" || s.is(i+2, punctuation|function))
	case s.is(i, number) || s.in(i, "a", "an", "few", "several", "many"):
		for s.is(i, number|filler) || s.in(i, "a", "an", "several", "many", "of") {
			i++
		}
		return s.is(i, period) && s.is(i+1, punctuation|function)
	}
	return false
}

// plainEnd returns the end of the noun phrase at word i, short of any
// preposition or conjunction.
func (s sentence) plainEnd(i int) int {
	start := i
	for ; !s.is(i, punctuation); i++ {
		if i > start && s.is(i, capital) && s.at(i) != "i" && !s.is(i, period) {
			continue // "Plan To Eat", "The Who"
		}
		modifier := i == start || s.is(i-1, determiner|adverb) || s.isGerund(i-1) && i == start+1
		switch {
		case s.is(i, determiner) && modifier:
		case s.in(i, "online", "daily", "weekly") && !s.is(i+1, punctuation|function) && !s.startsTime(i+1) && (modifier || s.isGerund(i-1)):
		case s.at(i) == "am" && s.is(i-1, number):
		case i == start && s.points(i):
		case s.is(i, adverb|trailing) && i > start && s.is(i-1, determiner):
		case s.is(i, capital) && i == start && !s.is(i, pronoun):
		case s.is(i, determiner|pronoun|auxiliary|linker|preposition|trailing), s.startsTime(i):
			return i
		case !modifier && strings.HasSuffix(s.at(i), "ly") && s.is(i+1, punctuation|function) && !s.in(i, "family", "jelly", "rally", "supply", "belly", "butterfly", "lily", "assembly", "fly"):
			return i
		case !modifier && s.looksLikeVerb(i) && s.is(i+1, punctuation|function|capital|quoted):
			return i
		case !modifier && s.isGerund(i) && s.is(i+1, determiner|pronoun) && !s.startsTime(i+1):
			return i
		}
	}
	return i
}

// points reports whether word i is a demonstrative with enough after it to say
// what it points at: "this cozy cabin", "that painting of a sunset".
func (s sentence) points(i int) bool {
	return s.in(i, "this", "that", "these", "those") && !s.startsTime(i) && !s.is(i+1, punctuation|function|vague) &&
		(!s.is(i+2, punctuation|function) && !s.looksLikeVerb(i+2) || s.at(i+2) == "of") && !s.in(i-1, "love", "like", "enjoy", "prefer", "hate", "loving")
}

// isVague reports whether word i says nothing as the head of an object. A noun
// before it can make up for that: "potting mix", "sculpting techniques".
func (s sentence) isVague(i int) bool {
	qualified := s.in(i, "mix", "techniques", "technique", "plan", "challenge", "piece", "pieces", "list", "change", "habit", "photo", "research", "method", "work", "items") &&
		!s.is(i-1, vague|function|punctuation|number)
	return s.is(i, vague) && !qualified
}

// meaningful reports whether words [i, end) name something by themselves.
func (s sentence) meaningful(i, end int) bool {
	if end <= i || end-i > maxPhrase {
		return false
	}
	if s.is(end-1, quoted) {
		return len(s.at(end-1)) < 80
	}
	if s.is(end-1, capital) && !s.is(end-1, period|pronoun) {
		return true
	}
	if s.is(end-1, number) {
		return s.find(i, end, capital) >= 0
	}
	return !s.isVague(end-1) && !s.is(end-1, function|period) && !strings.HasSuffix(s.at(end-1), "'") && s.at(end-1) != "'s" && !s.looksLikeVerb(end-1) &&
		!s.has(i, end, "same", "other", "similar", "specific", "particular")
}

// properEnd returns the end of the proper name at word i, or i.
func (s sentence) properEnd(i int) int {
	end := i
	if s.at(end) == "the" {
		end++
	}
	if s.is(end, quoted) && len(s.at(end)) < 80 {
		return end + 1
	}
	if !s.is(end, capital) || s.at(end) == "i" || s.is(end, period) && !s.is(end+1, capital) {
		return i
	}
	for {
		switch {
		case s.is(end, capital) && s.at(end) != "i":
			end++
		case s.is(end, number) && isDigit(s.at(end)[0]) && !s.startsTime(end):
			end++
		case s.in(end, "of", "&", "de", "'s") && s.is(end+1, capital):
			end += 2
		default:
			return end
		}
	}
}

// phraseEnd returns the end of the noun phrase at word i with those of its
// prepositional tails that stand by themselves, or i if it says nothing. whole
// reports that no tail was left off.
func (s sentence) phraseEnd(i int) (end int, whole bool) {
	end = s.plainEnd(i)
	// "a black and white print": the phrase cannot end at its first adjective.
	if end == i+2 && s.in(i, "a", "an") && s.at(end) == "and" && !s.is(end+1, function) && !s.looksLikeVerb(end+1) && s.plainEnd(end+1) > end+2 {
		end = s.plainEnd(end + 1)
	}
	good := i
	if s.meaningful(i, end) {
		good = end
	}
	for end > i && (s.is(end, preposition) || s.in(end, "called", "named")) {
		next := s.plainEnd(end + 1)
		if s.is(next-1, period) || s.startsTime(end+1) || s.is(end+1, period|number) && s.at(end) != "of" {
			return good, true
		}
		infinitive := s.at(end) == "to" && !s.is(end+1, capital|determiner)
		if infinitive || !s.meaningful(end+1, next) || next-i > maxPhrase || s.isGerund(end+1) && s.at(end) != "of" && next == end+2 && !s.is(next, punctuation|linker) {
			if s.at(end) == "of" && s.find(end+1, next+1, pronoun) >= 0 || s.at(end) == "of" && good == end {
				return i, false
			}
			return good, false
		}
		if good == i && s.at(end) != "of" && !s.is(end+1, capital|quoted) && !s.in(end-1, "research", "feedback", "deal", "experience", "progress") {
			return i, false
		}
		good, end = next, next
	}
	return good, good == end
}

// nextItem returns where the next item of a list starts, given that one ends at
// word i, or -1. A comma continues a list only if an "and" closes it.
func (s sentence) nextItem(i int) int {
	next := i
	if s.at(next) == "," {
		next++
	}
	closing := s.at(next) == "and"
	if closing {
		next++
	}
	end := s.plainEnd(next)
	if next == i || end == next || end-next > 4 || s.looksLikeVerb(next) || s.is(next, adverb|opener) || s.is(end, auxiliary) ||
		s.looksLikeVerb(end) || s.in(next, "my", "our", "the") && !s.is(next+1, capital) || s.startsVerb(next) {
		return -1
	}
	if closing && (s.is(end, punctuation|trailing|linker) || s.startsTime(end) || s.in(next, "a", "an") && s.in(end, "from", "at", "for") || s.is(end-1, capital) && !s.is(end, determiner|pronoun)) ||
		!closing && s.nextItem(end) >= 0 {
		return next
	}
	return -1
}

// startsVerb reports whether word i is a verb that people often put after "and".
func (s sentence) startsVerb(i int) bool {
	w := strings.TrimSuffix(s.at(i), "s")
	return !s.is(i, capital) && (oneOf(w, "want", "need", "think", "feel", "find", "try", "hope", "make", "get", "go", "see", "know", "keep", "look", "plan", "wonder") ||
		len(lexicon().verbs[w]) > 0 && !s.isGerund(i))
}
