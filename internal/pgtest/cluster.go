package pgtest

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// A Cluster is a PostgreSQL of one test's own, which that test may crash.
type Cluster struct {
	Server
	programs string // the folder that holds initdb and pg_ctl
	dir      string
	owner    owner
}

// Start creates a cluster on a loopback port and removes it when the test ends.
func Start(t testing.TB) *Cluster {
	t.Helper()
	c := &Cluster{programs: findPrograms()}
	if c.programs == "" {
		if os.Getenv("CORTEX_TEST_ALL") == "1" {
			t.Fatal("PostgreSQL is not installed")
		}
		t.Skip("PostgreSQL is not installed")
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatalf("start PostgreSQL: %v", err)
		}
	}
	var err error
	c.dir, err = os.MkdirTemp("", "pgtest") //nolint:usetesting // the server's user cannot enter t.TempDir's parent
	must(err)
	t.Cleanup(func() { os.RemoveAll(c.dir) })
	c.owner, err = giveAway(c.dir)
	must(err)

	password, passwordFile := rand.Text(), filepath.Join(c.dir, "password")
	must(os.WriteFile(passwordFile, []byte(password), 0o644))
	must(c.run("initdb", "--no-sync", "--no-locale", "--encoding=UTF8", "--username=cortex", "--auth=scram-sha-256", "--pwfile="+passwordFile))

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(err)
	port := listener.Addr().(*net.TCPAddr).Port
	must(listener.Close())
	settings := fmt.Appendf(nil, "port = %d\nlisten_addresses = '127.0.0.1'\nunix_socket_directories = ''\n", port)
	must(os.WriteFile(filepath.Join(c.dir, "data", "postgresql.auto.conf"), settings, 0o600))
	c.adminURL = fmt.Sprintf("postgres://cortex:%s@127.0.0.1:%d/postgres?sslmode=disable", password, port)

	must(c.run("pg_ctl", "start", "--wait", "--log=log"))
	t.Cleanup(func() {
		if err := c.run("pg_ctl", "stop", "--mode=immediate"); err != nil {
			t.Error(err)
		}
	})
	return c
}

// Crash ends the server without a checkpoint and waits until it has recovered
// from its log.
func (c *Cluster) Crash() error {
	return c.run("pg_ctl", "restart", "--mode=immediate", "--wait", "--timeout=300", "--log=log")
}

func (c *Cluster) run(program string, args ...string) error {
	cmd := exec.Command(filepath.Join(c.programs, program), append(args, "--pgdata=data")...)
	cmd.Dir = c.dir
	c.owner.runs(cmd)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, out)
	}
	return nil
}

// findPrograms looks on the PATH and then where Debian keeps the server.
func findPrograms() string {
	if path, err := exec.LookPath("initdb"); err == nil {
		return filepath.Dir(path)
	}
	paths, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if len(paths) == 0 {
		return ""
	}
	return filepath.Dir(paths[len(paths)-1])
}
