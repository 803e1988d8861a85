package gateway_test

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"cortex/internal/disclosure"
)

const day = 24 * time.Hour

func publicClient(f *fixture) string {
	f.Helper()
	return f.want(f.register(object{"redirect_uris": []string{callback}, "token_endpoint_auth_method": "none"}), 201).field("client_id")
}

func TestRegistration(t *testing.T) {
	onBothDatabases(t, func(s suite) {
		s.run("a refusal leads to the metadata", func(f *fixture) {
			challenge := `Bearer resource_metadata="` + f.root + `/.well-known/oauth-protected-resource/a/mcp", scope="memory"`
			f.equal(f.want(f.do("POST", "/mcp", "{}"), 401).header.Get("WWW-Authenticate"), challenge)
			f.equal(f.want(f.ping("wrong"), 401).header.Get("WWW-Authenticate"), challenge+`, error="invalid_token"`)
			for _, path := range []string{"", "/mcp"} {
				f.want(f.do("GET", "/.well-known/oauth-protected-resource"+path, ""), 200, `"resource":"`+f.base+`/mcp"`, `"authorization_servers":["`+f.base+`"]`)
			}
			r := f.do("GET", "/.well-known/oauth-authorization-server", "", "Host", "elsewhere.example")
			f.want(r, 200, `"issuer":"`+f.base+`"`, `"token_endpoint":"`+f.base+`/token"`, `"code_challenge_methods_supported":["S256"]`)
			f.want(f.do("GET", strings.TrimPrefix(r.field("op_policy_uri"), f.base), ""), 200, "never a query")
		})
		s.run("only allowlisted redirects can be registered", func(f *fixture) {
			for _, uris := range [][]string{nil, {callback + "/"}, {callback + "?x"}, {strings.ToUpper(callback)}, {callback, "http://127.0.0.1:10/callback"}} {
				f.want(f.register(object{"redirect_uris": uris}), 400, "invalid_redirect_uri")
			}
			f.want(f.register(object{"redirect_uris": []string{callback}, "grant_types": []string{"authorization_code", "refresh_token", "jwt-bearer"}}),
				201, `"grant_types":["authorization_code","refresh_token"]`, `"client_secret_basic"`, `"client_secret_expires_at":0`)
		})
		s.run("bad metadata is refused", func(f *fixture) {
			for _, bad := range []object{
				{"client_name": strings.Repeat("n", 101)}, {"client_name": "a\x00"}, {"client_name": 1},
				{"grant_types": []string{"password"}}, {"response_types": []string{"token"}}, {"token_endpoint_auth_method": "private_key_jwt"},
			} {
				bad["redirect_uris"] = []string{callback}
				f.want(f.register(bad), 400, "invalid_client_metadata")
			}
			f.want(f.register(object{"padding": strings.Repeat("x", 8<<10)}), 413)
		})
		s.run("a confidential client must show its secret", func(f *fixture) {
			r := f.want(f.register(object{"redirect_uris": []string{callback}}), 201)
			id, secret := r.field("client_id"), r.field("client_secret")
			basic := func(secret string) string { return "Basic " + base64.StdEncoding.EncodeToString([]byte(id+":"+secret)) }
			code := f.code("client_id", id, "redirect_uri", "")
			f.want(f.redeem(code, "client_id", id), 401, "invalid_client")
			f.want(f.redeem(code, "client_id", "unknown"), 401, "invalid_client")
			f.want(f.token(redemption(code, "client_id", ""), "Authorization", basic("wrong")), 401, "invalid_client")
			t := f.issued(f.token(redemption(code, "client_id", ""), "Authorization", basic(secret)))
			f.issued(f.refresh(t.refresh, "client_id", id, "client_secret", secret))
		})
		s.run("a client that asked for no refresh token gets none", func(f *fixture) {
			id := f.register(object{"redirect_uris": []string{callback}, "token_endpoint_auth_method": "none", "grant_types": []string{"authorization_code"}}).field("client_id")
			f.equal(f.issued(f.redeem(f.code("client_id", id), "client_id", id)).refresh, "")
			f.want(f.refresh("any", "client_id", id), 400, "unauthorized_client")
		})
		s.run("registrations are limited, and push out only idle clients", func(f *fixture) {
			busy, idle := publicClient(f), publicClient(f)
			t := f.issued(f.redeem(f.code("client_id", busy), "client_id", busy))
			for range 5 {
				f.advance(time.Minute)
				for range 10 {
					publicClient(f)
				}
				f.want(f.register(object{"redirect_uris": []string{callback}}), 429)
			}
			f.want(f.authorize("client_id", idle), 400, "does not know the app")
			f.issued(f.refresh(t.refresh, "client_id", busy))
		})
	})
}

