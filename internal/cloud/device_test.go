package cloud

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing/iotest"
	"time"

	"cortex/internal/cloud/cloudtest"
	"cortex/internal/cloud/wire"
	"cortex/internal/disclosure"
)

func signedRequests(w *world) {
	d := w.newDevice()
	registration := d.Registration()
	var registered wire.Registered
	w.must(registration.Send().Want(w, 201).Decode(&registered))
	registration.Send().Want(w, 401)
	d.RID = registered.RID

	for _, route := range deviceRoutes {
		request := func() cloudtest.Request { return d.Request(route.method, route.operation, route.body) }
		unsigned, otherBody, otherQuery := request(), request(), request()
		unsigned.Header.Del("X-Cortex-Sig")
		otherBody.Body = append(otherBody.Body, ' ')
		otherQuery.URL += "?x"
		stale := request()
		for _, r := range []cloudtest.Request{unsigned, otherBody, otherQuery} {
			r.Send().Want(w, 401)
		}
		w.pass(301 * time.Second)
		stale.Send().Want(w, 401)

		good := request()
		good.Send().Want(w, 200)
		if route.method != "DELETE" {
			w.pass(299 * time.Second)
			w.restart()
			w.must(w.server.Load().sweep(w.Context()))
			w.wantError(good.Send().Err(), "nonce")
		}
	}

	other := w.newDevice()
	other.Request("POST", "", string(registration.Body)).Send().Want(w, 401)
	other.Request("POST", "", `{}`).Send().Want(w, 400)
	other.RID = "%00"
	other.Request("GET", "/status", nil).Send().Want(w, 404)

	d = w.registered()
	failed := d.Request("PUT", "/export", `{}`)
	failed.Send().Want(w, 400)
	w.wantError(failed.Send().Err(), "nonce")
	if reply := d.Request("GET", "/nothing", nil).Send().Want(w, 404); strings.Contains(string(reply.Body), "gone") {
		w.Errorf("an unknown operation passes for a deleted tenant: %v", reply)
	}
}

// The answer must arrive although the announced body never does.
func refusedBeforeTheBody(w *world) {
	d := w.registered()
	stranger, lost, late := *d, *d, *d
	stranger.Key, lost.RID = w.newDevice().Key, newID()
	late.Now = func() time.Time { return w.now().Add(time.Hour) }
	for _, test := range []struct {
		device         *cloudtest.Device
		length, status int
	}{{&stranger, 100, 401}, {&lost, 100, 404}, {&late, 100, 401}, {d, wire.MaxExportBody + 1, 413}} {
		r := test.device.Request("PUT", "/export", "")
		conn, err := net.Dial("tcp", strings.TrimPrefix(d.Origin, "http://"))
		w.must(err)
		defer conn.Close()
		w.must(conn.SetDeadline(time.Now().Add(15 * time.Second)))
		fmt.Fprintf(conn, "PUT %s HTTP/1.1\r\nHost: cloud\r\nContent-Length: %d\r\n", strings.TrimPrefix(r.URL, d.Origin), test.length)
		w.must(r.Header.Write(conn))
		fmt.Fprint(conn, "\r\n")
		response, err := http.ReadResponse(bufio.NewReader(conn), nil)
		w.must(err)
		response.Body.Close()
		if response.StatusCode != test.status {
			w.Errorf("status %d; want %d", response.StatusCode, test.status)
		}
	}
}

func bodyLimits(w *world) {
	d, s := w.registered(), w.server.Load()
	padded := func(size int) string { return "{}" + strings.Repeat(" ", size-2) }
	d.Request("POST", "/enroll", padded(wire.MaxBody)).Send().Want(w, 200)
	d.Request("POST", "/enroll", padded(wire.MaxBody+1)).Send().Want(w, 413)

	unannounced := httptest.NewRequest("POST", "/api/recover", iotest.HalfReader(strings.NewReader(padded(wire.MaxBody+1))))
	recorder := httptest.NewRecorder()
	if s.ServeHTTP(recorder, unannounced); recorder.Code != 413 {
		w.Errorf("a chunked body over the limit: status %d", recorder.Code)
	}

	var large []string
	for i := range 50 {
		large = append(large, fmt.Sprint(i, strings.Repeat("x", 1990)))
	}
	w.must(d.Push(large...))
	if !s.uploads.TryAcquire(uploadBytes) {
		w.Fatal("an upload's share was not given back")
	}
	w.wantError(d.Push(large...), "503")
	w.must(d.Push()) // taking everything back works while others' uploads fill the service
}

