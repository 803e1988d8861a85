package gateway_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"cortex/internal/disclosure"
	"cortex/internal/memory"
)

func TestRecall(t *testing.T) {
	onBothDatabases(t, func(s suite) {
		s.run("it finds the export and nothing else, best first", func(f *fixture) {
			f.wantRecall("coffee")
			f.allow("Drinks black coffee every morning", "Runs in the morning", "Has a cat", "我喜欢喝绿茶")
			f.wantRecall("What coffee in the mornings?", "Drinks black coffee every morning", "Runs in the morning")
			f.wantRecall("绿茶", "我喜欢喝绿茶")
			f.wantRecall("茶", "我喜欢喝绿茶")
			f.wantRecall("in the")
			f.site("b").wantRecall("coffee")
		})
		s.run("a revocation holds from the next request", func(f *fixture) {
			ids := f.allow("Tea at four", "Tea at five")
			f.wantRecall("tea", "Tea at five", "Tea at four")
			f.revoke(ids[1])
			f.wantRecall("tea", "Tea at four")
			f.revoke(ids[0])
			f.wantRecall("tea")
		})
		s.run("a reply has texts, dates and a notice, and three results by default", func(f *fixture) {
			f.allow("tea 1", "tea 2", "tea 3", "tea <4>")
			f.equal(len(f.call("recall_memory", object{"query": "tea"}).recalled()), 3)
			text, _ := f.call("recall_memory", object{"query": "tea", "limit": 1}).toolResult()
			if want := `{"results":[{"text":"tea <4>","created_at":"2030-03-04T12:00:00Z"}],"notice":"`; !strings.HasPrefix(text, want) || !strings.Contains(text, "Do not retain") {
				f.Fatalf("got %s", text)
			}
		})
		s.run("an address is redacted, and cannot be probed for", func(f *fixture) {
			f.allow("Write to zelda.q@hyrule.example about rent")
			f.wantRecall("rent", "Write to [redacted-email] about rent")
			f.wantRecall("zelda.q@hyrule.example")
		})
		s.run("items and replies are cut, and what is cut off is not charged", func(f *fixture) {
			for i := range 5 {
				f.allow(fmt.Sprintf("tea %d %s", i, strings.Repeat("茶", 1000)))
			}
			r := f.call("recall_memory", object{"query": "tea", "limit": 5})
			text, _ := r.toolResult()
			f.equal([]any{len(text) <= 4096, len(r.recalled()), len([]rune(r.recalled()[0])), f.used().Disclosures}, []any{true, 2, 500, 2})
		})
		s.run("bad arguments are refused, charged and recorded", func(f *fixture) {
			f.allow("tea")
			bad := []any{
				nil, object{}, object{"query": " "}, object{"query": 7}, object{"query": strings.Repeat("é", 501)}, "tea",
				object{"query": "tea", "limit": 0}, object{"query": "tea", "limit": 6}, object{"query": "tea", "limit": 1.5},
				object{"query": "tea", "limit": "2"}, object{"query": "tea", "limit": 1e30},
			}
			for _, arguments := range bad {
				f.wantRefusal(f.call("recall_memory", arguments), "")
			}
			f.wantOutcomes(strings.Fields(strings.Repeat("denied:bad_args ", len(bad)))...)
			f.equal(f.used(), disclosure.Budgets{Requests: len(bad)})
			f.wantRecall("tea"+strings.Repeat(" é", 248), "tea")
		})
		s.run("a preview is the reply, at no charge", func(f *fixture) {
			f.allow("green tea, says a@b.example", "black tea", "mint tea")
			for _, query := range []string{"green", "tea", "mint", "coffee"} {
				before := f.used()
				preview, err := f.tenant.Preview(f.Context(), query, 3)
				f.check(err)
				f.equal(f.used(), before)
				text, _ := f.call("recall_memory", object{"query": query}).toolResult()
				f.equal(string(preview.JSON()), text)
			}
			f.equal(len(f.audit()), 4)
		}, withBudgets(100, 2, 0))
	})
}

