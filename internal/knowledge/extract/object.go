package extract

import "strings"

// A shape is what a rule accepts as its object.
type shape uint8

const (
	nothing     shape = iota // no object at all
	thing                    // any noun phrase that says something
	happening                // one that says enough to make an event of any verb
	venue                    // a name, or a place with its article
	indefinite               // one that introduces something: "a kayak", "two cats"
	taste                    // a kind of thing or an activity, not one under discussion
	interest                 // a taste that is no passing request
	value                    // a short answer to "what is your …?"
	code                     // an address, number or date, as written
	name                     // a proper name
	person                   // a personal name
	employer                 // a name, or a kind of workplace
	place                    // a name, or a kind of dwelling
	destination              // the name of a place
	job                      // an occupation
	field                    // a line of work
	tongue                   // a language
	vehicle                  // a car
	course                   // lessons, a medicine or a journey
	occasion                 // a journey or a celebration
	amount                   // "$40", "about 200 points"
	activity                 // "hiking"
	pursuit                  // an activity or something new
)

// objects reads the object or list of objects at word i and states each. It
// returns where they end, or -1 if the first is not of the wanted shape.
func (r *reader) objects(s sentence, i int, who subject, predicate string, want shape, effect Effect) int {
	if want == nothing {
		if !s.is(i, punctuation|linker|trailing) && !s.startsTime(i) || s.at(i) == "to" {
			return -1
		}
		r.add(Statement{who.name, predicate, "", stated, effect})
		return i
	}
	last := -1
	for i >= 0 {
		start := s.skipFiller(i)
		end := s.objectEnd(start, want, start > i || last >= 0)
		if end <= start {
			break
		}
		// In "street and portrait photography" the first item has no noun of its own.
		if next := s.nextItem(end); end == start+1 && next > 0 && s.at(end) == "and" && !s.is(start, capital|quoted) && !strings.HasSuffix(s.at(start), "s") && !s.isGerund(start) {
			if joint := s.plainEnd(next); joint > next+1 && !s.is(next, capital|determiner) {
				end = joint
			}
		}
		st := Statement{who.name, predicate, s.object(start, end, want), stated, effect}
		if st.Object == "" { // a stray quotation mark; denied, it would stand for every value
			break
		}
		last = r.refine(s, start, end, who, st, want)
		if effect == Sets {
			effect = Adds // the items of one list are no rivals
		}
		// After "flights on Kayak", another item may belong to the preposition.
		if want == value || want == code || want == job || want == destination || (want == place || want == happening) && s.at(end) == "," ||
			end > s.plainEnd(start) && s.plainEnd(start) > s.properEnd(start) && s.at(s.plainEnd(start)) != "of" && s.nextItem(end) >= 0 && !s.is(s.nextItem(end), determiner) {
			break
		}
		if i = s.nextItem(end); s.isGerund(i) && !s.isGerund(start) && !s.is(i+1, punctuation|linker|trailing) {
			break // another verb: "watching films and playing chess"
		}
	}
	return last
}

// skipFiller skips "a lot of", "some" and the like.
func (s sentence) skipFiller(i int) int {
	j := i
	if s.at(j) == "a" {
		j++
	}
	switch {
	case s.is(j, filler) && s.at(j+1) == "of":
		return j + 2
	case s.is(j, filler) && j > i && s.in(j, "few", "couple"):
		return j + 1
	case s.at(i) == "at" && s.at(i+1) == "least":
		return i + 2
	case s.at(j) == "total" && s.at(j+1) == "of":
		return j + 2
	case s.in(i, "around", "about", "over", "almost") && s.is(i+1, number) && !s.startsTime(i+1):
		return i + 1
	case s.in(i, "some", "both", "more", "myself") && s.at(i+1) != "of":
		return i + 1
	}
	return i
}

// object returns words [start, end) as the object of a statement.
func (s sentence) object(start, end int, want shape) string {
	if end-start > 1 && (s.in(start, "a", "an") || s.at(start) == "the" && (want == job || !s.is(start, capital) && s.is(start+1, capital|quoted)) ||
		s.in(start, "my", "our") || s.points(start)) {
		start++
	}
	if end == start+1 && s.is(start, quoted) {
		return strings.Trim(s.slice(start, end), "\"'`“”«»,.!")
	}
	return s.slice(start, end)
}

