package text

import (
	"strings"
	"time"
)

// Asks is the trait of a text that ends in a question.
const Asks uint64 = 1

// Traits returns what ranking wants to know of a text said at the given time,
// beyond its terms. The index keeps the bits without reading them.
func Traits(s string, _ time.Time) uint64 {
	if s = strings.TrimSpace(s); strings.HasSuffix(s, "?") || strings.HasSuffix(s, "？") {
		return Asks
	}
	return 0
}
