package memory

import (
	"cmp"
	"strings"
	"time"
	"unicode/utf8"
)

// Limits on one memory.
const (
	MaxText  = 100_000 // bytes of text
	MaxLabel = 1024    // bytes of a speaker, conversation, channel, namespace, scope or tag
	MaxTags  = 100
)

// Validate reports why m may not be stored. Every way into an archive checks
// it: a caller, a backup and a sync peer alike.
func (m *Memory) Validate() error {
	if err := cmp.Or(CheckText(m.Text), checkTags(m.Tags), m.checkClaim(),
		CheckLabel("speaker", m.Speaker), CheckLabel("conversation", m.Conversation),
		CheckLabel("channel", m.Channel), CheckLabel("person", m.Person),
		CheckLabel("scope", m.Scope), CheckNamespace(m.Namespace),
		CheckShare("salience", m.Salience), checkTime(m.Time), checkTime(m.Created), checkTime(m.Updated)); err != nil {
		return err
	}
	switch {
	case !IsID(m.ID):
		return Invalidf("id %.40q is not a UUID in lower case", m.ID)
	case m.Privacy != Private && !m.Privacy.Syncs():
		return Invalidf("privacy %.40q is unknown; use private, shared or public", m.Privacy)
	case m.Tier != Episodic && m.Tier != Semantic && m.Tier != Procedural && m.Tier != Archived:
		return Invalidf("tier %.40q is unknown; use episodic, semantic, procedural or archived", m.Tier)
	}
	return nil
}

// CheckText reports why text may not be a memory's text.
func CheckText(text string) error {
	switch {
	case len(text) > MaxText:
		return Invalidf("the text is %d bytes, over the limit of 100,000; split it, or save it as a file and run `cortex import`", len(text))
	case !utf8.ValidString(text):
		return Invalidf("the text is not valid UTF-8; convert it to UTF-8 and try again")
	case strings.TrimSpace(text) == "":
		return Invalidf("the text is empty; say what to remember")
	}
	return nil
}

// CheckLabel reports why value may not be a short field, such as a tag.
func CheckLabel(field, value string) error {
	switch {
	case len(value) > MaxLabel:
		return Invalidf("the %s is %d bytes, over the limit of %d; shorten it", field, len(value), MaxLabel)
	case !utf8.ValidString(value):
		return Invalidf("the %s is not valid UTF-8; convert it to UTF-8 and try again", field)
	}
	return nil
}

// CheckNamespace reports why nothing may be stored under the namespace.
func CheckNamespace(namespace string) error {
	if strings.EqualFold(strings.TrimSpace(namespace), ExportNamespace) {
		return Invalidf("the namespace %s is reserved; lend a memory with `cortex gateway allow`", ExportNamespace)
	}
	return CheckLabel("namespace", namespace)
}

// CheckShare reports why value may not be a field that runs from 0 to 1.
func CheckShare(field string, value float64) error {
	if value >= 0 && value <= 1 {
		return nil
	}
	return Invalidf("%s is %v; give a number from 0 to 1", field, value)
}

func checkTags(tags []string) error {
	if len(tags) > MaxTags {
		return Invalidf("there are %d tags, over the limit of %d; give fewer", len(tags), MaxTags)
	}
	for _, tag := range tags {
		if err := CheckLabel("tag", tag); err != nil {
			return err
		}
	}
	return nil
}

// checkTime keeps times within what RFC 3339 can write.
func checkTime(t time.Time) error {
	if year := t.UTC().Year(); year < 1 || year > 9999 {
		return Invalidf("the year %d is out of range; give a time from year 1 to 9999", year)
	}
	return nil
}

func (m *Memory) checkClaim() error {
	claims := m.Kind == Fact || m.Kind == Preference
	switch {
	case !claims && m.Kind != "":
		return Invalidf("kind %.40q is unknown", m.Kind)
	case claims != (m.Claim != nil):
		return Invalidf("facts and preferences have a claim, and other memories have none")
	case !claims:
		return nil
	}
	return cmp.Or(CheckText(m.Claim.Subject+m.Claim.Predicate+m.Claim.Object), CheckShare("confidence", m.Claim.Confidence))
}