// objectEnd returns the end of an object of the wanted shape at word i, or i.
// counted says that a quantity or an earlier item stands in for its article.
func (s sentence) objectEnd(i int, want shape, counted bool) int {
	plain, proper := s.plainEnd(i), s.properEnd(i)
	if s.at(proper) == "'s" {
		proper = i
	}
	var end int
	var ok bool
	switch want {
	case name:
		end, ok = proper, proper >= plain
	case destination:
		end, ok = proper, proper >= plain && s.find(i, proper, technology|language|quoted|number) < 0
	case person:
		end = s.nameEnd(i)
		ok = end >= plain && s.find(i, end, technology|language|firm) < 0
	case employer, place:
		if proper > i && proper >= plain && (!s.is(i, technology) || s.is(proper-1, firm) || want == employer && s.at(i-1) == "at") {
			return proper
		}
		end, ok = plain, (s.meaningful(i, plain) || s.at(plain-1) == "area") && s.isSite(i, plain, want)
	case job:
		end, ok = plain, s.meaningful(i, plain) && (s.is(plain-1, occupation|identity) || s.in(i, "a", "an") && s.at(i-1) == "as")
	case field:
		end, ok = plain, s.meaningful(i, plain) && (plain == i+1 && !s.is(i, technology) && !s.in(i, "silence", "pairs", "groups", "teams", "shifts", "sprints", "batches") ||
			s.in(plain-1, "industry", "sector", "department"))
	case tongue:
		if s.in(i, "fluent", "basic") {
			i++
		}
		end, ok = i+1, s.is(i, language)
	case vehicle:
		end, ok = plain, s.in(i, "a", "an") && (s.find(i, plain, capital) >= 0 || s.in(plain-1, "car", "truck", "van", "minivan", "sedan", "hybrid"))
	case value:
		end = max(plain, proper)
		ok = end > i && end-i <= 6 && s.is(end, punctuation|linker|trailing|preposition) && !s.is(end-1, function) && !s.in(end, "of", "to") &&
			(!s.is(end-1, vague) || s.is(end-1, capital)) && !s.looksLikeVerb(i) && (!s.isGerund(i) || s.is(end, punctuation)) || s.startsTime(end) && s.meaningful(i, end)
	case code:
		return s.codeEnd(i)
	case amount:
		return s.amountEnd(i)
	default:
		return s.phraseOfShape(i, want, counted)
	}
	if !ok {
		return i
	}
	return end
}

// isSite tells "a bakery" and a name typed in lower case from "night", "my own pace" and "constant fear".
func (s sentence) isSite(i, end int, want shape) bool {
	if end == i+1 || end == i+2 && s.in(i, "new", "san", "los") || want == employer && s.is(end-1, firm) {
		return !s.isGerund(i) && !s.in(i, "scale", "speed", "money", "peanuts", "noon", "midnight", "dawn", "pain", "luxury", "poverty",
			"comfort", "chaos", "sweatpants", "pajamas", "meetings", "town", "silence", "isolation", "terror", "shame", "clients") && !s.is(i, technology)
	}
	if want == employer {
		return s.in(end-1, "startup", "firm", "agency", "school", "university", "college", "clinic", "restaurant", "cafe", "bakery", "shop",
			"store", "library", "museum", "factory", "nonprofit", "non-profit", "charity", "government", "hotel", "gym", "warehouse", "organization")
	}
	return s.in(end-1, "apartment", "flat", "house", "condo", "studio", "dorm", "city", "town", "village", "suburb", "suburbs",
		"countryside", "area", "neighborhood", "region", "cabin")
}

