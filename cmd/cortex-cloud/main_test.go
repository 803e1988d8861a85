package main

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"os"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"cortex/internal/cloud/cloudtest"
	"cortex/internal/cortextest"
)

func TestRefusesToStart(t *testing.T) {
	service := cloudtest.NewService(t)
	service.Start().Stop(os.Kill)
	otherKey := service.MasterKey + ".other"
	must(t, os.WriteFile(otherKey, []byte(strings.Repeat("5a", 32)), 0o600))
	for _, test := range []struct {
		flags  []string
		status int
		says   string
	}{
		{[]string{"--master-key", otherKey}, 1, "not the one"},
		{[]string{"--master-key", otherKey + ".missing"}, 1, "is missing"},
		{[]string{"--base-url", "http://cloud.example"}, 1, "https://"},
		{[]string{"--oauth-redirect", "http://cloud.example/callback"}, 1, "https"},
		{[]string{"--database-url", "postgres://user:hunter2@:port"}, 1, "database URL"},
		{[]string{"--base-url", ""}, 2, "--base-url is required"},
		{[]string{"--trusted-proxy", "nginx"}, 2, "--trusted-proxy"},
		{[]string{"--daily-requests", "-1"}, 2, "negative"},
	} {
		service.Flags = test.flags
		cmd := service.Command()
		out, _ := cmd.CombinedOutput()
		if status := cmd.ProcessState.ExitCode(); status != test.status || !strings.Contains(string(out), test.says) || strings.Contains(string(out), "hunter2") {
			t.Errorf("%q: exit status %d, %s", test.flags, status, out)
		}
	}
}

func TestShutdownFinishesRequests(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot be sent SIGTERM")
	}
	replica := cloudtest.NewService(t).Start()
	cloudtest.Get("http://"+replica.Address+"/healthz").Want(t, 200)
	cloudtest.Get("http://"+replica.Metrics+"/readyz").Want(t, 200)
	r := cloudtest.NewDevice("http://" + replica.Address).Registration()
	conn, err := net.Dial("tcp", replica.Address)
	must(t, err)
	defer conn.Close()
	replies := bufio.NewReader(conn)
	wantStatus := func(want int) {
		response, err := http.ReadResponse(replies, nil)
		must(t, err)
		if response.Body.Close(); response.StatusCode != want {
			t.Fatalf("status %d; want %d", response.StatusCode, want)
		}
	}
	fmt.Fprintf(conn, "POST /api/tenants HTTP/1.1\r\nHost: cloud\r\nExpect: 100-continue\r\nContent-Length: %d\r\n", len(r.Body))
	must(t, r.Header.Write(conn))
	fmt.Fprint(conn, "\r\n")
	wantStatus(http.StatusContinue)

	must(t, replica.Cmd.Process.Signal(syscall.SIGTERM))
	for cloudtest.Get("http://"+replica.Address+"/healthz").Status == 200 {
		time.Sleep(10 * time.Millisecond)
	}
	_, err = conn.Write(r.Body)
	must(t, err)
	wantStatus(http.StatusCreated)
	if log := replica.Stop(syscall.Signal(0)); !replica.Cmd.ProcessState.Success() {
		t.Errorf("%v:\n%s", replica.Cmd.ProcessState, log)
	}
}

func TestRecallsByMeaning(t *testing.T) {
	service := cloudtest.NewService(t)
	service.Env = []string{"CORTEX_MODEL_DIR=" + cortextest.ModelDir(t)}
	service.Start()
	assistant, err := cloudtest.NewDevice(service.URL).Connect(service.Callback, "I am allergic to peanuts", "The router is in the attic")
	must(t, err)
	wantRecall(t, assistant, "which foods must I avoid", "I am allergic to peanuts")
}
