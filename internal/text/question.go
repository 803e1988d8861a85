package text

import "strings"

// A Question is what the small words of a query say, which its terms leave out.
type Question struct {
	Wants Details
	Me    bool // it says "I" or "my"
	You   bool // it says "you" or "your"
}

// ReadQuestion reads an English or Chinese query.
func ReadQuestion(s string) (q Question) {
	s = lowerASCII(s)
	previous := ""
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return !classOf(r).inWord() }) {
		switch word {
		case "i", "me", "my", "mine":
			q.Me = true
		case "you", "your":
			q.You = true
		}
		q.Wants |= wanted(previous, word)
		previous = word
	}
	has := func(phrase string) bool { return strings.Contains(s, phrase) }
	q.Me, q.You = q.Me || has("我"), q.You || has("你") || has("您")
	if has("什么时候") || has("什麼時候") || has("哪天") || has("多久") {
		q.Wants |= Time
	}
	if has("多少") {
		q.Wants |= Number
	}
	return q
}

// wanted returns what a word asks for, given the one before it.
func wanted(previous, word string) Details {
	switch {
	case previous == "when" && opensQuestion(word), // not "when I was young"
		word == "long" && previous == "how",
		(word == "date" || unitOf(word) != 0) && (previous == "what" || previous == "which" || previous == "many"):
		return Time
	case previous == "how" && (word == "many" || word == "much" || word == "old"):
		return Number
	case word == "who" || word == "where" || word == "which" || word == "name" || word == "names":
		return Name
	}
	return 0
}

func opensQuestion(word string) bool {
	switch word {
	case "did", "do", "does", "is", "are", "am", "was", "were", "will", "has", "have", "s":
		return true
	}
	return false
}

// IsFraming reports whether a term is one that people use to ask about a
// memory, and that the memory itself need not have: "what did we say about".
func IsFraming(term string) bool {
	switch term {
	case "say", "tell", "talk", "discuss", "mention", "happen", "rememb", "recal", "remind", "know",
		"kind", "type", "sort", "thing", "anyth", "someth", "everyth", "mani", "much", "often", "user":
		return true
	}
	return false
}
