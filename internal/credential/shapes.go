package credential

import (
	"slices"
	"strings"
)

const shortestKey = 20

// issuers lists the prefixes that services give their keys, each with the
// least length of the whole key.
var issuers = [...]struct {
	prefix string
	length int
}{
	{"sk-", 23}, {"sk_live_", 24}, {"sk_test_", 24}, {"rk_live_", 24}, {"whsec_", 30},
	{"ghp_", 24}, {"gho_", 24}, {"ghu_", 24}, {"ghs_", 24}, {"ghr_", 24}, {"github_pat_", 32}, {"glpat-", 26},
	{"xoxb-", 24}, {"xoxp-", 24}, {"xoxa-", 24}, {"xoxs-", 24}, {"xapp-", 24},
	{"AIza", 35}, {"GOCSPX-", 28}, {"ya29.", 40}, {"hf_", 33}, {"gsk_", 40}, {"xai-", 40},
	{"npm_", 36}, {"pypi-AgE", 50}, {"SG.", 60}, {"dop_v1_", 60}, {"shpat_", 36}, {"tskey-", 30},
	{"AGE-SECRET-KEY-1", 60},
}

func isKey(word string) bool {
	if strings.HasPrefix(word, "AKIA") || strings.HasPrefix(word, "ASIA") { // an AWS key id
		return len(word) == 20 && word == strings.ToUpper(word) && !strings.ContainsAny(word, "-_.")
	}
	if strings.HasPrefix(word, "eyJ") { // a JSON Web Token
		return strings.Count(word, ".") == 2 && strings.Contains(word, ".eyJ")
	}
	for _, issuer := range issuers {
		if body, ok := strings.CutPrefix(word, issuer.prefix); ok && len(word) >= issuer.length {
			return !isSlug(body)
		}
	}
	return false
}

// isSlug tells a name such as sk-learn-model-selection-2 from a key: it is
// made of short lower-case words.
func isSlug(s string) bool {
	words := strings.FieldsFunc(s, func(r rune) bool { return r == '-' || r == '_' || r == '.' })
	return s == strings.ToLower(s) && !slices.ContainsFunc(words, func(w string) bool { return len(w) > 15 })
}

// urlPassword finds the password in "://user:password@host".
func urlPassword(rest string) (start, end int) {
	const scheme = len("://")
	authority := rest[scheme:]
	if n := strings.IndexAny(authority, "/ \t\r\n\"<>"); n >= 0 {
		authority = authority[:n]
	}
	colon, at := strings.IndexByte(authority, ':'), strings.LastIndexByte(authority, '@')
	if colon < 0 || at <= colon+1 || isPlaceholder(authority[colon+1:at]) {
		return 0, 0
	}
	return scheme + colon + 1, scheme + at
}

// privateKey finds the body of a PEM block, given what follows "-----BEGIN".
// A block that was cut off is masked as far as it looks like one.
func privateKey(rest string) (start, end int) {
	label, body, ok := strings.Cut(rest, "-----")
	if !ok || len(label) > 40 || !strings.Contains(label, "PRIVATE KEY") {
		return 0, 0
	}
	length := strings.Index(body, "-----END")
	if length < 0 {
		length = 0
		for line := range strings.Lines(body) {
			if strings.Contains(strings.TrimSpace(line), " ") {
				break
			}
			length += len(line)
		}
	}
	if key := strings.TrimSpace(body[:length]); key != Placeholder && len(key) >= shortestKey { // prose may name the two lines
		start = len(rest) - len(strings.TrimLeft(body, " \t\r\n"))
		return start, start + len(key)
	}
	return 0, 0
}

// assignment finds the value in NAME=value, name: value or "name": "value",
// where the name says that it is secret.
func assignment(name, rest string) (start, end int) {
	afterName := strings.TrimLeft(rest, `"' `)
	if afterName == "" || afterName[0] != '=' && afterName[0] != ':' || !namesSecret(name) {
		return 0, 0
	}
	return value(rest, len(rest)-len(strings.TrimLeft(afterName[1:], `="' `+"`")), 8)
}

func namesSecret(name string) bool {
	name = strings.ReplaceAll(strings.ToLower(name), "-", "_")
	for _, suffix := range [...]string{
		"token", "secret", "password", "passwd", "_pass", "_pwd", "apikey", "api_key",
		"access_key", "secret_key", "private_key", "accountkey",
	} {
		if strings.HasSuffix(name, suffix) {
			return true
		}
	}
	return false
}

// value finds a literal secret that begins at rest[start], as opposed to a
// word of prose or an expression in code.
func value(rest string, start, shortest int) (int, int) {
	literal := rest[start:]
	if n := strings.IndexFunc(literal, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune("\"'`,;&", r) }); n >= 0 {
		literal = literal[:n]
	}
	literal = strings.TrimRight(literal, ".)")
	mixed := strings.ContainsAny(literal, "0123456789") && strings.ToUpper(literal) != strings.ToLower(literal)
	long := len(literal) >= shortestKey && !strings.ContainsAny(literal, "._") && !isSlug(literal)
	if len(literal) < shortest || !mixed && !long || isPlaceholder(literal) || strings.ContainsAny(literal, "([") || strings.Contains(literal, "://") {
		return 0, 0
	}
	return start, start + len(literal)
}

func isPlaceholder(s string) bool {
	return strings.IndexByte("$<{[%*", s[0]) >= 0 || strings.HasPrefix(strings.ToLower(s), "your")
}
