package cloud

import (
	"net/url"
	"reflect"
	"strings"

	"cortex/internal/cloud/cloudtest"
	"cortex/internal/cloud/wire"
	"cortex/internal/disclosure"
	"cortex/internal/oauth"
)

// tenantsAreApart offers everything that tenant A holds to every route of B.
func tenantsAreApart(w *world) {
	deviceA, a := w.connected("A likes tea")
	deviceB, b := w.connected("B likes tea")
	w.must(b.Remember("B has a cat"))
	linkA, linkB := strings.TrimPrefix(a.Issuer, deviceA.Origin+linkPrefix), strings.TrimPrefix(b.Issuer, deviceB.Origin+linkPrefix)
	rowsOfB := func() (rows [][]string) {
		for _, table := range []string{"cloud_tenants", "items", "inbox", "grants", "tokens", "audit"} {
			rows = append(rows, w.db.Rows(`SELECT * FROM `+table+` WHERE tenant = $1`, deviceB.RID))
		}
		return rows
	}
	before := rowsOfB()
	onB := func(r cloudtest.Request, from *cloudtest.Assistant) cloudtest.Request {
		r.URL = strings.Replace(r.URL, from.Issuer, b.Issuer, 1)
		return r
	}

	// A's key, signature and token on B's device routes; a link in place of a rid.
	for _, route := range deviceRoutes {
		thief := *deviceA
		thief.RID = deviceB.RID
		thief.Request(route.method, route.operation, route.body).Send().Want(w, 401)

		moved := deviceA.Request(route.method, route.operation, route.body)
		moved.URL = strings.Replace(moved.URL, deviceA.RID, deviceB.RID, 1)
		moved.Header.Set("X-Cortex-Key", deviceB.Request("GET", "", nil).Header.Get("X-Cortex-Key"))
		moved.Send().Want(w, 401)

		moved.Header = a.Call("", nil).Header
		moved.Send().Want(w, 401)

		thief.RID = linkB
		thief.Request(route.method, route.operation, route.body).Send().Want(w, 404)
	}
	var waiting struct{ Items []disclosure.Proposal }
	w.must(deviceA.Request("GET", "/inbox", nil).Send().Decode(&waiting))
	var acked wire.Acked
	w.must(deviceA.Request("POST", "/inbox/ack", wire.Ack{IDs: w.db.Rows(`SELECT id FROM inbox`)}).Send().Decode(&acked))
	if len(waiting.Items) != 0 || acked.Removed != 0 {
		w.Errorf("A sees %v and removed %d of B's proposals", waiting.Items, acked.Removed)
	}

	// A's tokens on B's assistant routes; a rid in place of a link.
	thief := *a
	thief.Issuer = b.Issuer
	w.wantRecallRefused(&thief, 401)
	w.wantError(thief.Remember("planted"), "401")
	w.wantError(thief.Renew().Err(), "invalid_grant")
	thief.Issuer = deviceB.Origin + linkPrefix + deviceB.RID
	w.wantRecallRefused(&thief, 404)
	for _, climb := range []string{"/../", "/%2e%2e/", "%2f..%2f"} {
		thief.Issuer = a.Issuer + climb + linkB
		if texts, err := thief.Recall("tea"); err == nil {
			w.Errorf("through %s: %q", climb, texts)
		}
	}
	for _, path := range []string{
		linkPrefix + linkA + oauth.ServerMetadataPath, oauth.ServerMetadataPath + linkPrefix + linkA,
		linkPrefix + linkA + oauth.ResourceMetadataPath, oauth.ResourceMetadataPath + linkPrefix + linkA + "/mcp",
	} {
		if body := string(cloudtest.Get(deviceA.Origin+path).Want(w, 200).Body); !strings.Contains(body, a.Issuer) || strings.Contains(body, linkB) || strings.Contains(body, deviceA.RID) {
			w.Errorf("%s: %s", path, body)
		}
	}
	w.wantRecall(a, "tea", "A likes tea")

	// A's open link does not open B's.
	a = w.invited(deviceA)
	_, err := cloudtest.NewAssistant(b.Issuer, w.callback).Consent()
	w.wantError(err, "already been used")
	if after := rowsOfB(); !reflect.DeepEqual(before, after) {
		w.Errorf("B's rows changed from\n%q to\n%q", before, after)
	}
	w.wantRecall(b, "tea", "B likes tea")

	// With B's link open too: A's client, consent form, sign-in and code.
	b = w.invited(deviceB)
	w.registerClient(a, "A's app")
	thief = *a
	thief.Issuer = b.Issuer
	cloudtest.Get(thief.AuthorizeURL()).Want(w, 400)
	w.wantError(thief.Redeem("any").Err(), "invalid_client")
	a.ClientID, thief.ClientID = b.ClientID, b.ClientID

	allowA, err := a.Consent()
	w.must(err)
	allowB, err := b.Consent()
	w.must(err)
	onB(allowA, a).Send().Want(w, 403)
	formA, _ := url.ParseQuery(string(allowA.Body))
	formB, _ := url.ParseQuery(string(allowB.Body))
	mixed := onB(allowA, a)
	mixed.Body = []byte(url.Values{"req": formB["req"], "csrf": formA["csrf"]}.Encode())
	mixed.Send().Want(w, 403)

	wait := cloudtest.Request{Method: "GET", URL: deviceA.Origin + allowA.Send().Want(w, 303).Header.Get("Location")}
	onB(wait, a).Send().Want(w, 400)
	back, err := url.Parse(wait.Send().Want(w, 302).Header.Get("Location"))
	w.must(err)
	w.wantError(thief.Redeem(back.Query().Get("code")).Err(), "invalid_grant")
	w.must(a.Redeem(back.Query().Get("code")).Decode(a))
	w.wantRecall(a, "tea", "A likes tea")

	// A's recovery code deletes A alone.
	w.recoverWith(wire.RecoveryCode(deviceA.Key)).Want(w, 200)
	w.must(b.SignIn())
	w.wantRecall(b, "tea", "B likes tea")
}