// amountEnd returns the end of a quantity with its unit, and with what it was for.
func (s sentence) amountEnd(i int) int {
	end := i
	if s.in(end, "about", "around", "over", "almost", "nearly", "only") {
		end++
	}
	money := s.at(end) == "$" || strings.HasPrefix(s.at(end), "$")
	if s.at(end) == "$" {
		end++
	}
	if !s.is(end, number) {
		return i
	}
	if end++; s.is(end, period) || !s.is(end, function|punctuation) && !s.startsTime(end) {
		end = max(end+1, s.plainEnd(end))
	} else if !money {
		return i
	}
	if tail := s.plainEnd(end + 1); s.in(end, "on", "for", "at", "with", "in") && s.meaningful(end+1, tail) {
		return tail
	}
	return end
}

// codeEnd returns the end of an address, number or date, which has a digit or an @ in it.
func (s sentence) codeEnd(i int) int {
	end := i
	for end < len(s.words) && end < i+8 && !s.is(end, linker|trailing|pronoun) && (!s.is(end, punctuation) || s.in(end, "+", "(", ")", "-") && s.is(end+1, number)) {
		end++
	}
	if end == i || !strings.ContainsAny(s.slice(i, end), "@0123456789") || s.find(i, end, auxiliary) >= 0 && !s.has(i, end, "may") || s.startsTime(i) || s.at(i) == "in" {
		return i
	}
	return end
}

// phraseOfShape is objectEnd for the shapes that are whole noun phrases.
func (s sentence) phraseOfShape(i int, want shape, counted bool) int {
	if want == taste && s.at(i) == "to" && !s.is(i+1, mental|function) {
		// "to swim", "to collect jerseys"
		if end := s.phraseOfShape(i+1, taste, counted); end > i+2 || end == i+2 && s.is(end, punctuation|linker) {
			return end
		}
		return i
	}
	end, whole := s.phraseEnd(i)
	if end == i {
		return i
	}
	head := s.plainEnd(i) - 1
	named := s.find(i, head+1, capital|quoted) >= 0
	introduced := counted || s.in(i, "a", "an", "another") || s.is(i, number) && !s.is(i+1, preposition) || s.in(i, "my", "our") && s.at(i+1) == "new" || s.at(i) == "new"
	// "The outline" is something under discussion; "the Alps" is not.
	ok := s.at(i) != "the" || named
	switch want {
	case thing:
		ok = ok || end > i+2
	case happening:
		ok = (named || introduced || end > i+2 || s.at(i) != "the" && (end > i+1 || strings.HasSuffix(s.at(i), "s"))) && !s.isVague(head) && !s.in(head, "hands", "switch", "set", "job", "waking") && !s.is(end, auxiliary) && !s.looksLikeVerb(end) &&
			(!s.is(end, pronoun|determiner) || s.startsTime(end) || s.in(end, "that", "which", "i", "where"))
	case venue:
		ok = named || s.is(i, determiner) || s.in(i, "church", "school", "college", "university", "therapy")
	case indefinite:
		ok = introduced && !s.in(end, "me", "us") && (!s.looksLikeVerb(end) || s.in(end, "booked", "scheduled", "planned")) && s.at(end) != "done" && (!s.isVague(head) || s.at(head) == "piece")
	case taste, interest:
		ok = (ok || s.in(head, "ocean", "sea", "beach", "mountains", "outdoors", "countryside", "guitar", "piano")) &&
			whole && !s.in(end, "when", "that", "if", "how", "where", "who") && (!s.is(end, pronoun|determiner) || s.startsTime(end) || s.at(end) == "i") &&
			!s.in(i, "a", "an") && !s.is(end, auxiliary) && !s.in(i, "being", "having", "getting", "seeing", "hearing", "know", "think", "keep", "be")
		if want == interest {
			ok = ok && !s.isGerund(i) && !s.is(i, determiner)
		}
	case course:
		ok = ok && s.in(head, "class", "classes", "lesson", "lessons", "course", "courses", "workshop", "workshops", "trip", "vacation", "tour",
			"medication", "supplements", "vitamins", "insulin")
	case occasion:
		ok = s.in(i, "a", "an") && s.in(head, "trip", "vacation", "holiday", "getaway", "party", "wedding", "dinner", "reunion", "hike", "event", "honeymoon",
			"picnic", "barbecue", "bbq", "baby", "surgery", "accident", "injury", "appointment", "interview", "get-together", "gathering", "meeting")
	case activity:
		ok = s.isGerund(i) && !s.in(i, "missing", "looking")
	case pursuit:
		ok = introduced || named || s.isGerund(i) && (whole && !s.is(i, mental) || head > i) && !s.is(end, pronoun) && !s.in(i, "thinking", "feeling", "getting", "looking", "noticing", "wondering", "having")
	}
	if !ok {
		return i
	}
	return end
}

