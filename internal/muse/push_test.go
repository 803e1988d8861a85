package muse_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"cortex/internal/cloud/cloudtest"
	"cortex/internal/cortextest"
	"cortex/internal/sandbox"
)

const stillReadable = "may still be readable"

func outage(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }

func TestFailedPushIsToldKeptAndRetried(t *testing.T) {
	h := newHome(t)
	memory := h.save(allergy)
	a, _ := h.connect(memory, cat)
	h.laptop.Run("gateway", "allow", "never confirmed for the cloud")

	h.answerWith(outage)
	var erased struct {
		Cloud string `json:"muse_cloud"`
	}
	h.laptop.JSON(&erased, "forget", memory)
	h.wantIn(erased.Cloud, stillReadable)
	if files := cortextest.FilesHolding(t, h.laptop.Home, "peanuts"); len(files) > 0 {
		t.Errorf("the queued push keeps the forgotten text in %q", files)
	}
	status := h.laptop.Run("--json", "muse", "status")
	for _, part := range []string{`"connected":null`, `"cloud_error"`, `"sync_error"`, "502", `"not_in_cloud":true`} {
		h.wantIn(status, part)
	}
	h.wantIn(h.laptop.Try("", "doctor").Stdout, stillReadable)
	h.wantRecall(a, "peanuts", allergy)

	// The same text, allowed again for the gateway only, is not confirmed for the cloud.
	h.laptop.Run("gateway", "allow", allergy)
	h.answerWith(nil)
	h.laptop.Run("stats")
	h.wantRecall(a, "peanuts")
	h.wantRecall(a, "cat", cat)
	if status := h.laptop.Run("--json", "muse", "status"); strings.Contains(status, "_error") || strings.Contains(h.traffic(), "never confirmed") {
		t.Errorf("status %s after:\n%s", status, h.traffic())
	}
}

func TestServerRetriesByItself(t *testing.T) {
	h := newHome(t)
	memory := h.save(allergy)
	a, _ := h.connect(memory)
	agent := h.laptop.MCP()
	h.answerWith(outage)
	h.wantIn(agent.Call(nil, "muse_unshare", args{"shared_ids": []string{memory}}), stillReadable)
	h.answerWith(nil)
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Second) {
		if texts, _ := a.Recall("peanuts"); len(texts) == 0 {
			break
		}
	}
	h.wantRecall(a, "peanuts")
}

// A push may arrive although its reply does not, so undoing it needs another.
func TestPushWhoseReplyIsLost(t *testing.T) {
	h := newHome(t)
	memory := h.save(allergy)
	a, _ := h.connect()
	h.service.Intercept(func(w http.ResponseWriter, r *http.Request, service http.Handler) {
		if r.Method != http.MethodPut {
			service.ServeHTTP(w, r)
			return
		}
		service.ServeHTTP(httptest.NewRecorder(), r)
		outage(w, r)
	})
	h.confirmed(new(any), "share", memory)
	h.wantRecall(a, "peanuts", allergy)
	h.answerWith(nil)
	h.laptop.Run("muse", "unshare", memory)
	h.wantRecall(a, "peanuts")
}

func TestRacingRevocations(t *testing.T) {
	h := newHome(t)
	var texts []string
	for i := range 6 {
		texts = append(texts, fmt.Sprint("note ", i))
	}
	a, _ := h.connect(texts...)
	var status struct{ Shared []struct{ ID string } }
	h.laptop.JSON(&status, "muse", "status")
	var all sync.WaitGroup
	for i, item := range status.Shared[1:] {
		command := [][]string{{"muse", "unshare", item.ID}, {"gateway", "revoke", item.ID}}[i%2]
		all.Go(func() {
			if outcome := h.laptop.Try("", command...); outcome.Status != 0 || outcome.Stderr != "" {
				t.Errorf("%q: %v", command, outcome)
			}
		})
	}
	all.Wait()
	h.wantRecall(a, "note", "note 0")
	h.wantFailure("nothing is shared under", "muse", "unshare", status.Shared[1].ID)
}

func TestProcessesThatCannotPushSaySo(t *testing.T) {
	h := newHome(t)
	t.Run("offline build", func(t *testing.T) {
		memory := h.save(allergy)
		a, _ := h.connect(memory)
		offline := *h.laptop
		offline.Binary = cortextest.Binary(t, "cortex", "offline")
		h.wantIn(offline.Try("", "forget", memory).Stderr, stillReadable)
		h.laptop.Run("muse", "status")
		h.wantRecall(a, "peanuts")
		h.laptop.Run("muse", "disconnect")
	})
	t.Run("server that gave up the network", func(t *testing.T) {
		if !sandbox.Supported {
			t.Skip("no sandbox on this system")
		}
		early := *h.laptop
		early.Env = append(slices.Clone(early.Env), "CORTEX_CLOUD_URL=")
		agent := early.MCP()
		memory := agent.Save(cat)
		a, _ := h.connect(memory)
		reply := agent.Call(nil, "memory_delete", args{"id": memory})
		for _, part := range []string{`"muse_cloud"`, stillReadable, "queued", "gave up the network", "cortex muse status"} {
			h.wantIn(reply, part)
		}
		h.laptop.Run("muse", "status")
		h.wantRecall(a, "cat")
	})
}

func TestOnlyTheServiceCanEndAConnection(t *testing.T) {
	h := newHome(t)
	a, _ := h.connect(allergy)
	for _, standIn := range []http.HandlerFunc{
		outage, http.NotFound,
		func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<p>Sign in to the Wi-Fi") },
	} {
		h.answerWith(standIn)
		h.wantFailure(stillReadable, "muse", "disconnect")
		h.wantIn(h.laptop.Run("--json", "muse", "status"), `"connected":null`)
	}
	h.answerWith(nil)
	h.wantIn(h.laptop.Try("", "gateway", "off").String(), "does not disable a cloud connection")
	h.wantRecall(a, "peanuts", allergy)

	// The connection keeps its address, whatever the variable says now.
	h.laptop.Env = append(h.laptop.Env, "CORTEX_CLOUD_URL="+strings.TrimSuffix(h.service.Callback, "/callback"))
	h.wantFailure("disconnect first", "muse", "connect")
	h.wantIn(h.laptop.Run("info"), h.service.URL)
	h.laptop.Run("muse", "disconnect")
	cloudtest.OpenDatabase(t, "", h.service.DataDir).WantNoTenant()
	h.wantIn(h.laptop.Run("muse", "status"), allergy)
}

func TestRecoveryCode(t *testing.T) {
	h := newHome(t)
	_, first := h.connect(allergy)
	borrowed := cortextest.NewDevice(t)
	borrowed.Env = append(borrowed.Env, "CORTEX_CLOUD_URL="+h.service.URL)
	h.wantIn(borrowed.Try("", "muse", "disconnect", "--recovery-code", "AAAA").Stderr, "nothing was deleted")
	borrowed.Run("muse", "disconnect", "--recovery-code", strings.ToLower(first.RecoveryCode))
	cloudtest.OpenDatabase(t, "", h.service.DataDir).WantNoTenant()

	// The laptop turns up again.
	h.wantIn(h.laptop.Run("muse", "status"), "no longer holds a copy")
	a, second := h.connect()
	h.wantRecall(a, "peanuts", allergy)
	if second.RecoveryCode == first.RecoveryCode {
		t.Error("the new tenant has the old code")
	}
	h.wantIn(h.laptop.Run("muse", "disconnect", "--abandon"), second.RecoveryCode)
	h.wantIn(h.laptop.Run("muse", "status"), "No cloud is connected")
}