func TestSignIn(t *testing.T) {
	onBothDatabases(t, func(s suite) {
		s.run("only the owner's approval yields a code, once", func(f *fixture) {
			p := f.readPage(f.authorize("redirect_uri", otherCallback))
			f.equal(f.readPage(f.do("GET", p.wait+"&approve=1&code="+p.userCode, "")), p)
			f.want(f.do("POST", p.wait, "approve=1"), 405)
			f.want(f.do("POST", "/authorize/approve", "code="+p.userCode), 404)
			f.want(f.redeem(p.userCode), 400, "invalid_grant")
			f.want(f.do("GET", "/authorize/wait?req="+p.userCode, ""), 400)

			f.check(f.decide(page{userCode: strings.ToLower(strings.Replace(p.userCode, "-", " ", 1))}, true))
			r := f.want(f.do("GET", p.wait, ""), 302)
			back := r.redirected()
			f.equal([]any{strings.HasPrefix(r.header.Get("Location"), otherCallback+"&"), back.Get("state"), back.Get("iss"), len(back.Get("code"))}, []any{true, "a state", f.base, 43})
			f.want(f.do("GET", p.wait, ""), 400)
		})
		s.run("the owner can decline", func(f *fixture) {
			p := f.readPage(f.authorize())
			f.check(f.decide(p, false))
			f.equal(errors.Is(f.decide(p, true), disclosure.ErrNotFound), true)
			back := f.want(f.do("GET", p.wait, ""), 302).redirected()
			f.equal([]string{back.Get("error"), back.Get("code")}, []string{"access_denied", ""})
		})
		s.run("the page shows a client's name as unverified text", func(f *fixture) {
			id := f.register(object{"redirect_uris": []string{callback}, "client_name": "<script>x</script>\u202e"}).field("client_id")
			r := f.want(f.authorize("client_id", id), 200, `&lt;script&gt;x&lt;/script&gt;\u202e`, "unverified", callback)
			f.equal([]any{r.header.Get("X-Frame-Options"), strings.Contains(r.body, "<form")}, []any{"DENY", false})
		})
		s.run("a bad client or redirect is never redirected to", func(f *fixture) {
			id := publicClient(f)
			for _, path := range []string{
				authorizePath("client_id", "unknown"), authorizePath("client_id", "\x00"), authorizePath("redirect_uri", callback+"x"), authorizePath("redirect_uri", ""),
				authorizePath("client_id", id, "redirect_uri", otherCallback), authorizePath() + "&redirect_uri=" + otherCallback,
			} {
				f.equal(f.want(f.do("GET", path, ""), 400).header.Get("Location"), "")
			}
			f.config.OAuth.Redirects = []string{otherCallback}
			f.want(f.authorize("client_id", id), 400)
		})
		s.run("other faults go back to the client, and PKCE S256 is a must", func(f *fixture) {
			for _, c := range [][3]string{
				{"code_challenge", "", "invalid_request"}, {"code_challenge", "short", "invalid_request"},
				{"code_challenge_method", "", "invalid_request"}, {"code_challenge_method", "plain", "invalid_request"},
				{"response_type", "token", "unsupported_response_type"}, {"resource", f.root + "/b/mcp", "invalid_target"},
				{"state", strings.Repeat("s", 1025), "invalid_request"},
			} {
				back := f.want(f.authorize(c[0], c[1]), 302).redirected()
				f.equal([]string{back.Get("error"), back.Get("iss")}, []string{c[2], f.base})
			}
		})
		s.run("sign-ins are limited in number, rate and age", func(f *fixture) {
			first := f.readPage(f.authorize())
			for range disclosure.MaxSignIns - 1 {
				f.readPage(f.authorize())
			}
			for range 10 {
				f.equal(f.want(f.authorize(), 302).redirected().Get("error"), "temporarily_unavailable")
			}
			f.want(f.authorize(), 400, "too many requests")
			f.advance(10 * time.Minute)
			f.equal(errors.Is(f.decide(first, true), disclosure.ErrNotFound), true)
			f.signIn()
		})
	})
}