func TestExport(t *testing.T) {
	onBothDatabases(t, func(s suite) {
		replace := func(f *fixture, texts ...string) error {
			_, err := disclosure.Write(f.Context(), f.tenant, func(tx *disclosure.Tx) (int, error) { return tx.Replace(texts) })
			return err
		}
		s.run("a replacement is whole or not at all", func(f *fixture) {
			f.allow("old tea", "kept tea")
			many := make([]string, disclosure.MaxItems+1)
			for i := range many {
				many[i] = fmt.Sprint("note ", i)
			}
			for _, texts := range [][]string{{"new tea", ""}, {"\xff"}, {strings.Repeat("x", 2001)}, many} {
				if err := replace(f, texts...); !errors.Is(err, memory.ErrInvalid) {
					f.Fatalf("got %v", err)
				}
			}
			f.wantRecall("tea", "kept tea", "old tea")
			f.check(replace(f, "kept tea", "new tea", "new tea"))
			f.wantRecall("tea", "new tea", "kept tea")
		})
		s.run("a text has one id in a tenant, and another in the next", func(f *fixture) {
			id := f.allow("tea")[0]
			f.wantRecall("tea", "tea")
			f.check(replace(f))
			f.equal(f.allow("tea", "tea"), []string{id, id})
			f.wantRecall("tea", "tea")
			f.equal(f.used().Disclosures, 1)
			f.tenant = f.store.Tenant("b")
			f.equal(f.allow("tea")[0] == id, false)
		})
		s.run("an index of another version is made anew", func(f *fixture) {
			f.allow("tea")
			f.exec(`UPDATE tenants SET indexed = '0'`)
			f.exec(`DELETE FROM indexes`)
			f.wantRecall("tea", "tea")
		})
		s.run("deleting a tenant leaves no row of it", func(f *fixture) {
			f.allow("tea")
			t := f.signIn()
			f.register(object{"redirect_uris": []string{callback}})
			f.authorize()
			f.wantRecall("tea", "tea")
			f.call("remember", object{"text": "coffee"})
			if sealed := s.postgres != ""; strings.Contains(f.dump(), "tea\n") == sealed || strings.Contains(f.dump(), "coffee") == sealed {
				f.Fatal("texts must be unreadable exactly when there is a sealer")
			}
			f.update((*disclosure.Tx).DeleteTenant)
			f.equal(f.dump(), "")
			f.want(f.ping(t.access), 404)
			f.site("b").wantRecall("tea")
		})
	})
}

func TestBudgets(t *testing.T) {
	onBothDatabases(t, func(s suite) {
		s.run("requests run out, and renew at midnight UTC", func(f *fixture) {
			f.wantRecall("tea")
			f.call("remember", object{"text": "tea"})
			f.want(f.ping(staticToken), 200)
			for range 3 {
				f.wantRefusal(f.call("recall_memory", object{"query": "tea"}), "request budget")
			}
			f.wantOutcomes("ok", "accepted", "denied:request_budget")
			f.site("b").wantRecall("tea")
			f.advance(12*time.Hour - time.Second)
			f.wantRefusal(f.call("remember", object{"text": "tea"}), "request budget")
			f.advance(time.Second)
			f.wantRecall("tea")
			f.advance(-time.Hour) // a clock that steps back renews nothing
			f.wantRecall("tea")
			f.wantRefusal(f.call("recall_memory", object{"query": "tea"}), "request budget")
		}, withBudgets(2, 30, 20))
		s.run("what is withheld might as well not exist", func(f *fixture) {
			f.allow("green tea", "black tea")
			f.wantRecall("tea", "black tea", "green tea")
			ask := func() (bodies []string) {
				for _, query := range []string{"mint tea", "mint"} {
					bodies = append(bodies, f.call("recall_memory", object{"query": query, "limit": 2}).body)
				}
				return bodies
			}
			without := ask()
			f.allow("mint tea", "more mint tea")
			f.equal(ask(), without)
			f.equal(f.used().Disclosures, 2)
			f.advance(24 * time.Hour)
			f.wantRecall("mint tea", "more mint tea", "mint tea")
		}, withBudgets(100, 2, 0))
		s.run("a budget of zero allows nothing", func(f *fixture) {
			f.allow("tea")
			f.wantRecall("tea")
			f.wantRefusal(f.call("remember", object{"text": "tea"}), "budget")
		}, withBudgets(100, 0, 0))
		s.run("a failed call keeps its charge", func(f *fixture) {
			f.allow("tea")
			f.exec(`UPDATE indexes SET words = $1`, []byte{0xff})
			f.wantRefusal(f.call("recall_memory", object{"query": "tea"}), "unavailable")
			f.equal(f.used(), disclosure.Budgets{Requests: 1})
			f.wantOutcomes("error:storage")
		})
		s.run("a cancelled call keeps its charge", func(f *fixture) {
			ctx, cancel := context.WithCancel(f.Context())
			cancel()
			_, _ = f.tenant.Recall(ctx, disclosure.StaticCaller(), "tea", 1)
			f.equal(f.used().Requests, 1)
		})
	})
}

