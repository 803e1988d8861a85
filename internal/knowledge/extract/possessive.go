package extract

import "strings"

// role returns the index of the word for a relative or pet in the phrase that
// starts at i ("older sister"), or -1.
func (s sentence) role(i int) int {
	if s.in(i, "older", "younger", "little", "big", "best", "good", "close", "new", "twin", "eldest", "oldest", "youngest", "baby", "current") {
		i++
	}
	if !s.is(i, kin|pet) {
		return -1
	}
	return i
}

// apposedName reads the name in "my sister Ana" or "my dog, Rex,".
func (s sentence) apposedName(i int) (name string, end int) {
	comma := s.at(i) == ","
	if comma || s.in(i, "named", "called") {
		i++
	}
	end = s.nameEnd(i)
	if end == i || comma && (!s.is(end, punctuation) || s.at(end) == "," && (s.is(end+1, capital) && s.at(end+1) != "i" || s.at(end+1) == "and")) {
		return "", i
	}
	return s.slice(i, end), end
}

// rolePredicate names the relation to someone who is one's role.
func rolePredicate(role string) string {
	switch role {
	case "wife", "husband", "spouse":
		return "married_to"
	case "boss", "manager", "supervisor":
		return "reports_to"
	case "colleague", "coworker", "co-worker", "teammate":
		return "works_with"
	case "mom", "mum":
		role = "mother"
	case "dad":
		role = "father"
	case "grandma":
		role = "grandmother"
	case "grandpa":
		role = "grandfather"
	case "puppy", "pup":
		role = "dog"
	case "kitten":
		role = "cat"
	}
	return "has_" + role
}

// possession reads what the "my" at word i takes for granted, which holds even
// inside a question: "my sister Ana", "my new bike", "my Honda Civic".
func (r *reader) possession(s sentence, i int) {
	if s.has(max(i-3, 0), i, "not", "never") || s.in(i-1, "be", "was", "become") || s.at(i-2) == "you" && s.at(i-1) == "are" {
		return
	}
	if role := s.role(i + 1); role >= 0 {
		if name, _ := s.apposedName(role + 1); name != "" {
			r.add(Statement{r.speaker, rolePredicate(s.at(role)), name, implied, Sets})
		} else if s.at(role+2) != "name" && !s.in(role+1, "is", "was", "plant", "food", "sitter", "walker") && (s.is(role, pet) || s.in(role, "wife", "husband", "partner", "girlfriend", "boyfriend", "son", "daughter", "sister", "brother", "niece", "nephew", "roommate")) {
			r.add(Statement{r.speaker, "has", s.at(role), implied, Sets})
		}
		return
	}
	if s.at(i) != "my" || s.is(i, capital) && i > 0 || s.has(0, i, "sold", "lost", "returned", "donated", "rid", "gave", "will", "choose", "buy", "find") {
		return
	}
	start := i + 1
	end := start
	for !s.is(end, punctuation|quoted|function) && s.at(end) != "'s" && !s.startsTime(end) && !s.looksLikeVerb(end) {
		end++
	}
	branded := s.is(start, capital) && s.is(start+1, capital|number) && !s.is(start, period|technology)
	concrete := (s.is(end-1, belonging) || lexicon().words[strings.TrimSuffix(s.at(end-1), "s")]&(belonging|pet) != 0) && !s.in(start, "old", "first", "next", "future", "own", "dream", "previous", "last", "potential", "ideal") && !s.in(end, "up", "down")
	if end > start && end-start <= 5 && (concrete || (s.at(start) == "new" || branded) && !s.is(end-1, vague|period) && !s.in(end, "and", "'s", "can")) && s.at(end) != "of" && !s.is(end, quoted) {
		r.add(Statement{r.speaker, "has", s.slice(start, end), implied, Sets})
	}
}