func TestTokens(t *testing.T) {
	onBothDatabases(t, func(s suite) {
		s.run("a code lasts a minute", func(f *fixture) {
			early, late := f.code(), f.code()
			f.advance(59 * time.Second)
			r := f.want(f.redeem(early, "resource", f.base+"/mcp"), 200, `"expires_in":3600`, `"scope":"memory"`)
			f.equal(r.header.Get("Cache-Control"), "no-store")
			f.advance(time.Second)
			f.want(f.redeem(late), 400, "invalid_grant")
		})
		s.run("a code is bound to its verifier, redirect and client, and spent by a wrong try", func(f *fixture) {
			for _, change := range [][]string{{"code_verifier", verifier + "x"}, {"redirect_uri", otherCallback}, {"client_id", publicClient(f)}} {
				code := f.code()
				f.want(f.redeem(code, change...), 400, "invalid_grant")
				f.want(f.redeem(code), 400, "invalid_grant")
			}
		})
		s.run("malformed requests are named", func(f *fixture) {
			code := f.code()
			f.want(f.redeem(code, "code_verifier", ""), 400, "invalid_request")
			f.want(f.redeem(code, "grant_type", "password"), 400, "unsupported_grant_type")
			f.want(f.redeem(code, "resource", f.root+"/b/mcp"), 400, "invalid_target")
			f.want(f.token(redemption(code)+"&code=again"), 400, "repeated")
			f.want(f.do("GET", "/token?"+redemption(code), ""), 405)
		})
		s.run("replaying a code revokes its grant", func(f *fixture) {
			other, code := f.signIn(), f.code()
			t := f.issued(f.redeem(code))
			f.advance(30 * time.Minute)
			f.want(f.redeem(code), 400, "invalid_grant")
			f.want(f.ping(t.access), 401)
			f.want(f.refresh(t.refresh), 400, "invalid_grant")
			f.want(f.ping(other.access), 200)
		})
		s.run("refresh tokens rotate, and replaying an old one revokes the grant", func(f *fixture) {
			first := f.signIn()
			t := first
			for range 70 {
				f.advance(time.Hour)
				t = f.issued(f.refresh(t.refresh))
			}
			f.want(f.ping(t.access), 200)
			f.want(f.refresh(first.refresh), 400, "invalid_grant")
			f.want(f.ping(t.access), 401)
			f.want(f.refresh(t.refresh), 400, "invalid_grant")
		})
		s.run("of racing redemptions one succeeds", func(f *fixture) {
			code, statuses := f.code(), make([]int, 8)
			var racers sync.WaitGroup
			for i := range statuses {
				racers.Go(func() {
					r, _ := f.try("POST", "/token", redemption(code))
					statuses[i] = r.status
				})
			}
			racers.Wait()
			f.equal([]int{strings.Count(fmt.Sprint(statuses), "200"), strings.Count(fmt.Sprint(statuses), "400"), len(read(f, (*disclosure.Tx).Grants))}, []int{1, 7, 0})
		})
		s.run("access lasts an hour, a refresh token 30 days and a grant 180", func(f *fixture) {
			kept, left := f.signIn(), f.signIn()
			f.advance(time.Hour - time.Second)
			f.want(f.ping(kept.access), 200)
			f.advance(time.Second)
			f.want(f.ping(kept.access), 401)
			f.advance(30*day - time.Hour - time.Second)
			kept = f.issued(f.refresh(kept.refresh))
			f.advance(time.Second)
			f.want(f.refresh(left.refresh), 400, "invalid_grant")
			for range 5 {
				f.advance(29 * day)
				kept = f.issued(f.refresh(kept.refresh))
			}
			f.advance(5 * day)
			f.want(f.refresh(kept.refresh), 400, "invalid_grant")
		})
		s.run("a secret serves one purpose, client, resource and tenant", func(f *fixture) {
			t, code, p := f.signIn(), f.code(), f.readPage(f.authorize())
			f.want(f.ping(t.refresh), 401)
			f.want(f.ping(code), 401)
			f.want(f.refresh(t.access), 400, "invalid_grant")
			f.want(f.refresh(t.refresh, "client_id", publicClient(f)), 400, "invalid_grant")
			f.want(f.do("POST", "/mcp?access_token="+t.access, rpc("ping", nil)), 401)
			for _, site := range []client{f.site("b"), f.site("moved")} {
				f.want(site.ping(t.access), 401)
				f.want(site.refresh(t.refresh), 400, "invalid_grant")
				f.want(site.redeem(code), 400, "invalid_grant")
			}
			f.want(f.site("b").do("GET", p.wait, ""), 400)
			f.want(f.ping(t.access), 200)
			f.issued(f.refresh(t.refresh))
		})
		s.run("only hashes are stored", func(f *fixture) {
			t, code, p := f.signIn(), f.code(), f.readPage(f.authorize())
			clientSecret := f.register(object{"redirect_uris": []string{callback}}).field("client_secret")
			dump := f.dump()
			for _, secret := range []string{t.access, t.refresh, code, clientSecret, strings.TrimPrefix(p.wait, "/authorize/wait?req=")} {
				f.equal([]bool{strings.Contains(dump, secret), strings.Contains(dump, fmt.Sprintf("%x", sha256.Sum256([]byte(secret))))}, []bool{false, true})
			}
		})
		s.run("strangers who use up a client's rate do not stop its refresh", func(f *fixture) {
			t := f.signIn()
			for range 60 {
				f.want(f.refresh("guess"), 400)
			}
			f.want(f.refresh("guess"), 429)
			f.issued(f.refresh(t.refresh))
			f.signIn()
		})
		s.run("disconnecting revokes one grant, or all with their codes", func(f *fixture) {
			first := f.signIn()
			id := read(f, (*disclosure.Tx).Grants)[0].ID
			second, code := f.signIn(), f.code()
			f.equal(write(f, func(tx *disclosure.Tx) (int, error) { return tx.Disconnect(id) }), 1)
			f.want(f.ping(first.access), 401)
			f.want(f.refresh(first.refresh), 400, "invalid_grant")
			f.want(f.ping(second.access), 200)
			f.equal(write(f, (*disclosure.Tx).DisconnectAll), 1)
			f.want(f.ping(second.access), 401)
			f.want(f.redeem(code), 400, "invalid_grant")
		})
	})
}
