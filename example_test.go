package cortex_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"cortex"
)

func Example() {
	ctx := context.Background()
	folder, err := os.MkdirTemp("", "cortex")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)

	archive, err := cortex.Open(ctx, filepath.Join(folder, "archive.db"), cortex.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer archive.Close()

	for _, text := range []string{"The spare key is under the blue pot", "The boiler was serviced in March"} {
		if _, err := archive.Ingest(ctx, cortex.Draft{Text: text}); err != nil {
			log.Fatal(err)
		}
	}
	results, err := archive.Search(ctx, cortex.Query{Text: "where is the key?", Limit: 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(results[0].Text, "-", results[0].Privacy)
	// Output: The spare key is under the blue pot - private
}

// An agent that is given a confined view cannot reach another namespace.
func ExampleArchive_Confine() {
	ctx := context.Background()
	folder, err := os.MkdirTemp("", "cortex")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	archive, err := cortex.Open(ctx, filepath.Join(folder, "archive.db"), cortex.Options{NoEmbeddings: true})
	if err != nil {
		log.Fatal(err)
	}
	defer archive.Close()

	_, err = archive.IngestBatch(ctx, []cortex.Draft{
		{Text: "Appointment with the auditors on Monday", Namespace: "work"},
		{Text: "Appointment with the dentist on Friday", Namespace: "health"},
	})
	if err != nil {
		log.Fatal(err)
	}
	results, err := archive.Confine("work").Search(ctx, cortex.Query{Text: "appointment"})
	if err != nil {
		log.Fatal(err)
	}
	for _, r := range results {
		fmt.Println(r.Text)
	}
	// Output: Appointment with the auditors on Monday
}