func exports(w *world) {
	d, a := w.connected("likes green tea")
	put := func(body string) cloudtest.Reply { return d.Request("PUT", "/export", body).Send() }
	numbers := func(n int, last string) string { return "[" + strings.Repeat("0.5,", n-1) + last + "]" }
	items := func(item string) string { return `{"version":50,"items":[{"text":"tea at five"},` + item + `]}` }
	for _, body := range []string{
		``, `[]`, `{"version":50}`, `{"version":50,"items":null}`, `{"version":0,"items":[]}`, `{"version":1.5,"items":[]}`,
		items(`null`), items(`{"text":" "}`), items(`{"text":7}`), items("{\"text\":\"\xff\"}"),
		items(`{"text":"` + strings.Repeat("é", 2001) + `"}`),
		items(strings.Repeat(`{"text":"x"},`, 999) + `{"text":"x"}`),
		items(`{"text":"x","embedding":` + numbers(383, "1") + `}`), items(`{"text":"x","embedding":` + numbers(385, "1") + `}`),
		items(`{"text":"x","embedding":` + numbers(384, "1e99") + `}`), items(`{"text":"x","embedding":` + numbers(384, "null") + `}`),
	} {
		put(body).Want(w, 400)
	}
	w.wantRecall(a, "tea", "likes green tea")

	put(items(`{"text":"x\u0000y","embedding":`+numbers(384, "1")+`}`)).Want(w, 200)
	put(`{"version":50,"items":[{"text":"stale tea"}]}`).Want(w, 409)
	put(`{"version":49,"items":[{"text":"stale tea"}]}`).Want(w, 409)
	w.wantRecall(a, "tea", "tea at five")

	var full wire.Export
	for full.Version = 51; len(full.Items) < disclosure.MaxItems; {
		full.Items = append(full.Items, wire.Item{Text: fmt.Sprint("note ", len(full.Items))})
	}
	d.Request("PUT", "/export", full).Send().Want(w, 200)
	if shared := w.status(d).Shared; shared != disclosure.MaxItems {
		w.Errorf("%d items shared", shared)
	}
}

func itemIdentity(w *world) {
	w.config.Limits.Budgets = disclosure.Budgets{Requests: 4, Disclosures: 1}
	w.restart()
	d, a := w.connected("likes tea", "plays chess")
	w.wantRecall(a, "tea", "likes tea")
	w.must(d.Push())
	w.must(d.Push("plays chess", "likes tea"))
	a = w.invited(d)
	w.must(a.SignIn())
	w.wantRecall(a, "chess") // the day's one disclosure is still spent, on the same item
	w.wantRecall(a, "tea", "likes tea")
	if reads := fmt.Sprint(w.status(d).ReadToday); reads != "[{likes tea 2}]" {
		w.Errorf("read today: %s", reads)
	}
	w.wantRecall(a, "chess")
	_, err := a.Recall("tea")
	w.wantError(err, "budget")

	w.connected("likes tea")
	if ids := w.db.Rows(`SELECT DISTINCT id FROM items`); len(ids) != 3 {
		w.Errorf("two tenants' copies of a text share an id: %q", ids)
	}
}