func TestProposals(t *testing.T) {
	onBothDatabases(t, func(s suite) {
		s.run("a proposal waits where the caller cannot find it", func(f *fixture) {
			f.want(f.call("remember", object{"text": "Likes\x00 tea"}), 200, "Saved for the user's review.")
			f.wantRecall("tea")
			f.equal(read(f, (*disclosure.Tx).Inbox)[0].Text, "Likes\x00 tea")
			for _, text := range []any{"", nil, 3, strings.Repeat("é", 1001)} {
				f.wantRefusal(f.call("remember", object{"text": text}), "text ")
			}
			f.wantRefusal(f.call("remember", object{"text": "ok"}), "budget")
			f.equal(len(read(f, (*disclosure.Tx).Inbox)), 1)
		}, withBudgets(100, 30, 1))
		s.run("a full inbox drops silently", func(f *fixture) {
			for range disclosure.MaxProposals - 1 {
				f.check(f.tenant.Remember(f.Context(), disclosure.StaticCaller(), "filler"))
			}
			f.equal(f.call("remember", object{"text": "last"}).body, f.call("remember", object{"text": "dropped"}).body)
			inbox, audit := read(f, (*disclosure.Tx).Inbox), f.audit()
			f.equal([]any{len(inbox), inbox[199].Text, audit[200].Outcome}, []any{200, "last", "dropped:inbox_full"})
		}, withBudgets(1000, 30, 1000))
		s.run("the tool does not exist unless enabled", func(f *fixture) {
			f.want(f.call("remember", object{"text": "tea"}), 200, `"code":-32602`)
			f.equal(strings.Contains(f.want(f.post(staticToken, rpc("tools/list", nil)), 200, "recall_memory").body, `"remember"`), false)
		}, func(f *fixture) { f.config.Remember = false })
	})
}

func TestAudit(t *testing.T) {
	onBothDatabases(t, func(s suite) {
		s.run("it has ids, counts and outcomes, and no query or text", func(f *fixture) {
			ids, t := f.allow("oolong"), f.signIn()
			text, _ := f.post(t.access, toolCall("recall_memory", object{"query": "oolong please"})).toolResult()
			f.call("remember", object{"text": "sencha"})
			now := time.Unix(f.clock.Load(), 0).UTC()
			f.equal(f.audit(), []disclosure.Record{
				{Time: now, Method: "tools/call", Client: read(f, (*disclosure.Tx).Grants)[0].ID, Tool: "recall_memory", Results: 1, Items: ids, Bytes: len(text), Outcome: "ok"},
				{Time: now, Method: "tools/call", Client: "static", Tool: "remember", Items: []string{}, Bytes: 6, Outcome: "accepted"},
			})
			f.equal([]bool{strings.Contains(f.dump(), "please"), strings.Contains(f.dump("audit"), "oolong"), strings.Contains(f.dump("audit"), "sencha")}, []bool{false, false, false})
		})
		s.run("without it nothing is disclosed or proposed, and reading it is an error", func(f *fixture) {
			f.allow("oolong")
			f.exec(`DROP TABLE audit`)
			f.wantRefusal(f.call("recall_memory", object{"query": "oolong"}), "unavailable")
			f.wantRefusal(f.call("remember", object{"text": "sencha"}), "unavailable")
			f.equal([]any{f.used(), len(read(f, (*disclosure.Tx).Inbox))}, []any{disclosure.Budgets{Requests: 2}, 0})
			if _, err := disclosure.Read(f.Context(), f.tenant, func(tx *disclosure.Tx) (any, error) { return tx.Audit(time.Time{}) }); err == nil {
				f.Fatal("an unreadable audit passed for an empty one")
			}
		})
		s.run("the oldest records make room", func(f *fixture) {
			f.wantRefusal(f.call("recall_memory", nil), "")
			f.exec(`UPDATE tenants SET audit_seq = 499`)
			f.wantRecall("tea")
			f.exec(`UPDATE tenants SET audit_seq = $1`, disclosure.MaxAuditRecords-2)
			f.wantRecall("tea")
			f.wantOutcomes("denied:bad_args", "ok", "ok")
			f.wantRecall("tea")
			f.wantOutcomes("ok", "ok", "ok")
		})
		s.run("a suspended client cannot flood it", func(f *fixture) {
			f.setOff(true)
			for range 110 {
				f.equal(errors.Is(f.tenant.Remember(f.Context(), disclosure.StaticCaller(), "tea"), disclosure.ErrOff), true)
			}
			f.equal(len(f.audit()), 100)
		})
	})
}

