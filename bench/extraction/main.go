// Extraction draws the samples from which extraction's precision and coverage
// are judged. It reads turns as JSON Lines of {"speaker", "text"} on standard
// input and prints a seeded random sample, to be labelled by reading it.
//
//	go run ./bench/extraction -facts 300 < turns.jsonl
//	go run ./bench/extraction -turns 400 < turns.jsonl
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"

	"cortex/internal/knowledge/extract"
)

type turn struct{ Speaker, Text string }

func main() {
	facts := flag.Int("facts", 0, "print this many extracted facts, each with its turn")
	turns := flag.Int("turns", 0, "print this many turns, each with its extracted facts")
	seed := flag.Uint64("seed", 1, "the seed of the sample")
	flag.Parse()

	var byFact, byTurn []string
	for input := json.NewDecoder(os.Stdin); input.More(); {
		var t turn
		if err := input.Decode(&t); err != nil {
			log.Fatal(err)
		}
		quoted := fmt.Sprintf("%s: %q", t.Speaker, t.Text)
		withFacts := quoted
		for _, s := range extract.Statements(t.Text, t.Speaker) {
			if s.Effect != extract.Denies {
				fact := fmt.Sprintf("\n\t%s | %s | %s", s.Subject, s.Predicate, s.Object)
				if s.Effect == extract.Formerly {
					fact += " (formerly)"
				}
				byFact, withFacts = append(byFact, quoted+fact), withFacts+fact
			}
		}
		byTurn = append(byTurn, withFacts)
	}
	log.Printf("%d facts in %d turns", len(byFact), len(byTurn))
	random := rand.New(rand.NewPCG(*seed, 0))
	printSample(random, byFact, *facts)
	printSample(random, byTurn, *turns)
}

func printSample(random *rand.Rand, all []string, n int) {
	for number, i := range random.Perm(len(all))[:min(n, len(all))] {
		fmt.Printf("%d. %s\n", number+1, all[i])
	}
}
