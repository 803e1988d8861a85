// Package pgtest gives tests a real PostgreSQL.
//
// Tests skip where PostgreSQL is not installed, and fail instead when
// CORTEX_TEST_ALL=1.
package pgtest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	_ "github.com/jackc/pgx/v5/stdlib" // the "pgx" driver, for the URLs handed out here
)

// A Server is a running PostgreSQL on which tests may create databases.
type Server struct{ adminURL string }

// Connect returns the server that CORTEX_TEST_POSTGRES names, or else starts
// one that lasts as long as the test.
func Connect(t testing.TB) Server {
	t.Helper()
	if adminURL := os.Getenv("CORTEX_TEST_POSTGRES"); adminURL != "" {
		return Server{adminURL}
	}
	return Start(t).Server
}

// Database creates an empty database, dropped when the test ends, and returns
// its URL.
func (s Server) Database(t testing.TB) string {
	t.Helper()
	u, err := url.Parse(s.adminURL)
	if err != nil {
		t.Fatalf("CORTEX_TEST_POSTGRES: %v", err)
	}
	name := "test_" + strings.ToLower(rand.Text())
	if err := s.exec("CREATE DATABASE " + name); err != nil {
		t.Fatalf("create a test database: %v", err)
	}
	t.Cleanup(func() {
		if err := s.exec("DROP DATABASE " + name + " WITH (FORCE)"); err != nil {
			t.Errorf("drop the test database: %v", err)
		}
	})
	u.Path = name
	return u.String()
}

func (s Server) exec(statement string) error {
	ctx := context.Background() // a test's own context has ended when its cleanups run
	conn, err := pgx.Connect(ctx, s.adminURL)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statement)
	return err
}