func inbox(w *world) {
	d, a := w.connected()
	w.must(a.Remember("has a cat"))
	w.must(a.Remember("has a dog"))
	w.wantRecall(a, "cat")
	var waiting struct{ Items []disclosure.Proposal }
	w.must(d.Request("GET", "/inbox", nil).Send().Decode(&waiting))
	if len(waiting.Items) != 2 || waiting.Items[0].Text != "has a cat" || !waiting.Items[0].Time.Equal(w.now()) {
		w.Fatalf("inbox: %+v", waiting)
	}
	var acked wire.Acked
	w.must(d.Request("POST", "/inbox/ack", wire.Ack{IDs: []string{waiting.Items[0].ID, "un\x00known"}}).Send().Decode(&acked))
	w.must(d.Request("GET", "/inbox", nil).Send().Decode(&waiting))
	if acked.Removed != 1 || len(waiting.Items) != 1 || waiting.Items[0].Text != "has a dog" {
		w.Errorf("removed %d, leaving %+v", acked.Removed, waiting)
	}
}

func statusOfReads(w *world) {
	want := `{"shared":0,"connected":0,"connected_at":null,"last_used":null,"read_today":[],"read_today_error":null}`
	if got := w.registered().Request("GET", "/status", nil).Send().Body; strings.TrimSpace(string(got)) != want {
		w.Errorf("a new tenant's status: %s", got)
	}
	d, a := w.connected("likes tea", "plays chess")
	connectedAt := w.now().Unix()
	w.pass(time.Minute)
	w.wantRecall(a, "tea", "likes tea")
	w.wantRecall(a, "chess", "plays chess")
	w.must(d.Push("likes tea"))
	if s := w.status(d); s.Connected != 1 || *s.ConnectedAt != connectedAt || *s.LastUsed != connectedAt+60 || fmt.Sprint(s.ReadToday) != "[{likes tea 1}]" {
		w.Errorf("status: %+v", s)
	}
	w.pass(18 * time.Hour)
	if s := w.status(d); s.ReadToday == nil || len(s.ReadToday) > 0 {
		w.Errorf("after midnight: %+v", s)
	}
	w.db.Rows(`ALTER TABLE audit RENAME TO unreadable`)
	if s := w.status(d); s.ReadToday != nil || s.ReadTodayError == nil || s.Shared != 1 {
		w.Errorf("with an unreadable audit: %+v", s)
	}
}

func (w *world) registerFrom(forwardedFor string) cloudtest.Reply {
	r := w.newDevice().Registration()
	r.Header.Set("X-Forwarded-For", forwardedFor)
	return r.Send()
}

func registrationLimits(w *world) {
	for i := range 5 {
		w.registerFrom(fmt.Sprintf("2001:db8::%d", i)).Want(w, 201)
	}
	w.restart()
	w.registerFrom("2001:db8::ffff").Want(w, 429)
	for i := range 25 {
		w.registerFrom(fmt.Sprint("192.0.2.", i)).Want(w, 201)
	}
	w.registerFrom("192.0.2.200").Want(w, 429)
	w.pass(time.Minute)
	w.registerFrom("192.0.2.200").Want(w, 201)
	w.registerFrom("2001:db8::ffff").Want(w, 429)
	w.pass(time.Hour)
	w.config.Limits.Tenants = 32
	w.restart()
	w.registerFrom("2001:db8::ffff").Want(w, 201)
	w.registerFrom("192.0.2.201").Want(w, 503)
	if dump := fmt.Sprint(w.db.Dump()); strings.Contains(dump, "192.0.2.") {
		w.Error("an address is stored")
	}
}

func forwardedAddresses(w *world) {
	w.config.Limits.RegistrationsPerHour = 1
	w.restart()
	w.registerFrom("192.0.2.1").Want(w, 201)
	for _, same := range []string{"198.51.100.7, 192.0.2.1", "192.0.2.1:4711", "::ffff:192.0.2.1", "192.0.2.1, 127.0.0.2"} {
		w.registerFrom(same).Want(w, 429)
	}
	w.config.TrustedProxies = nil
	w.restart()
	w.registerFrom("192.0.2.2").Want(w, 201)
	w.registerFrom("192.0.2.3").Want(w, 429)
}
