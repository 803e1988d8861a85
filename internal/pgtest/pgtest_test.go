package pgtest

import (
	"database/sql"
	"testing"
)

func TestCommitSurvivesCrash(t *testing.T) {
	cluster := Start(t)
	db, err := sql.Open("pgx", cluster.Database(t))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	db.SetMaxIdleConns(0)
	if _, err := db.Exec(`CREATE TABLE kept AS SELECT 1; CREATE UNLOGGED TABLE lost AS SELECT 1`); err != nil {
		t.Fatal(err)
	}
	if err := cluster.Crash(); err != nil {
		t.Fatal(err)
	}
	// Only recovery empties an unlogged table, so this shows that the stop was a crash.
	var kept, lost int
	if err := db.QueryRow(`SELECT (SELECT count(*) FROM kept), (SELECT count(*) FROM lost)`).Scan(&kept, &lost); err != nil || kept != 1 || lost != 0 {
		t.Fatalf("after the crash: %d logged and %d unlogged rows, error %v; want 1 and 0", kept, lost, err)
	}
}
