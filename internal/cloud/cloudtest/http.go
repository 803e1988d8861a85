// Package cloudtest plays the parties around Cortex Cloud in tests: a device,
// an assistant with its user's browser, and an operator who runs the real binary.
package cloudtest

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"cortex/internal/cloud/wire"
)

var client = &http.Client{
	Timeout:       time.Minute,
	Transport:     &http.Transport{MaxIdleConnsPerHost: 64},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// A Request can be changed before it is sent, and sent more than once.
type Request struct {
	Method, URL string
	Header      http.Header
	Body        []byte
}

// A Reply has Status 0, and the error as its Body, if there was none.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// Get fetches a URL.
func Get(url string) Reply { return Request{Method: http.MethodGet, URL: url}.Send() }

// Send follows no redirect.
func (r Request) Send() Reply {
	request, err := http.NewRequestWithContext(context.Background(), r.Method, r.URL, bytes.NewReader(r.Body))
	if err != nil {
		return Reply{Body: []byte(err.Error())}
	}
	if r.Header != nil {
		request.Header = r.Header.Clone()
	}
	response, err := client.Do(request)
	if err != nil {
		return Reply{Body: []byte(err.Error())}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return Reply{Body: []byte(err.Error())}
	}
	return Reply{response.StatusCode, response.Header, body}
}

// String leaves out the head of a page.
func (r Reply) String() string {
	return fmt.Sprintf("status %d: %.600s", r.Status, r.Body[max(0, bytes.Index(r.Body, []byte("<h1>"))):])
}

// Err returns r as an error.
func (r Reply) Err() error { return errors.New(r.String()) }

// Decode returns r as an error unless it is a success. V may be nil.
func (r Reply) Decode(v any) error {
	if r.Status/100 != 2 {
		return r.Err()
	}
	if v == nil {
		return nil
	}
	return json.Unmarshal(r.Body, v)
}

// Want ends the test unless r has this status.
func (r Reply) Want(t testing.TB, status int) Reply {
	t.Helper()
	if r.Status != status {
		t.Fatalf("got %v; want status %d", r, status)
	}
	return r
}

// Callback starts a server for an assistant's redirect URI, and returns the URI.
func Callback(t testing.TB) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><p id="back">Back in the app</p>`)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/callback"
}

// A Device makes signed requests, right or wrong.
type Device struct {
	Origin string
	Key    ed25519.PrivateKey
	RID    string
	Now    func() time.Time

	version int64
}

// NewDevice returns a device that has a key and has yet to register.
func NewDevice(origin string) *Device {
	_, key, _ := ed25519.GenerateKey(nil)
	return &Device{Origin: origin, Key: key, Now: time.Now}
}

// Request signs a call of an operation, such as "/status", on the device's tenant.
// A body that is not a string is sent as JSON.
func (d *Device) Request(method, operation string, body any) Request {
	r := Request{Method: method, URL: d.Origin + "/api/tenants"}
	if d.RID != "" {
		r.URL += "/" + d.RID + operation
	}
	if text, ok := body.(string); ok {
		r.Body = []byte(text)
	} else if body != nil {
		r.Body, _ = json.Marshal(body)
	}
	signed, _ := http.NewRequestWithContext(context.Background(), method, r.URL, nil)
	wire.Sign(signed, r.Body, d.Key, d.Now())
	r.Header = signed.Header
	return r
}

// Registration returns the request that Register sends.
func (d *Device) Registration() Request {
	return d.Request(http.MethodPost, "", wire.Registration{
		PublicKey: d.Key.Public().(ed25519.PublicKey), RecoveryHash: wire.HashRecoveryCode(wire.RecoveryCode(d.Key)),
	})
}

// Register creates the device's tenant.
func (d *Device) Register() error {
	var reply wire.Registered
	err := d.Registration().Send().Decode(&reply)
	d.RID = reply.RID
	return err
}

// Push replaces the export.
func (d *Device) Push(texts ...string) error {
	d.version++
	export := wire.Export{Version: d.version, Items: []wire.Item{}}
	for _, text := range texts {
		export.Items = append(export.Items, wire.Item{Text: text})
	}
	return d.Request(http.MethodPut, "/export", export).Send().Decode(nil)
}

// Enroll returns a new link.
func (d *Device) Enroll() (string, error) {
	var link wire.Link
	err := d.Request(http.MethodPost, "/enroll", "{}").Send().Decode(&link)
	return link.MCPURL, err
}

// Connect registers, exports texts and signs an assistant in.
func (d *Device) Connect(callback string, texts ...string) (*Assistant, error) {
	if err := d.Register(); err != nil {
		return nil, err
	}
	if err := d.Push(texts...); err != nil {
		return nil, err
	}
	link, err := d.Enroll()
	if err != nil {
		return nil, err
	}
	assistant := NewAssistant(link, callback)
	return assistant, assistant.SignIn()
}
