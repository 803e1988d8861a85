package extract

import "strings"

// A subject is whom a clause is about.
type subject struct {
	name   string
	third  bool // takes "works", not "work"
	plural bool // "we"
	tacit  bool // left out, so only the surest rules apply
}

// english reads one sentence, and reports whether what follows it can still be
// the speaker's own words. previous is where the last sentence's statements
// start in r.found.
func (r *reader) english(s sentence, previous int) bool {
	if s.takesBack() {
		r.found = r.found[:previous]
		r.sentenceStart = previous
		return true
	}
	end, own := r.ownWords(s)
	asserted := s.assertedEnd(end)
	if asserted > 0 {
		r.capacity(s)
		r.unspoken(s, r.sentences == 1)
	}
	for i := 0; i < end && !s.is(i, unreal|reporting); i++ {
		if !s.is(i, capital|personal) {
			continue
		}
		if s.in(i, "my", "our") {
			r.possession(s, i)
		}
		// A reason is taken for granted even in a question.
		if i < asserted && s.startsClause(i) || s.at(i) == "i" && s.in(i-1, "since", "because") {
			r.clause(s, i)
		} else if s.at(i) == "i" {
			r.relative(s, i)
		}
	}
	return own
}

// takesBack reports whether the sentence withdraws itself and the one before.
func (s sentence) takesBack() bool {
	for i := range s.words {
		if s.is(i, signal) && s.in(i, "kidding", "joking", "jk") && !s.in(i-1, "no", "not", "you") {
			return true
		}
	}
	return s.at(0) == "not" && s.is(1, punctuation) || s.at(0) == "i" && s.at(1) == "wish" && s.is(2, punctuation)
}

// ownWords returns how many of the sentence's words come before any pasted or
// imagined text, and whether the following sentences are free of it.
func (r *reader) ownWords(s sentence) (end int, own bool) {
	first := 0
	for first < len(s.words) && (s.is(first, opener|punctuation) || s.in(first, "please", "can", "could", "you", "help", "me", "let", "'s", "to")) {
		first++
	}
	switch {
	case s.at(0) == "dear",
		s.in(first, "pretend", "imagine", "suppose", "assume", "roleplay", "role-play", "act", "translate", "proofread", "rewrite", "paraphrase"),
		s.is(first, task) && s.find(first+1, len(s.words), document) >= 0,
		s.in(first, "here", "below", "this") && s.in(first+1, "is", "'s", "are") && s.find(first, first+6, document) >= 0,
		s.at(0) == "let" && s.at(2) == "say":
		return 0, false
	}
	for i := range s.words {
		if !s.is(i, punctuation|signal) {
			continue
		}
		switch s.at(i) {
		case ":":
			if s.find(0, i, reporting|document|task|unreal) >= 0 || s.has(0, i, "sent", "pasted", "forwarded", "copied") || r.labelsAnother(s, i) {
				return i, false
			}
			// A line that ends in a colon introduces something, which is seldom about the speaker.
			if i == len(s.words)-1 && !s.has(0, i, "me", "myself", "remember", "note", "notes", "update", "news") {
				return i, false
			}
		case "novel", "story", "screenplay", "scenario", "character", "fanfic":
			if s.at(i-2) == "in" && s.in(i-1, "my", "this", "the", "our") && s.is(i-3, punctuation|opener) || s.at(i-1) == "my" && s.at(i) == "character" {
				return max(i-2, 0), false
			}
		case "pretend", "roleplay", "role-play":
			return i, false
		case "act":
			if s.at(i+1) == "as" {
				return i, false
			}
		}
	}
	return len(s.words), true
}

// labelsAnother reports whether the colon at i follows a label such as those of
// a transcript ("Ana:") or a mail header ("From:").
func (r *reader) labelsAnother(s sentence, colon int) bool {
	if colon == 0 || colon > 3 || !s.is(colon-1, capital|punctuation) && !IsAssistant(s.at(0)) {
		return false
	}
	label := s.slice(0, colon)
	return !strings.EqualFold(Subject(label), r.speaker) && !s.in(colon-1, "note", "update", "fyi", "btw", "ps", "p.s.",
		"news", "correction", "reminder", "remember", "fact", "important", "also", "actually", "context", "background")
}

