// Masking prints what credential masking changes in the turns on standard
// input, which bench/extraction/turns.py writes.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"strings"

	"cortex/internal/credential"
)

func main() {
	turns, changed := 0, 0
	for input := json.NewDecoder(os.Stdin); input.More(); turns++ {
		var turn struct{ Speaker, Text string }
		if err := input.Decode(&turn); err != nil {
			log.Fatal(err)
		}
		masked, count := credential.Mask(turn.Text)
		changed += min(count, 1)
		for line := range strings.Lines(turn.Text) {
			if count > 0 && !strings.Contains(masked, line) {
				fmt.Printf("turn %d, %s: %.200q\n", turns+1, turn.Speaker, line)
			}
		}
	}
	fmt.Printf("%d of %d turns changed\n", changed, turns)
}