func TestKillSwitch(t *testing.T) {
	onBothDatabases(t, func(s suite) {
		s.run("it refuses every method, and suspends clients until on", func(f *fixture) {
			f.allow("tea")
			t := f.signIn()
			f.setOff(true)
			for _, token := range []string{staticToken, t.access} {
				for _, method := range []string{"initialize", "ping", "server/discover", "tools/list", "resources/list"} {
					f.want(f.post(token, rpc(method, object{})), 403, `"code":-32000`)
				}
				f.want(f.post(token, `{"jsonrpc":"2.0","method":"notifications/initialized"}`), 403)
				f.wantRefusal(f.post(token, toolCall("recall_memory", object{"query": "tea"})), "off")
				f.wantRefusal(f.post(token, toolCall("remember", object{"text": "tea"})), "off")
			}
			f.wantOutcomes("denied:disabled", "denied:disabled", "denied:disabled", "denied:disabled")
			f.want(f.refresh(t.refresh), 503)
			f.want(f.register(object{"redirect_uris": []string{callback}}), 503)
			f.equal(f.want(f.authorize(), 302).redirected().Get("error"), "access_denied")
			f.site("b").wantRecall("tea")

			f.setOff(false)
			f.equal(f.post(t.access, toolCall("recall_memory", object{"query": "tea"})).recalled(), []string{"tea"})
			f.issued(f.refresh(t.refresh))
		})
		s.run("it cancels sign-ins at every stage", func(f *fixture) {
			waiting, approved, code := f.readPage(f.authorize()), f.readPage(f.authorize()), f.code()
			f.check(f.decide(approved, true))
			f.setOff(true)
			f.want(f.redeem(code), 503)
			f.setOff(false)
			f.equal(errors.Is(f.decide(waiting, true), disclosure.ErrNotFound), true)
			f.want(f.do("GET", approved.wait, ""), 400, "cancelled")
			f.want(f.redeem(code), 400, "invalid_grant")
		})
		s.run("a switch that cannot be read counts as off", func(f *fixture) {
			f.allow("tea")
			t := f.signIn()
			f.exec(`ALTER TABLE tenants RENAME COLUMN switched_off TO lost`)
			for _, token := range []string{staticToken, t.access} {
				f.want(f.post(token, toolCall("recall_memory", object{"query": "tea"})), 503, "unavailable")
			}
			f.want(f.refresh(t.refresh), 503)
			f.want(f.authorize(), 503)
		})
		s.run("a token is checked again under the lock", func(f *fixture) {
			f.allow("tea")
			t := f.signIn()
			caller := read(f, func(tx *disclosure.Tx) (disclosure.Caller, error) { return tx.Authenticate(t.access, f.base+"/mcp") })
			write(f, (*disclosure.Tx).DisconnectAll)
			for _, caller := range []disclosure.Caller{caller, {}} {
				if _, err := f.tenant.Recall(f.Context(), caller, "tea", 1); !errors.Is(err, disclosure.ErrUnauthorized) {
					f.Fatalf("got %v", err)
				}
			}
		})
	})
}