// assertedEnd returns how many of the first end words are asserted. In "I'm
// vegan, what can I cook?" the part before the question is.
func (s sentence) assertedEnd(end int) int {
	if !s.has(len(s.words)-2, len(s.words), "?") {
		return end
	}
	for i := 1; i < end; i++ {
		if !s.is(i-1, punctuation) && !s.in(i-1, "so", "but", "and") {
			continue
		}
		asks := s.in(i, "what", "which", "how", "where", "any") || s.at(i) == "i" && s.has(i+1, i+4, "wondering") ||
			s.is(i, auxiliary) && s.in(i+1, "you", "i", "there", "it") && !s.is(i+2, punctuation)
		if asks && !s.is(0, auxiliary) {
			return i
		}
	}
	return 0
}

// startsClause reports whether a main clause can start at word i. It cannot in
// "do I work", "when I work" or "the place I work".
func (s sentence) startsClause(i int) bool {
	switch s.at(i - 1) {
	case "that":
		return s.in(i-2, "remember", "note", "now", "mention", "given", "forget", "realized", "glad", "happy", "proud", "share")
	case "glad", "remember", "realized", "lucky":
		return s.at(i) == "i"
	case "think":
		return s.at(i) == "i" && s.at(i-2) == "i" && s.looksLikeVerb(i+1)
	case "where":
		return s.at(i) == "i" && s.at(i-2) == ","
	case "when", "after":
		return s.in(i, "i", "we") && (s.looksLikeVerb(i+1) || s.at(i+1) == "was") && !s.has(0, i, "would")
	case "and":
		if s.is(i+1, auxiliary) && !s.is(i, personal) && s.in(i+1, "are", "were", "have") {
			return false // the second half of "Ana and Bo are"
		}
	case "why":
		return s.at(i-3) == "that"
	case "as":
		return !s.in(i-2, "long", "soon", "much", "such")
	case "way":
		return s.at(i-3) == "by"
	case "time", "times", "moment", "while", "day":
		return false
	}
	return s.is(i-1, punctuation|opener) || s.is(i-1, period) && s.at(i) == "i"
}

// clause reads the clause that starts at word i.
func (r *reader) clause(s sentence, i int) {
	if s.in(i, "my", "our") && r.attribute(s, i+1, r.speaker) {
		return
	}
	who, next := r.subject(s, i)
	switch {
	case next == i:
	case s.at(next) == "'s" && who.third && r.attribute(s, next+1, who.name):
	case who.third && r.kinship(s, next, who.name):
	default:
		r.predicates(s, next, who)
	}
}

// subject reads the subject at word i. It returns next == i if there is none.
func (r *reader) subject(s sentence, i int) (who subject, next int) {
	switch s.at(i) {
	case "i":
		// After "Ana and I" the verb is plural, but still true of the speaker.
		return subject{name: r.speaker}, i + 1
	case "we":
		return subject{name: r.speaker, plural: true}, i + 1
	case "user":
		return subject{name: User, third: true}, i + 1
	case "the":
		if s.at(i+1) == "user" {
			return subject{name: User, third: true}, i + 2
		}
	case "my", "our":
		role := s.role(i + 1)
		if role < 0 {
			break
		}
		if name, end := s.apposedName(role + 1); name != "" {
			if s.at(end) == "," {
				end++
			}
			return subject{name: name, third: true}, end
		}
		return subject{name: r.speaker + "'s " + s.slice(i+1, role+1), third: true}, role + 1
	}
	if end := s.nameEnd(i); end > i && !s.is(end-1, technology|language|firm) && !strings.HasSuffix(s.at(end-1), "ing") {
		return subject{name: s.slice(i, end), third: true}, end
	}
	return subject{}, i
}

// nameEnd returns the end of the personal name that starts at word i, or i.
func (s sentence) nameEnd(i int) int {
	end := i
	for s.is(end, capital) && !s.is(end, function|period|vague|kin|pet|number) {
		end++
	}
	if end-i > 3 {
		return i
	}
	return end
}

// predicates reads what is said of who from word i on, through any verbs that
// share the subject: "I work at Cedar and live in Oslo".
func (r *reader) predicates(s sentence, i int, who subject) {
	for {
		end := r.predicate(s, i, who)
		if end < 0 {
			return
		}
		for end < len(s.words) && !s.is(end, punctuation|linker|auxiliary) && !s.in(end, "i", "we", "he", "she", "they", "to") {
			end++
		}
		i = end
		for s.in(i, ",", "and", "but", "then") {
			i++
		}
		if i == end || s.at(i) == "like" && s.at(i-1) == "," { // "…, like jazz" gives an example
			return
		}
	}
}
