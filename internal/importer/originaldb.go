package importer

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"cortex/internal/sqlfile"
)

// originalDatabase reads the original's SQLite file without changing it. Each
// row is selected as the JSON that the original's export has for it.
func (s *source) originalDatabase(path string) error {
	// Even a reader would leave a -wal and a -shm file behind. Without a -wal
	// nothing has the database open, so it can be read as a plain file.
	mode := "&mode=ro"
	if _, err := os.Stat(path + "-wal"); err != nil {
		mode += "&immutable=1"
	}
	db, err := sqlite3.OpenFlags(sqlfile.URI(path)+mode, sqlite3.OPEN_READONLY|sqlite3.OPEN_URI)
	if err != nil {
		return err
	}
	defer db.Close()
	db.SetInterrupt(s.ctx)
	if err := db.Exec("PRAGMA busy_timeout=10000; PRAGMA trusted_schema=OFF; BEGIN"); err != nil {
		return err
	}
	columns := make(map[string]bool)
	if err := eachRow(db, `SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c
		WHERE t.type = 'table' AND t.name IN ('memories', 'people', 'channel_identities', 'beliefs', 'patterns')`,
		func(table, column string) error {
			columns[table], columns[table+"."+column] = true, true
			return nil
		}); err != nil {
		return err
	}
	if !columns["memories.content_json"] {
		return fmt.Errorf("%w: this database is not the original Cortex's (to copy an archive of ours, use `cortex export`)", errUnknown)
	}
	s.recognise(originalFormat)
	namespace := "NULL" // a later addition
	if columns["memories.namespace"] {
		namespace = "namespace"
	}
	for _, table := range []struct {
		name, members string
		use           func(row []byte) error
	}{
		{"people", `'id', id, 'display_name', display_name, 'relationship_to_user', relationship, 'first_seen', first_seen,
			'last_seen', last_seen, 'interaction_count', interaction_count, 'identities', json((
				SELECT json_group_array(json_object('channel', channel, 'channel_user_id', channel_user_id, 'username', username, 'display_name', i.display_name))
				FROM channel_identities i WHERE person_id = people.id))` + jsonColumns("tags", "notes", "communication_style"),
			func(row []byte) error { return read(row, s.originalPerson) }},
		{"memories", `'id', id, 'tier', tier, 'namespace', ` + namespace + jsonColumns("content", "temporal", "source", "salience", "privacy", "tags"),
			func(row []byte) error { return read(row, s.originalMemory) }},
		{"beliefs", `'key', key, 'probability', probability, 'last_updated', last_updated` + jsonColumns("observations"),
			func(row []byte) error { return read(row, s.originalBelief) }},
		{"patterns", `'trigger', "trigger", 'frequency', frequency, 'last_seen', last_seen` + jsonColumns("actions"),
			func(row []byte) error { return read(row, s.originalPattern) }},
	} {
		if !columns[table.name] {
			continue
		}
		if err := eachRow(db, "SELECT id, json_object("+table.members+") FROM "+table.name+" ORDER BY rowid", func(id, row string) error {
			s.place = table.name + " row " + id
			return s.settle(table.use([]byte(row)))
		}); err != nil {
			return err
		}
	}
	return s.addRelationships()
}

// jsonColumns selects columns that hold JSON. A damaged one becomes a number,
// which no field accepts, so that only its row is skipped.
func jsonColumns(names ...string) string {
	var b strings.Builder
	for _, name := range names {
		fmt.Fprintf(&b, `, '%s', json(iif(%[1]s_json IS NULL OR json_valid(%[1]s_json), %[1]s_json, '0'))`, name)
	}
	return b.String()
}

func eachRow(db *sqlite3.Conn, query string, use func(first, second string) error) error {
	rows, _, err := db.Prepare(query)
	if err == nil {
		defer rows.Close()
		for rows.Step() {
			if err := use(rows.ColumnText(0), rows.ColumnText(1)); err != nil {
				return err
			}
		}
		err = rows.Err()
	}
	if errors.Is(err, sqlite3.CORRUPT) {
		return fmt.Errorf("the database is damaged (%w); copy it again, with its -wal file", err)
	}
	return err
}
