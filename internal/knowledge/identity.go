package knowledge

import (
	"cmp"
	"strings"
	"time"

	"cortex/internal/memory"
	"cortex/internal/store"
)

// An Identity is a person's address on one channel.
type Identity struct {
	Channel string `json:"channel"`
	UserID  string `json:"user_id"`
}

// address returns what two identities must share to be one person's. An email
// address or an international phone number is the same on every channel, while
// any other id means something only on its own.
func (id Identity) address() string {
	user := strings.TrimSpace(id.UserID)
	if local, domain, ok := strings.Cut(user, "@"); ok && local != "" && strings.Contains(domain, ".") {
		return strings.ToLower(user)
	}
	if number, ok := strings.CutPrefix(user, "+"); ok && strings.Trim(number, "0123456789 -().") == "" {
		if digits := strings.Join(strings.FieldsFunc(number, func(r rune) bool { return r < '0' || r > '9' }), ""); len(digits) >= 7 {
			return "+" + digits
		}
	}
	return strings.ToLower(strings.TrimSpace(id.Channel)) + separator + user
}

// A Link ties an identity to a person within one namespace.
type Link struct {
	Identity
	Person    string    `json:"person_id"`
	Name      string    `json:"name,omitempty"` // without one, the link goes with the last memory that came through it
	Namespace string    `json:"namespace,omitempty"`
	Added     time.Time `json:"added_at"`
}

func (l Link) check() error {
	if strings.TrimSpace(l.UserID) == "" {
		return memory.Invalidf("the user id is empty; give the person's address or handle on the channel")
	}
	return cmp.Or(memory.CheckLabel("name", l.Name), memory.CheckLabel("channel", l.Channel), memory.CheckLabel("user id", l.UserID),
		memory.CheckLabel("person", l.Person), memory.CheckNamespace(l.Namespace))
}

// Identify returns the id of whoever has l's address, making l.Person that
// person if nobody has. It gives them l.Name if l is the first to name them,
// and reports whether it did.
func Identify(tx *store.Tx, l Link) (person string, named bool, err error) {
	if err := l.check(); err != nil {
		return "", false, err
	}
	address := l.address()
	if _, err := tx.Query("SELECT person FROM identities WHERE address = ?1 ORDER BY namespace = ?2 DESC, namespace", address, l.Namespace).Scan(&l.Person); err != nil {
		return "", false, err
	}
	err = tx.Exec(`INSERT INTO identities VALUES (?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET name = excluded.name WHERE name = '' AND excluded.name != ''`,
		address, l.Namespace, l.Channel, strings.TrimSpace(l.UserID), l.Person, l.Name, l.Added)
	return l.Person, l.Name != "" && tx.Changes() > 0, err
}

// RestoreLink adds a link as it was backed up, unless its address is linked
// already, and reports whether it did.
func RestoreLink(tx *store.Tx, l Link) (bool, error) {
	if err := l.check(); err != nil {
		return false, err
	}
	err := tx.Exec("INSERT OR IGNORE INTO identities VALUES (?, ?, ?, ?, ?, ?, ?)", l.address(), l.Namespace, l.Channel, l.UserID, l.Person, l.Name, l.Added)
	return tx.Changes() > 0, err
}

// DropUnusedLinks removes the addresses that only memories had mentioned, if none does now.
func DropUnusedLinks(tx *store.Tx) error {
	return tx.Exec(`DELETE FROM identities WHERE name = '' AND person NOT IN (SELECT person FROM profiles)
		AND NOT EXISTS (SELECT 1 FROM memories m WHERE m.person != '' AND m.person = identities.person)`)
}

const selectLinks = "SELECT channel, user_id, person, name, namespace, added FROM identities "

// EachLink calls fn for every link in the archive.
func EachLink(tx *store.Tx, fn func(Link) error) error { return eachLink(tx.Query(selectLinks), fn) }

func eachLink(rows store.Rows, fn func(Link) error) error {
	return rows.Each(func(r store.Row) error {
		return fn(Link{Identity{r.Text(0), r.Text(1)}, r.Text(2), r.Text(3), r.Text(4), r.Time(5)})
	})
}

// speakerOf returns who "I" is in m: its speaker, or else the person it came from.
func speakerOf(tx *store.Tx, m *memory.Memory) (string, error) {
	if m.Speaker != "" || m.Person == "" {
		return m.Speaker, nil
	}
	p, err := identified(tx, Reach{Namespaces: []string{m.Namespace, ""}}, m.Person)
	return cmp.Or(p.Name, m.Person), err
}
