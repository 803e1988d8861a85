package foldersync

import (
	"bytes"
	"crypto/rand"
	"slices"
	"strings"
	"unicode/utf8"

	"cortex/internal/memory"
	"cortex/internal/secret"
)

const (
	// A passphrase needs this many characters that do not follow from those
	// before them, or more if they are all digits.
	minSurprises      = 14
	minDigitSurprises = 20

	maxPassphrase = 1024
)

// NewPassphrase returns 150 random bits in groups that are easy to type.
func NewPassphrase() *secret.Buffer {
	const alphabet, groups, width = "0123456789abcdefghjkmnpqrstvwxyz", 6, 6
	phrase := secret.New(groups*width - 1)
	b := phrase.Bytes()
	rand.Read(b)
	for i := range b {
		if b[i] = alphabet[int(b[i])%len(alphabet)]; i%width == width-1 {
			b[i] = '-'
		}
	}
	return phrase
}

// checkStrength refuses what a guesser who holds the folder would try early.
// It cannot know every quotation, which is why the default is generated.
func checkStrength(passphrase []byte) error {
	if len(passphrase) > maxPassphrase || !utf8.Valid(passphrase) {
		return memory.Invalidf("the passphrase must be UTF-8 text of at most %d bytes", maxPassphrase)
	}
	need := minSurprises
	if len(bytes.Trim(passphrase, "0123456789 -")) == 0 {
		need = minDigitSurprises
	}
	if surprises(passphrase) < need {
		return memory.Invalidf("the passphrase is too weak: anyone who gets the folder can guess at it without limit. " +
			"Use five or more unrelated words, or give none and Cortex generates one")
	}
	return nil
}

// surprises counts the characters that are not part of a repeat, of a run along
// the alphabet or the keyboard, or of a stock word. One outside ASCII counts twice.
func surprises(passphrase []byte) (count int) {
	const (
		runs  = "abcdefghijklmnopqrstuvwxyz zyxwvutsrqponmlkjihgfedcba 01234567890 09876543210 qwertyuiop asdfghjkl zxcvbnm 1qaz2wsx3edc4rfv 1q2w3e4r5t6y"
		stock = "password passw0rd p@ssw0rd passphrase letmein iloveyou welcome changeme administrator secret cortex"
	)
	text := bytes.ToLower(passphrase)
	defer clear(text)
	words := strings.Fields(stock)
	for i := 0; i < len(text); {
		rest := text[i:]
		_, size := utf8.DecodeRune(rest)
		worth := min(size, 2)
		if w := slices.IndexFunc(words, func(w string) bool { return bytes.HasPrefix(rest, []byte(w)) }); w >= 0 {
			size, worth = len(words[w]), 2
		} else if start := i + size - max(3, 2*size); start >= 0 {
			if last := text[start : i+size]; bytes.Contains([]byte(runs), last) || bytes.Contains(text[:i], last) {
				worth = 0
			}
		}
		count += worth
		i += size
	}
	return count
}