// attribute reads "name is Ana" or "favourite colour is green" from word i,
// after a possessive that stands for owner. It reports whether it found one.
func (r *reader) attribute(s sentence, i int, owner string) bool {
	if s.in(i, "new", "current", "all-time", "absolute", "full") {
		i++
	}
	verb := i
	for verb < i+5 && !s.is(verb, punctuation|auxiliary|linker|adverb) && !s.in(verb, "changed", "these") {
		verb++
	}
	predicate, want := s.attributeName(i, verb)
	if predicate == "" {
		return false
	}
	for s.is(verb, adverb) {
		verb++
	}
	effect := Sets
	switch {
	case s.in(verb, "is", "are"):
	case s.at(verb) == "changed" && s.at(verb+1) == "to":
		verb++
	case s.at(verb) == "has" && s.at(verb+1) == "changed" && s.at(verb+2) == "to":
		verb += 2
	default:
		return false
	}
	for verb++; s.is(verb, adverb) || s.in(verb, "named", "called", "not", "no", "longer"); verb++ {
		if s.in(verb, "not", "no") {
			effect = Denies
		}
	}
	before := len(r.found)
	r.objects(s, verb, subject{name: owner}, predicate, want, effect)
	return len(r.found) > before
}

// attributeName returns the predicate for the noun in words [i, end), and the shape of its value.
func (s sentence) attributeName(i, end int) (string, shape) {
	if end == i {
		return "", 0
	}
	if s.in(i, "favorite", "favourite", "fave", "fav", "preferred") {
		if end == i+1 || s.is(end-1, vague) && !s.in(end-1, "place", "number") || s.find(i, end, preposition|pronoun) >= 0 {
			return "", 0
		}
		kind := "favorite_"
		if s.at(i) == "preferred" {
			kind = "preferred_"
		}
		return kind + Spelling(s.slice(i+1, end)), value
	}
	if role := s.role(i); role >= 0 && (end == role+1 || end == role+3 && s.at(role+1) == "'s" && s.at(role+2) == "name") {
		return rolePredicate(s.at(role)), person
	}
	switch noun := strings.ToLower(s.slice(i, end)); noun {
	case "name":
		return "name", person
	case "employer":
		return "works_at", name
	case "hometown", "home town":
		return "is_from", name
	case "job", "job title", "title", "role", "profession", "occupation":
		return "works_as", job
	case "email", "email address", "e-mail":
		return "email", code
	case "phone number", "number", "mobile number", "phone":
		return "phone", code
	case "address", "home address":
		return "address", code
	case "birthday":
		return "birthday", code
	case "timezone", "time zone":
		return "timezone", name
	case "editor", "major", "blood type", "shoe size":
		return strings.ReplaceAll(noun, " ", "_"), value
	case "hobby", "hobbies":
		return "likes", taste
	}
	return "", 0
}

// kinship reads "is my sister", "is Bo's manager" or "and Bo are friends" from
// word i, which follows name. It reports whether it found one.
func (r *reader) kinship(s sentence, i int, name string) bool {
	if s.at(i) == "and" {
		other, end := r.subject(s, i+1)
		predicate := mutualPredicate(s.at(end), s.at(end+1))
		if predicate == "" || end == i+1 {
			return false
		}
		r.add(Statement{name, predicate, other.name, stated, Sets})
		return true
	}
	if s.at(i) != "is" {
		return false
	}
	for i++; s.is(i, adverb); {
		i++
	}
	owner := r.speaker
	if end := s.nameEnd(i); end > i && s.at(end) == "'s" {
		owner, i = s.slice(i, end), end
	} else if !s.in(i, "my", "our") {
		return false
	}
	role := s.role(i + 1)
	if role < 0 || !s.is(role+1, punctuation|linker|preposition|trailing) {
		return false
	}
	r.add(Statement{owner, rolePredicate(s.at(role)), name, stated, Sets})
	return true
}

func mutualPredicate(verb, complement string) string {
	switch verb + " " + complement {
	case "are married", "got married":
		return "married_to"
	case "are friends":
		return "has_friend"
	case "are colleagues", "are coworkers", "work together":
		return "works_with"
	case "are siblings", "are sisters", "are brothers":
		return "has_sibling"
	}
	return ""
}
