package web_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"cortex/internal/cortextest"
	"cortex/internal/cortextest/browser"
	"cortex/internal/disclosure"
)

// A tab is the dashboard in Chromium.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func (b tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	check(b.t, chromedp.Do(b.ctx, actions...))
}

// until waits for a script to be true.
func (b tab) until(script string) {
	b.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if done, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+script+")")); done {
			return
		}
	}
	page, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("document.body.innerText"))
	b.t.Fatalf("never true: %s\n%s", script, page)
}

func (b tab) sees(selector, text string) {
	b.t.Helper()
	b.until(fmt.Sprintf("document.querySelector(%q)?.textContent.includes(%q)", selector, text))
}

func (b tab) misses(selector, text string) {
	b.t.Helper()
	b.until(fmt.Sprintf("document.querySelector(%q)?.textContent.includes(%q) === false", selector, text))
}

// press uses the keyboard, which must be able to do everything.
func (b tab) press(selector string) {
	b.t.Helper()
	b.until(fmt.Sprintf("(e => (e?.focus(), e === document.activeElement))(document.querySelector(%q))", selector))
	b.keys("\r")
}

func (b tab) keys(text string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(text))
}

func (b tab) fitsTheScreen() {
	b.t.Helper()
	b.until("document.documentElement.scrollWidth <= 360")
}

func TestDashboard(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs no code in this process")
	}
	b, d := tab{t, browser.Phone(t)}, cortextest.NewDevice(t)
	const markup = `<img src=x onerror="window.ran=1"><b>bold</b> claim`
	d.Run("ingest", "I work at Birch Labs", "--time", "2026-01-10")
	d.Run("ingest", "I now work at Cedar Bank", "--time", "2026-06-10")
	d.Run("ingest", markup+" \u202e"+strings.Repeat("x", 200), "--speaker", "<i>Eve</i>", "--user-id", "<u>eve</u>", "--time", "2026-03-10")
	bees := d.Run("ingest", "Mira keeps bees", "--time", "2026-02-10")
	link, _ := d.Start("ui", "--no-open")
	b.do(chromedp.Navigate(link))

	b.sees("main", "4 memories")
	b.sees("#results", markup+` \u{202e}`)
	b.until(`!window.ran && !document.querySelector("main img, main b") && !location.href.includes("token")`)
	b.fitsTheScreen()
	b.press(".bars button")
	b.misses("#results", "Cedar Bank")
	b.sees("#results", "Birch Labs")
	b.press(".bars button")

	b.keys("/bees")
	b.sees("#results .why", "words")
	b.misses("#results", "Birch")
	b.press(".memory")
	b.press("dialog textarea")
	b.keys("and hens")
	b.press("#save")
	b.sees("dialog", "Earlier versions")
	b.until(`(privacy.focus(), true)`)
	b.keys("S")
	b.press("#apply")
	b.sees("#results .badge", "shared")
	if got := d.Run("--json", "get", bees); !strings.Contains(got, "and hens") || !strings.Contains(got, `"privacy":"shared"`) {
		t.Errorf("after an edit and sharing: %s", got)
	}
	b.press("#forget")
	b.press(".confirm")
	b.sees("#results", "Nothing relevant")
	if files := cortextest.FilesHolding(t, d.Home, "keeps bees"); files != nil {
		t.Errorf("forgotten, and still in %v", files)
	}

	b.press(`a[href="#facts"]`)
	b.sees("#facts li", "Cedar Bank")
	b.sees("#facts .ended", "Birch Labs")
	b.fitsTheScreen()
	b.press(".ended .retract")
	b.press(".confirm")
	b.misses("#facts", "Birch Labs")

	b.press(`a[href="#people"]`)
	b.sees("#people", "<u>eve</u>")
	b.press("#people a")
	b.sees("#results", markup)
	b.misses("#results", "Cedar")

	d.Run("gateway", "allow", "I am allergic to peanuts")
	d.Run("archive", d.Run("ingest", "The gate code changes in May", "-p", "public", "--namespace", "repo:site"))
	actAsAssistant(t, d.Archive, "peanuts", markup)
	b.press(`a[href="#outflow"]`)
	b.sees("#gateway .rows:last-child", "I am allergic to peanuts")
	b.sees("#sync", "The gate code")
	b.sees("#cloud", "No cloud is connected")
	b.fitsTheScreen()
	b.press(".revoke")
	b.sees("#gateway", "no longer lent")
	b.press(".approve")
	b.sees("#gateway", "No assistant has proposed")
	b.press("#switch")
	b.sees("#gateway", "switched off")
	if got := d.Run("gateway", "status") + d.Run("gateway", "list"); !strings.Contains(got, "switched off") || !strings.Contains(got, markup) || strings.Contains(got, "peanuts") {
		t.Errorf("the gateway has: %s", got)
	}
	b.until(`!window.ran && performance.getEntriesByType("resource").every((r) => r.name.startsWith(location.origin))`)
}

func actAsAssistant(t *testing.T, archive, query, proposal string) {
	local, err := disclosure.OpenLocal(t.Context(), archive, disclosure.Options{})
	check(t, err)
	defer local.Close()
	_, err = local.Recall(t.Context(), disclosure.StaticCaller(), query, 1)
	check(t, err)
	check(t, local.Remember(t.Context(), disclosure.StaticCaller(), proposal))
}

// Other users can read the command line that starts the browser.
func TestTheBrowserIsSignedInThroughAPrivateFile(t *testing.T) {
	if runtime.GOOS != "linux" || testing.Short() {
		t.Skip("only on Linux does BROWSER choose the program")
	}
	b, d := tab{t, browser.Start(t)}, cortextest.NewDevice(t)
	opener := filepath.Join(d.Home, "opener")
	check(t, os.WriteFile(opener, []byte("#!/bin/sh\nprintf %s \"$1\" >link.tmp && mv link.tmp link\n"), 0o700))
	d.Env = append(d.Env, "BROWSER="+opener)
	d.Start("ui")
	var opened []byte
	for deadline := time.Now().Add(30 * time.Second); opened == nil && time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		opened, _ = os.ReadFile(filepath.Join(d.Home, "link"))
	}
	if info, err := os.Stat(string(opened)); err != nil || info.Mode() != 0o600 {
		t.Fatalf("the browser was given %s: %v", opened, err)
	}
	b.do(chromedp.Navigate("file://" + string(opened)))
	b.sees("main", "0 memories")
}
