package cloudtest

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/ncruces/go-sqlite3/driver" // the "sqlite3" driver

	"cortex/internal/pgtest"
	"cortex/internal/sqlfile"
)

// OnBothDatabases runs test on SQLite, where databaseURL is empty, and then on
// a new PostgreSQL database.
func OnBothDatabases(t *testing.T, test func(t *testing.T, databaseURL string)) {
	t.Run("sqlite", func(t *testing.T) { test(t, "") })
	t.Run("postgres", func(t *testing.T) { test(t, pgtest.Connect(t).Database(t)) })
}

// A Database is a service's data as its operator, or a thief, would see it.
type Database struct {
	*sql.DB
	t      testing.TB
	tables string // the query that lists them
}

// OpenDatabase opens the PostgreSQL database, or without one the SQLite file in dataDir.
func OpenDatabase(t testing.TB, databaseURL, dataDir string) Database {
	driver, source, tables := "pgx", databaseURL, `SELECT tablename FROM pg_tables WHERE schemaname = 'public' ORDER BY 1`
	if databaseURL == "" {
		driver, tables = "sqlite3", `SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY 1`
		source = sqlfile.URI(filepath.Join(dataDir, "cloud.db"))
	}
	db, err := sql.Open(driver, source)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return Database{db, t, tables}
}

// Rows runs a statement and returns its rows, with blobs as raw bytes.
func (d Database) Rows(query string, args ...any) (all []string) {
	d.t.Helper()
	rows, err := d.Query(query, args...)
	if err != nil {
		d.t.Fatal(err)
	}
	defer rows.Close()
	columns, _ := rows.Columns()
	for rows.Next() {
		values, targets := make([]sql.NullString, len(columns)), make([]any, len(columns))
		for i := range values {
			targets[i] = &values[i]
		}
		if err := rows.Scan(targets...); err != nil {
			d.t.Fatal(err)
		}
		var row strings.Builder
		for _, value := range values {
			fmt.Fprint(&row, value.String, " ")
		}
		all = append(all, strings.TrimSuffix(row.String(), " "))
	}
	if err := rows.Err(); err != nil {
		d.t.Fatal(err)
	}
	return all
}

// Dump returns the rows of every table that has any.
func (d Database) Dump() map[string][]string {
	d.t.Helper()
	dump := map[string][]string{}
	for _, table := range d.Rows(d.tables) {
		if rows := d.Rows(`SELECT * FROM ` + table); len(rows) > 0 {
			dump[table] = rows
		}
	}
	return dump
}

// WantNoTenant fails the test if any row is left that could belong to a tenant,
// or if any row at all holds one of traces.
func (d Database) WantNoTenant(traces ...string) {
	d.t.Helper()
	for table, rows := range d.Dump() {
		if !strings.Contains(" schema_versions cloud_master cloud_nonces cloud_rates ", " "+table+" ") {
			d.t.Errorf("%d rows remain in %s", len(rows), table)
		}
		for _, trace := range traces {
			if strings.Contains(strings.Join(rows, "\n"), trace) {
				d.t.Errorf("%s still holds %q", table, trace)
			}
		}
	}
}