// refine states st, whose object is words [start, end), as the words around it
// qualify it, with anything more that they say. It returns where they end.
func (r *reader) refine(s sentence, start, end int, who subject, st Statement, want shape) int {
	if st.Effect == Sets && (s.in(end, "too") || s.at(end) == "as" && s.at(end+1) == "well" || s.has(end, end+4, "weekends", "side", "part-time")) {
		st.Effect = Adds
	}
	switch {
	case want == destination && s.longAgo(end):
		st.Predicate = "moved_to"
	case want == destination && s.is(end-1, firm):
		st.Predicate, st.Confidence = "works_at", implied
	case want == destination:
		st.Confidence = implied
	case (want == place || want == employer) && s.is(start, determiner) && !s.is(end-1, capital) && st.Effect == Sets && !s.has(0, end+1, "now"):
		st.Effect = Adds // "a small flat" is no rival of "Oslo"
	case st.Predicate == "joined" && s.properEnd(start) > start && s.at(start) != "the" && !s.longAgo(end):
		if proper := s.properEnd(start); s.is(proper-1, firm) || s.at(proper) == "as" && s.is(s.plainEnd(proper+1)-1, occupation) || r.leftJob(who.name) {
			st.Predicate, st.Object, st.Confidence, end = "works_at", s.slice(start, proper), implied, proper
		}
	case st.Predicate == "prefers":
		for i := start + 1; i < end; i++ {
			if s.in(i, "over", "to") {
				st.Object = s.object(start, i, want)
				r.add(Statement{who.name, "prefers", s.object(i+1, end, want), implied, Denies})
				break
			}
		}
	case st.Predicate == "sold":
		r.add(Statement{who.name, "has", st.Object, implied, Denies})
	case st.Predicate == "works_at" && st.Effect == Denies && s.at(start-1) == "left":
		r.add(Statement{who.name, "lives_in", st.Object, implied, Denies})
	case (st.Predicate == "has" || st.Predicate == "adopted" || st.Predicate == "got") && s.in(s.plainEnd(start), "named", "called"):
		if role := s.plainEnd(start) - 1; s.is(role, kin|pet) && s.nameEnd(role+2) > role+2 {
			st.Predicate, st.Object = rolePredicate(s.at(role)), s.slice(role+2, s.nameEnd(role+2))
		}
	}
	r.add(st)
	// One clause often gives both the job and the employer.
	switch {
	case st.Predicate == "works_as" && s.in(end, "at", "for"):
		return max(end, r.objects(s, end+1, who, "works_at", employer, st.Effect))
	case st.Predicate == "works_at" && st.Effect.Holds() && s.at(end) == "as" && s.in(end+1, "a", "an"):
		return max(end, r.objects(s, end+1, who, "works_as", job, st.Effect))
	case st.Predicate == "works_at" && st.Effect == Denies && s.in(end, "for", "to") && s.in(start-1, "left", "quit"):
		if s.at(end+1) == "join" {
			return max(end, r.objects(s, end+2, who, "works_at", name, Sets))
		}
		if next := s.properEnd(end + 1); s.is(next-1, firm) {
			return max(end, r.objects(s, end+1, who, "works_at", name, Sets))
		}
	}
	return end
}

// longAgo reports whether the words from i on date an event to some earlier
// part of life, so that it says nothing about the present.
func (s sentence) longAgo(i int) bool {
	if s.at(i) == "back" {
		i++
	}
	return s.at(i) == "when" || s.at(i) == "as" && s.in(i+2, "child", "kid", "teenager", "baby") ||
		s.at(i) == "in" && s.is(i+1, number) || s.at(i) == "for" && s.startsTime(i+1)
}
