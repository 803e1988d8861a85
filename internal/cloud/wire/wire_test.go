package wire

import (
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

var (
	testKey = ed25519.NewKeyFromSeed(bytes.Repeat([]byte{7}, ed25519.SeedSize))
	testNow = time.Unix(1_800_000_000, 0)
)

func signed(method, target, body string) http.Header {
	r := httptest.NewRequest(method, target, nil)
	Sign(r, []byte(body), testKey, testNow)
	return r.Header
}

// The signature was made by OpenSSL over the message that docs/operating-cloud.md describes.
func TestVerifiesAnotherImplementation(t *testing.T) {
	h := http.Header{}
	h.Set("x-cortex-key", "bPOGn7co4w6pvl/eXF70s6BX2zFfPIYdtKU9EhfYUJQ=")
	h.Set("x-cortex-ts", "1800000000")
	h.Set("x-cortex-nonce", "AAECAwQFBgcICQoLDA0ODw")
	h.Set("x-cortex-sig", "c64Zg7AN7htfEfXiAW277f3KM5LtlE8hwbL/q5jBcWLNSgzsZDdEhz89tOoXhoO9qd6ai0PM6JsJ94wHBcAACA==")
	s, err := ReadSignature(h, testNow)
	if err != nil || !s.Verify("POST", "/api/tenants/x/enroll?a=%20b", []byte("{}")) {
		t.Fatalf("not verified; error %v", err)
	}
}

func TestSignatureCoversEveryField(t *testing.T) {
	verify := func(h http.Header, method, target, body string) bool {
		s, err := ReadSignature(h, testNow)
		return err == nil && s.Verify(method, target, []byte(body))
	}
	h := signed("PUT", "/a?b", "body")
	if !verify(h, "PUT", "/a?b", "body") {
		t.Fatal("the signed request is refused")
	}
	if verify(h, "POST", "/a?b", "body") || verify(h, "PUT", "/a", "body") || verify(h, "PUT", "/a?b", "") {
		t.Error("another request is accepted")
	}
	for name, value := range map[string]string{headerTime: "1800000001", headerNonce: strings.Repeat("A", 22)} {
		changed := h.Clone()
		changed.Set(name, value)
		if verify(changed, "PUT", "/a?b", "body") {
			t.Errorf("a changed %s is accepted", name)
		}
	}
}

func TestSkew(t *testing.T) {
	h := signed("GET", "/", "")
	for seconds, ok := range map[time.Duration]bool{-301: false, -300: true, 300: true, 301: false} {
		if _, err := ReadSignature(h, testNow.Add(seconds*time.Second)); (err == nil) != ok {
			t.Errorf("%d s apart: error %v", seconds, err)
		}
	}
}

func TestKeyThatAnyoneCanSignFor(t *testing.T) {
	identity := append([]byte{1}, make([]byte, 31)...)
	s := Signature{Key: identity, value: append(bytes.Clone(identity), make([]byte, 32)...)}
	if !ed25519.Verify(s.Key, s.message("GET", "/", nil), s.value) {
		t.Skip("the standard library now refuses this key itself")
	}
	if s.Verify("GET", "/", nil) {
		t.Error("a small-order key is accepted")
	}
}

// Whatever is accepted has one spelling, or a nonce could be replayed under another.
func FuzzReadSignature(f *testing.F) {
	h := signed("GET", "/", "")
	f.Add(h.Get(headerKey), h.Get(headerTime), h.Get(headerNonce), h.Get(headerSignature))
	f.Add(h.Get(headerKey), "+1800000000", strings.Repeat("B", 22), h.Get(headerSignature))
	f.Fuzz(func(t *testing.T, key, ts, nonce, sig string) {
		s, err := ReadSignature(http.Header{headerKey: {key}, headerTime: {ts}, headerNonce: {nonce}, headerSignature: {sig}}, testNow)
		if err != nil {
			return
		}
		raw, _ := base64.RawURLEncoding.DecodeString(nonce)
		if base64.RawURLEncoding.EncodeToString(raw) != nonce || !strings.HasSuffix(string(s.message("", "", nil)), "\n"+ts+"\n"+nonce) {
			t.Errorf("accepted time %q and nonce %q", ts, nonce)
		}
		s.Verify("GET", "/", nil)
	})
}

func TestRecoveryCodeAsCopiedFromPaper(t *testing.T) {
	want := HashRecoveryCode("A0B1-C2D3")
	for _, typed := range []string{"a0b1c2d3", " AOBl – C2D3\n", "Ａ0BI C2D3"} {
		if !bytes.Equal(HashRecoveryCode(typed), want) {
			t.Errorf("%q is another code", typed)
		}
	}
	if bytes.Equal(HashRecoveryCode("A0B1-C2D4"), want) {
		t.Error("two codes are one")
	}
}

func TestOrigin(t *testing.T) {
	for address, want := range map[string]string{
		" https://Cloud.Example.com:443/\n": "https://cloud.example.com",
		"http://127.0.0.1:8787":             "http://127.0.0.1:8787",
		"http://[::1]:8787/":                "http://[::1]:8787",
		"http://localhost":                  "http://localhost",
		"http://cloud.example.com":          "",
		"http://127.0.0.1.example.com":      "",
		"http://localhost@example.com":      "",
		"https://example.com/path":          "",
		"cloud.example.com":                 "",
		"":                                  "",
	} {
		if got, err := Origin(address); got != want || (err == nil) != (want != "") {
			t.Errorf("Origin(%q) = %q, %v; want %q", address, got, err, want)
		}
	}
}
