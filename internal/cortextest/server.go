package cortextest

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"regexp"
)

var loopbackURL = regexp.MustCompile(`http://127\.0\.0\.1:\d+[^ \n]*`)

// Start runs a server until the test ends, and returns the first loopback
// address that it prints.
func (d *Device) Start(args ...string) (url string, server *exec.Cmd) {
	d.t.Helper()
	output, sink, err := os.Pipe()
	if err != nil {
		d.t.Fatal(err)
	}
	server = d.Command(args...)
	server.Stdout, server.Stderr = sink, sink
	err = server.Start()
	sink.Close()
	if err != nil {
		d.t.Fatal(err)
	}
	d.t.Cleanup(func() {
		_ = server.Process.Kill() // the test may have ended it already
		_ = server.Wait()
		output.Close()
	})
	var said string
	for lines := bufio.NewScanner(output); url == "" && lines.Scan(); {
		said += lines.Text() + "\n"
		url = loopbackURL.FindString(said)
	}
	if url == "" {
		d.t.Fatalf("cortex %v ended without an address:\n%s", args, said)
	}
	go func() { _, _ = io.Copy(io.Discard, output) }()
	return url, server
}
