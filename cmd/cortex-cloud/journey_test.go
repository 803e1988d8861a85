package main

import (
	"context"
	"flag"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"cortex/internal/cloud/cloudtest"
	"cortex/internal/cloud/wire"
	"cortex/internal/cortextest"
	"cortex/internal/cortextest/browser"
)

var screenshot = flag.String("screenshot", "", "save the consent page to this PNG file")

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// allow signs an assistant in by pressing Allow on a page that says items.
func allow(t *testing.T, phone context.Context, a *cloudtest.Assistant, items string) {
	t.Helper()
	must(t, chromedp.Do(phone, chromedp.Navigate(a.AuthorizeURL()), chromedp.WaitVisible("#allow")))
	clear, err := chromedp.Run(phone, chromedp.Evaluate[bool](fmt.Sprintf(`document.body.innerText.includes(%q) &&
		document.documentElement.scrollWidth <= 360 && allow.offsetHeight >= 44 && allow.getBoundingClientRect().bottom <= 740`, items)))
	if *screenshot != "" {
		picture, err := chromedp.Run(phone, chromedp.CaptureScreenshot())
		must(t, err)
		must(t, os.WriteFile(*screenshot, picture, 0o600))
	}
	if err != nil || !clear {
		t.Fatalf("the consent page does not say %q, or does not fit the phone; error %v", items, err)
	}
	must(t, chromedp.Do(phone, chromedp.Click("#allow"), chromedp.WaitVisible("#back")))
	location, err := chromedp.Run(phone, chromedp.Location())
	must(t, err)
	back, err := url.Parse(location)
	must(t, err)
	must(t, a.Redeem(back.Query().Get("code")).Decode(a))
}

func wantRecall(t *testing.T, a *cloudtest.Assistant, query string, want ...string) {
	t.Helper()
	if got, err := a.Recall(query); err != nil || !slices.Equal(got, want) {
		t.Fatalf("recall %q = %q, %v; want %q", query, got, err, want)
	}
}

func wantSignedOut(t *testing.T, a *cloudtest.Assistant) {
	t.Helper()
	if got, err := a.Recall("peanuts"); err == nil || a.Renew().Status == 200 {
		t.Fatalf("the assistant still has access, and recalls %q", got)
	}
}

func TestJourney(t *testing.T) {
	phone := browser.Phone(t)
	cloudtest.OnBothDatabases(t, func(t *testing.T, databaseURL string) {
		const allergy, cat = "I am allergic to peanuts", "My cat is called Miso"
		service := cloudtest.NewService(t, "--database-url", databaseURL)
		replica := service.Start()
		laptop := cortextest.NewDevice(t)
		laptop.Env = append(laptop.Env, "CORTEX_CLOUD_URL="+service.URL)
		agent := laptop.MCP()
		agent.Save("My salary is private")

		var first, second cloudtest.Connection
		cloudtest.Confirmed(agent, &first, "muse_connect", cortextest.Args{"memory_ids": []string{agent.Save(allergy)}})
		assistant := cloudtest.NewAssistant(first.Link, service.Callback)
		allow(t, phone, assistant, "1 item")
		wantRecall(t, assistant, "peanuts", allergy)
		wantRecall(t, assistant, "salary")

		must(t, assistant.Remember(cat))
		wantRecall(t, assistant, "cat")
		var inbox struct{ Items []struct{ ID string } }
		agent.Call(&inbox, "muse_inbox", nil)
		cloudtest.Confirmed(agent, nil, "muse_inbox", cortextest.Args{"keep": []string{inbox.Items[0].ID}})
		wantRecall(t, assistant, "cat", cat)
		if found := agent.Call(nil, "memory_search", cortextest.Args{"query": "cat"}); !strings.Contains(found, cat) || !strings.Contains(found, `"private"`) {
			t.Errorf("the kept proposal is not a Private memory: %s", found)
		}

		var status struct {
			Connected bool
			Shared    []struct{ ID string }
			Read      []struct{ Times int } `json:"muse_read_today"`
		}
		if text := agent.Call(&status, "muse_status", nil); !status.Connected || len(status.Shared) != 2 || len(status.Read) != 2 {
			t.Fatalf("status: %s", text)
		}
		laptop.Run("muse", "unshare", status.Shared[0].ID)
		wantRecall(t, assistant, "peanuts")

		cloudtest.Confirmed(agent, &second, "muse_connect", cortextest.Args{})
		wantSignedOut(t, assistant)
		successor := cloudtest.NewAssistant(second.Link, service.Callback)
		allow(t, phone, successor, "1 item")
		wantRecall(t, successor, "cat", cat)

		db := cloudtest.OpenDatabase(t, databaseURL, service.DataDir)
		rid := db.Rows(`SELECT id FROM tenants`)[0]
		agent.Call(nil, "muse_disconnect", nil)
		wantSignedOut(t, successor)
		db.WantNoTenant(rid)

		metrics := string(cloudtest.Get("http://"+replica.Metrics+"/metrics").Want(t, 200).Body)
		if !strings.Contains(metrics, `cortex_cloud_tool_calls_total{outcome="ok",tool="recall_memory"} 6`) || !strings.Contains(metrics, "cortex_cloud_tenants 0") {
			t.Errorf("metrics:\n%s", metrics)
		}
		cloudtest.Get(service.URL+"/metrics").Want(t, 404)
		told := metrics + replica.Stop(os.Kill)
		_, link, _ := strings.Cut(successor.Issuer, "/t/")
		for _, secret := range []string{"peanuts", "Miso", rid, link, successor.Access, successor.Refresh, second.RecoveryCode} {
			if strings.Contains(told, secret) {
				t.Errorf("the log or the metrics hold %q", secret)
			}
		}
	})
}

func TestRecoveryPage(t *testing.T) {
	phone := browser.Phone(t)
	service := cloudtest.NewService(t)
	service.Start()
	device := cloudtest.NewDevice(service.URL)
	assistant, err := device.Connect(service.Callback, "I am allergic to peanuts")
	must(t, err)
	must(t, chromedp.Do(phone, chromedp.Navigate(service.URL+"/recover"),
		chromedp.SendKeys("form input", wire.RecoveryCode(device.Key)), chromedp.Click("form button"), chromedp.WaitVisible("#deleted")))
	wantSignedOut(t, assistant)
}
