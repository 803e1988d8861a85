package extract

import (
	"slices"
	"strings"
	"unicode"
)

// A Question is a search query, read for what it wants to know about someone.
type Question struct {
	// Past reports that it asks how things were, not how they are.
	Past bool

	lower   string
	content []string // its English words, without those that only hold a question together
	han     string   // its Chinese, likewise
	first   bool     // it speaks of the one who asks
}

// Ask reads a query.
func Ask(query string) Question {
	q := Question{lower: strings.ToLower(query[:min(len(query), maxSentence)])}
	words := strings.FieldsFunc(without(q.lower, []string{"'s", "’s"}), func(r rune) bool {
		return unicode.Is(unicode.Han, r) || !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	var present bool
	for i, w := range words {
		switch {
		case oneOf(w, "i", "my", "me", "user", "we", "our"):
			q.first = true
		case oneOf(w, "say", "said", "mention", "move"):
			present, q.content = true, append(q.content, w) // "did I say" asks about the present
		case oneOf(w, "now", "current", "currently", "still", "nowadays", "today", "anymore"):
			present = true
		case w == "old" && i > 0 && words[i-1] == "how":
			q.content = append(q.content, w)
		case oneOf(w, "did", "was", "were", "before", "previous", "previously", "former", "formerly", "earlier", "past", "history", "old", "ago", "used", "last"):
			q.Past = true
		case len(w) == 4 && (strings.HasPrefix(w, "19") || strings.HasPrefix(w, "20")):
			q.Past = true
		case i > 0 && words[i-1] == "in" && lexicon().words[w]&period != 0:
			q.Past = true
		case w == "like" || lexicon().words[w]&function == 0 && !oneOf(w, "days", "tell", "know"):
			q.content = append(q.content, w)
		}
	}
	q.han = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Han, r) {
			return r
		}
		return -1
	}, q.lower)
	if q.han != "" {
		q.first = q.first || containsAny(q.han, "我", "用户")
		q.Past = q.Past || containsAny(q.han, hanPast...)
		present = present || containsAny(q.han, "现在", "目前")
		q.han = without(without(q.han, hanPast), hanAsking)
	}
	q.Past = q.Past && !present
	return q
}

var (
	hanPast   = []string{"以前", "之前", "过去", "曾经", "原来", "从前", "去年", "当时", "上一"}
	hanAsking = []string{"用户", "现在", "目前", "哪里", "哪儿", "哪个", "哪家", "什么", "多少", "地方", "请问", "我", "的", "是", "在", "哪", "谁", "吗", "呢", "了", "做", "几"}
)

func without(s string, parts []string) string {
	for _, part := range parts {
		s = strings.ReplaceAll(s, part, "")
	}
	return s
}

// Touches reports whether the question has anything to do with a statement:
// it names the relation or a word of the object.
func (q Question) Touches(predicate, object string) bool {
	relation := RelationOf(predicate)
	words := slices.Concat(relation.cues, strings.Split(relation.Name, "_"), strings.Fields(strings.ToLower(object)))
	if relation.Preference {
		words = append(words, "like", "love", "enjoy", "prefer", "hate", "喜欢")
	}
	return slices.ContainsFunc(words, func(w string) bool {
		if w != "" && w[0] >= 0xe0 {
			return strings.Contains(q.lower, w) || strings.Contains(q.lower, Key(w))
		}
		return slices.ContainsFunc(q.content, func(c string) bool { return Key(c) == Key(w) })
	})
}

// A Want is a one-valued relation of one subject, or their taste for one object.
type Want struct{ Subject, Predicate, Object string }

// Wants returns what the question asks for, if it asks for nothing else:
// "where do I work?" and "Ana's employer" do, "how do I work with maps?" does not.
func (q Question) Wants() []Want {
	if len(q.content) > 5 || len(q.han) > 40 || strings.HasPrefix(q.lower, "how do") || strings.HasPrefix(q.lower, "why") {
		return nil
	}
	wants := q.tastes()
	where := containsAny(q.lower, "where", "哪", "who", "company")
	for _, rule := range relationRules {
		name, _, _ := strings.Cut(rule.names, " ")
		cues := relations()[name].cues
		rest := slices.DeleteFunc(slices.Clone(q.content), func(w string) bool { return slices.Contains(cues, w) })
		han := q.han
		if han != "" {
			han = without(han, cues)
		}
		if len(rest) == len(q.content) && han == q.han || name == "works_as" && where {
			continue
		}
		// What is left can only be the subject. If it is not, no fact has it.
		switch subject := strings.Join(rest, " ") + han; {
		case subject == "":
			wants = append(wants, Want{User, name, ""})
		case !q.first:
			wants = append(wants, Want{subject, name, ""})
		}
	}
	if !where {
		// Asked for a job, the occupation is a better answer than the employer.
		if i := slices.IndexFunc(wants, func(w Want) bool { return w.Predicate == "works_as" }); i > 0 {
			wants[0], wants[i] = wants[i], wants[0]
		}
	}
	return wants
}

// tastes reads "do I like tea?", "does Ana like tea?" and "what is my favourite tea?".
func (q Question) tastes() []Want {
	before, after, found := strings.Cut(q.han, "喜欢")
	verb := "like"
	if i := slices.IndexFunc(q.content, func(w string) bool { return oneOf(w, "like", "love", "enjoy", "hate", "favorite", "favourite") }); i >= 0 {
		before, verb, after, found = strings.Join(q.content[:i], " "), q.content[i], strings.Join(q.content[i+1:], " "), true
	}
	if before, superlative := strings.CutSuffix(before, "最"); found && after != "" {
		if superlative || strings.HasPrefix(verb, "fav") {
			return []Want{{Subject(before), "favorite_" + englishKind(after), ""}}
		}
		return []Want{{Subject(strings.TrimSuffix(before, "还")), "likes", after}}
	}
	return nil
}
