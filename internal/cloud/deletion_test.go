package cloud

import (
	"crypto/ed25519"
	"encoding/json"
	"net/url"
	"strings"
	"time"

	"cortex/internal/cloud/cloudtest"
	"cortex/internal/cloud/wire"
	"cortex/internal/cortextest"
)

func (w *world) recoverWith(code string) cloudtest.Reply {
	body, _ := json.Marshal(wire.Recovery{Code: code})
	return cloudtest.Request{Method: "POST", URL: w.config.BaseURL + "/api/recover", Body: body}.Send()
}

func deletion(w *world) {
	d := w.registered()
	w.must(d.Push("likes tea"))
	a := w.invited(d)
	w.registerClient(a, "Muse")
	_, err := a.Consent() // one left waiting
	w.must(err)
	w.must(a.SignIn())
	w.wantRecall(a, "tea", "likes tea")
	w.must(a.Remember("has a cat"))
	before := w.db.Dump()
	for _, table := range strings.Fields("tenants cloud_tenants items indexes disclosed inbox audit rates clients sign_ins grants tokens") {
		if len(before[table]) == 0 {
			w.Errorf("the test leaves %s empty", table)
		}
	}

	d.Request("DELETE", "", nil).Send().Want(w, 200)
	traces := []string{d.RID, a.Issuer, string(d.Key.Public().(ed25519.PublicKey))}
	for _, trace := range traces {
		if files := cortextest.FilesHolding(w, w.config.DataDir, trace); len(files) > 0 {
			w.Errorf("%q still hold %q", files, trace)
		}
	}
	w.db.WantNoTenant(traces...)
	w.wantRecallRefused(a, 404)
	w.wantError(d.Push("back again"), `"gone":"`+d.RID)

	w.pass(2 * time.Hour)
	w.must(w.server.Load().sweep(w.Context()))
	if dump := w.db.Dump(); len(dump["cloud_nonces"])+len(dump["cloud_rates"]) > 0 {
		w.Error("nonces or rates outlast the sweep")
	}
}

func recovery(w *world) {
	d, a := w.connected("likes tea")
	code := wire.RecoveryCode(d.Key)
	for _, wrong := range []string{"", wire.RecoveryCode(w.newDevice().Key), code[:len(code)-1]} {
		w.recoverWith(wrong).Want(w, 404)
	}
	thief := *a
	thief.Access, thief.Refresh = code, code
	w.wantRecallRefused(&thief, 401)
	w.wantError(thief.Renew().Err(), "invalid_grant")
	cloudtest.Get(d.Origin+"/recover?code="+code).Want(w, 200)
	w.wantRecall(a, "tea", "likes tea")

	byForm := cloudtest.Request{Method: "POST", URL: d.Origin + "/recover", Body: []byte(url.Values{"code": {" " + strings.ToLower(code)}}.Encode())}
	byForm.Send().Want(w, 200)
	w.db.WantNoTenant(d.RID)
	byForm.Send().Want(w, 404)
}

func expiry(w *world) {
	const day = 24 * time.Hour
	neverPushed := w.registered()
	idle, _ := w.connected("likes tea")
	deviceOnly, _ := w.connected("likes tea")
	renewing, renewer := w.connected("likes tea")
	calling, caller := w.connected("likes tea")
	wantAfter := func(d time.Duration, alive ...*cloudtest.Device) {
		w.Helper()
		w.pass(d)
		w.must(w.server.Load().sweep(w.Context()))
		rids := w.db.Rows(`SELECT id FROM tenants`)
		for _, device := range alive {
			if !strings.Contains(strings.Join(rids, " "), device.RID) {
				w.Fatal("a tenant expired early")
			}
		}
		if len(rids) != len(alive) {
			w.Fatalf("%d tenants remain; want %d", len(rids), len(alive))
		}
	}
	w.pass(30 * time.Minute)
	w.wantRecall(caller, "tea", "likes tea")
	w.pass(20*day - 30*time.Minute)
	w.must(renewer.Renew().Decode(renewer))
	w.status(deviceOnly)

	wantAfter(70*day, neverPushed, idle, deviceOnly, renewing, calling)
	wantAfter(time.Second, deviceOnly, renewing, calling)
	wantAfter(time.Hour, deviceOnly, renewing)
	wantAfter(20 * day)
	w.db.WantNoTenant()
}
