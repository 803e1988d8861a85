// Chatexport writes a made-up ChatGPT export of a given size to standard output,
// for measuring imports:
//
//	go run ./bench/chatexport -mb 1000 > conversations.json
//
// Its words follow Zipf's law.
// The first message holds the word "aardvark", and no other does.
package main

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"strings"
)

type object = map[string]any

func main() {
	megabytes := flag.Int("mb", 100, "size in megabytes")
	flag.Parse()
	random := rand.New(rand.NewPCG(1, 2))
	ranks := rand.NewZipf(random, 1.2, 2, 200_000)
	prose := func(words int) string {
		var b strings.Builder
		for i := range words {
			for rank := ranks.Uint64() + 1; rank > 0; rank /= 70 {
				b.WriteByte("bdfgklmnprstvz"[rank%70/5])
				b.WriteByte("aeiou"[rank%5])
			}
			if i%15 == 14 {
				b.WriteByte('.')
			}
			b.WriteByte(' ')
		}
		return b.String()
	}

	out := bufio.NewWriter(os.Stdout)
	separator, clock := "[", 1_680_000_000.0
	for n, size := 0, 0; size < *megabytes*1_000_000; n++ {
		id := func(turn int) string { return fmt.Sprintf("%08x-0000-4000-8000-%012x", n, turn) }
		turns := 2 + 2*random.IntN(15)
		mapping := object{id(0): object{"id": id(0), "children": []string{id(1)}}}
		for turn := 1; turn <= turns; turn++ {
			role, text := "user", prose(5+random.IntN(80))
			if turn%2 == 0 {
				role, text = "assistant", prose(50+random.IntN(500))
			} else if n == 0 && turn == 1 {
				text += "aardvark"
			}
			clock += 100 * random.Float64()
			mapping[id(turn)] = object{"id": id(turn), "parent": id(turn - 1), "children": []string{id(turn + 1)}, "message": object{
				"id": id(turn), "author": object{"role": role, "name": nil, "metadata": object{}}, "create_time": clock, "update_time": nil,
				"content": object{"content_type": "text", "parts": []string{text}}, "status": "finished_successfully", "weight": 1, "recipient": "all",
				"metadata": object{"request_id": id(turn), "parent_id": id(turn - 1), "citations": []string{}, "finish_details": object{"type": "stop"}},
			}}
		}
		data, err := json.Marshal(object{"id": id(0), "title": prose(4), "create_time": clock, "current_node": id(turns), "mapping": mapping})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Fprintf(out, "%s%s", separator, data)
		separator, size = ",", size+len(data)+1
	}
	fmt.Fprintln(out, "]")
	if err := out.Flush(); err != nil {
		log.Fatal(err)
	}
}
