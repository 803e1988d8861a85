package credential

import (
	"strings"
	"testing"
	"unicode/utf8"
)

// Keys are assembled here so that no scanner takes this file for a leak.
var random = strings.Repeat("aB3dE6gH9", 5)

// secrets has the part that must go between ‹ and ›.
var secrets = []string{
	"use ‹sk-ant-api03-" + random + "›.",
	"‹ghp_" + random[:36] + "› and ‹xoxb-1234-" + random + "›",
	"(‹AKIA" + "IOSFODNN7EXAMPLE›)",
	"我的密钥是‹sk-" + random + "›别告诉别人",
	"https://maps.example/api?key=‹AIza" + random[:35] + "›&q=1",
	"cookie ‹eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0." + random + "›",
	"postgres://app:‹p@ss:word›@db.internal:5432/main",
	"redis://:‹hunter2›@localhost",
	"export DEPLOY_TOKEN=‹q7x9k2m4p8›",
	`{"client_secret": "‹` + random + `›", "name": "x"}`,
	"db.password = '‹Tr0ub4dor!x›'",
	"Authorization: Bearer ‹" + random + "›",
	"-----BEGIN OPENSSH PRIVATE KEY-----\n‹" + random + "\n" + random + "==›\n-----END OPENSSH PRIVATE KEY-----\nfor the bastion",
	"-----BEGIN RSA PRIVATE KEY-----\r\n‹" + random + "›\r\nand the rest was cut off",
}

var harmless = []string{
	"commit 3f786850e387550fdab836ed7e6dc881de23001b fixed it",
	"sha256: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
	"id 123e4567-e89b-12d3-a456-426614174000",
	"My secret: patience. The password is in the drawer.",
	"see the sk-learn-model-selection-2 notes and the task-force-on-climate-disclosure-2024",
	"https://example.com:8080/a@b and ssh://git@example.com/repo",
	"token = base64.b64encode(raw) and password=${DB_PASSWORD} and api_key=YOUR_API_KEY_1234",
	"postgres://user:<password>@host",
	"max_token: 12345678, the Bearer of bad news",
	"-----BEGIN CERTIFICATE-----\n" + random + "\n-----END CERTIFICATE-----",
}

func TestMask(t *testing.T) {
	for _, marked := range secrets {
		want, wantCount := marked, strings.Count(marked, "‹")
		for range wantCount {
			want = want[:strings.Index(want, "‹")] + Placeholder + want[strings.Index(want, "›")+len("›"):]
		}
		text := strings.NewReplacer("‹", "", "›", "").Replace(marked)
		if got, count := Mask(text); got != want || count != wantCount {
			t.Errorf("Mask(%q) = %q, %d; want %q", text, got, count, want)
		}
		if again, count := Mask(want); again != want || count != 0 {
			t.Errorf("masking %q again gave %q, %d", want, again, count)
		}
	}
	for _, text := range harmless {
		if got, count := Mask(text); got != text || count != 0 {
			t.Errorf("Mask(%q) = %q, %d", text, got, count)
		}
	}
}

func FuzzMask(f *testing.F) {
	for _, text := range append(harmless, secrets...) {
		f.Add(strings.NewReplacer("‹", "", "›", "").Replace(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		masked, count := Mask(text)
		if count == 0 && masked != text || strings.Count(masked, Placeholder) < count || utf8.ValidString(text) && !utf8.ValidString(masked) {
			t.Errorf("Mask(%q) = %q, %d", text, masked, count)
		}
	})
}
