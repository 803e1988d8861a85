package extract

import (
	"slices"
	"strings"
)

// A tense is the kind of verb group that a rule fits.
type tense uint8

const (
	present tense = iota // "I work"
	past                 // "I bought", "I have bought"
	be                   // "I am working", "I have been working"
	perfect              // "I have worked", only
	was                  // "I was born"
)

// A verb is a rule: these words, then an object of this shape, state this predicate.
type verb struct {
	tense     tense
	words     []string
	predicate string
	shape     shape
}

// verbRules lists the rules. Commas separate phrases, and a bar the choices for
// one word. A predicate that starts with "-" is denied by the phrase, and an
// empty one stands for the phrase itself.
var verbRules = []struct {
	tense     tense
	phrases   string
	predicate string
	shape     shape
}{
	{present, "work at|for, work remotely|full-time|part-time at|for", "works_at", employer},
	{be, "working at|for, employed at|by", "works_at", employer},
	{perfect, "worked at|for", "works_at", employer},
	{past, "started|began working at|for, started at, got|landed|took|accepted|started a job|position|role at|with, " +
		"got|landed|took|accepted|started a|my new job|position|role at|with, got hired at|by, switched|changed jobs to", "works_at", employer},
	{was, "hired at|by", "works_at", employer},
	{past, "quit|left my job at, quit|left, resigned|retired from, stopped|quit working at|for, got fired from, got laid off from", "-works_at", name},
	{was, "fired from, laid off from", "-works_at", name},
	{past, "quit|left|lost my job, got fired, got laid off, retired", "-works_at", nothing},
	{past, "worked at|for", "worked_at", name},
	{present, "work as", "works_as", job},
	{be, "working as, employed as", "works_as", job},
	{past, "got promoted to, started working as, got a job as, got a new job as", "works_as", job},
	{was, "promoted to", "works_as", job},
	{present, "work with", "works_with", person},
	{present, "work in", "works_in", field},
	{present, "report to", "reports_to", person},
	{present, "manage", "manages", person},
	{present, "live|reside in", "lives_in", place},
	{be, "living|based|located in", "lives_in", place},
	{perfect, "lived in", "lives_in", place},
	{past, "moved|relocated to, moved back to, settled in", "lives_in", destination},
	{past, "moved out of, moved away from", "-lives_in", name},
	{past, "moved into", "moved_into", indefinite},
	{past, "lived in", "lived_in", name},
	{be, "from", "is_from", name},
	{present, "come from", "is_from", name},
	{past, "grew up in", "grew_up_in", name},
	{was, "born in", "born_in", name},
	{was, "born on", "birthday", code},
	{be, "married to", "married_to", person},
	{past, "married, got married to", "married_to", person},
	{past, "divorced", "-married_to", person},
	{be, "dating, engaged to", "partner_of", person},
	{past, "broke up with", "-partner_of", person},
	{be, "friends with", "has_friend", person},
	{be, "allergic to", "allergic_to", taste},
	{was, "diagnosed with", "diagnosed_with", thing},
	{present, "speak", "speaks", tongue},
	{be, "fluent in", "speaks", tongue},
	{present, "study, major in", "studies", taste},
	{be, "studying, majoring in, pursuing", "studies", thing},
	{present, "study at", "studies_at", name},
	{be, "studying at, a student at", "studies_at", name},
	{past, "graduated from", "graduated_from", thing},
	{past, "graduated with", "graduated_with", indefinite},
	{be, "learning, learning to play", "is_learning", taste},
	{present, "teach", "teaches", taste},

	{present, "like|love|enjoy|adore", "likes", taste},
	{be, "into, loving, enjoying, obsessed with, hooked on, passionate about, fond of, a fan of, a big|huge fan of", "likes", taste},
	{perfect, "loved|enjoyed|liked", "likes", taste},
	{present, "hate|dislike|detest|loathe", "dislikes", taste},
	{present, "prefer", "prefers", taste},
	{be, "interested in, fascinated by|with", "interested_in", interest},

	{present, "have|own, have got", "has", indefinite},
	{perfect, "got", "has", indefinite},
	{present, "drive", "drives", vehicle},
	{present, "use, rely on", "uses", thing},
	{be, "using, relying on", "uses", thing},
	{past, "started using, switched to, switched back to", "uses", thing},
	{past, "stopped|quit using", "-uses", thing},
	{present, "play", "plays", thing},
	{be, "playing", "plays", thing},
	{past, "stopped|quit playing", "-plays", thing},
	{present, "eat", "eats", taste},
	{past, "stopped|quit eating", "-eats", taste},
	{present, "drink", "drinks", taste},
	{past, "stopped|quit drinking", "-drinks", taste},
	{present, "collect", "collects", taste},
	{be, "collecting", "collects", taste},
	{present, "practice|practise", "practices", taste},
	{be, "practicing|practising", "practices", taste},
	{present, "do", "does", taste},
	{be, "doing", "does", taste},
	{past, "done", "did", taste},
	{present, "go", "goes", activity},
	{present, "go to", "goes_to", venue},
	{be, "part of, a member of, a part of, involved in|with", "is_member_of", happening},
	{be, "getting into, getting back into", "started", taste},
	{past, "become|became|gotten|got interested in", "interested_in", interest},
	{be, "experiencing", "struggles_with", taste},
	{be, "having trouble|issues|problems with", "struggles_with", thing},
	{present, "struggle with", "struggles_with", taste},
	{past, "had", "had", occasion},
	{past, "lost", "lost", indefinite},
	{past, "found", "found", indefinite},
	{present, "volunteer at|with|for", "volunteers_at", thing},
	{be, "volunteering at|with|for", "volunteers_at", thing},
	{present, "listen to", "listens_to", taste},
	{be, "listening to", "listens_to", thing},
	{present, "shop at", "shops_at", name},
	{present, "take", "takes", course},
	{be, "taking|attending", "takes", course},
	{be, "reading|rereading", "is_reading", thing},
	{be, "watching|rewatching|binge-watching", "is_watching", thing},
	{be, "writing|building|making", "is_working_on", indefinite},
	{be, "working on", "is_working_on", happening},
	{be, "training|preparing for", "is_preparing_for", thing},
	{be, "experimenting with", "is_trying", taste},
	{be, "struggling|dealing with", "struggles_with", taste},
	{be, "planning|organizing|hosting", "is_planning", occasion},

	{past, "bought|purchased|ordered, picked up, invested in, splurged on", "bought", thing},
	{past, "got|gotten|received|acquired|inherited", "got", indefinite},
	{past, "sold", "sold", thing},
	{past, "joined", "joined", thing},
	{past, "went|gone|traveled|travelled|flew to", "went_to", venue},
	{perfect, "been to", "went_to", happening},
	{present, "live with", "lives_with", thing},
	{present, "earn|spend|pay|save", "", amount},
	{past, "went|gone on|for", "went_on", indefinite},
	{past, "went|gone", "went", activity},
	{past, "got|came back from, returned from", "returned_from", thing},
	{past, "took|taken", "took", course},
	{past, "took|taken", "took", indefinite},
	{past, "started|began, took|taken up, got|gotten into", "started", pursuit},
	{past, "finished|completed", "finished", thing},
	{past, "signed up for, enrolled in, registered for", "signed_up_for", thing},
	{past, "attended|visited|adopted|won|hosted|organized|booked|installed|replaced|planted|baked|donated|published|launched|" +
		"redeemed|watched|painted|repaired|renovated|rearranged|reorganized|celebrated|downloaded|submitted, " +
		"participated|competed in, volunteered at|for, subscribed|upgraded to, stayed at, set up", "", thing},
	{past, "built|made|created|wrote|ran|tried|cooked|opened|earned|discovered|did|fixed", "", indefinite},
	{past, "read|saw|met|played", "", happening},
	{past, "seen", "saw", happening},
	{past, "loved|enjoyed", "enjoyed", happening},
	{past, "had", "had", indefinite},
	{past, "took|taken", "took", happening},
	{past, "worn", "wore", happening},
	{past, "made the switch to", "uses", thing},
	{past, "got|gotten rid of", "got_rid_of", thing},
	{past, "got|gotten", "got", happening},
	{past, "gave|lost|missed|learned|used|tried|made, gave away, put together, lived in, worked on, learned about", "", happening},
	{past, "spent|paid|saved|raised|earned", "", amount},
	{was, "in|at", "was_at", name},
	{present, "have|own, have got", "has", amount},
	{present, "have|own", "has", happening},
	{past, "received|left", "", happening},
	{present, "sell|watch|run|cook|bake|earn|wear|ride|write|paint|buy|visit|attend|grow|follow|coach|lead|track|take|manage|make|spend|pay, " +
		"commute|walk|cycle|travel to, work on, subscribe|belong to", "", happening},
}

func indexVerbs() map[string][]verb {
	index := make(map[string][]verb, 256)
	for _, rule := range verbRules {
		for phrase := range strings.SplitSeq(rule.phrases, ", ") {
			for _, words := range spellings(strings.Fields(phrase)) {
				v := verb{rule.tense, words, rule.predicate, rule.shape}
				if v.predicate == "" {
					v.predicate = strings.Join(words, "_")
					if v.tense == present {
						v.predicate = "usually_" + v.predicate
					}
				}
				index[words[0]] = append(index[words[0]], v)
			}
		}
	}
	for _, verbs := range index {
		slices.SortStableFunc(verbs, func(a, b verb) int { return len(b.words) - len(a.words) })
	}
	return index
}

// spellings returns every way to pick one choice for each word of a phrase.
func spellings(phrase []string) (all [][]string) {
	if len(phrase) == 0 {
		return [][]string{nil}
	}
	for _, rest := range spellings(phrase[1:]) {
		for choice := range strings.SplitSeq(phrase[0], "|") {
			all = append(all, append([]string{choice}, rest...))
		}
	}
	return all
}
