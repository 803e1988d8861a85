package hook

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"unicode"

	"cortex"
	"cortex/internal/importer"
)

// transcriptTail bounds the work after each reply. What lies before it was
// saved after earlier replies.
const transcriptTail = 16 << 20

// Capture saves what the user and the assistant have said in the session. Turns
// that are already saved, or were forgotten, add nothing.
func Capture(ctx context.Context, archive *cortex.Archive, e Event) error {
	var drafts []cortex.Draft
	var last importer.Record
	keep := func(r importer.Record) {
		last = r
		d := cortex.Draft{
			Origin: r.Origin, Text: r.Text, Time: r.Time, Speaker: r.Speaker, Conversation: cmp.Or(r.Conversation, e.Session),
			Channel: r.Channel, Namespace: r.Namespace, Privacy: cortex.Private,
		}
		narrates := r.Speaker == importer.Assistant && isNarration(r.Text)
		if !narrates && !isFiller(r.Text) && d.Check() == nil {
			drafts = append(drafts, d)
		}
	}
	namespace := e.namespace()
	if err := readTail(e.Transcript, func(r io.Reader) error { return importer.Transcript(ctx, r, namespace, keep) }); err != nil {
		return err
	}
	// The transcript may not hold the last reply yet.
	reply := importer.Turn{Speaker: importer.Assistant, Text: e.Reply, Dir: e.Dir, Namespace: cmp.Or(namespace, last.Namespace)}.Record()
	if reply.Text != last.Text {
		keep(reply)
	}
	if len(drafts) == 0 {
		return nil
	}
	_, err := archive.IngestBatch(ctx, drafts)
	return err
}

// readTail reads the end of the file, if there is one.
func readTail(path string, read func(io.Reader) error) error {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	return read(io.NewSectionReader(f, max(0, info.Size()-transcriptTail), transcriptTail))
}

// fillerWords acknowledge, thank or nudge, in English and Chinese.
const fillerWords = " a again ah ahead all alright and anytime awesome bye cheers continue cool correct did do done exactly fine for glad go going " +
	"good got great happy hello help hey hi hm hmm it k keep let lgtm lol looks lot much next nice no nope now oh ok okay on perfect please " +
	"problem proceed re retry right s so sounds sure thank thanks that the thx to try ty understood very welcome will worked works yeah yep yes you yup " +
	"好 好的 好了 行 嗯 对 是 是的 可以 谢谢 多谢 继续 收到 明白 不客气 没问题 "

// isFiller reports whether text says nothing that could be recalled.
func isFiller(text string) bool {
	if text = strings.TrimSpace(text); strings.HasPrefix(text, "/") && !strings.ContainsAny(text[1:], "/ \n") { // a slash command
		return true
	}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if !strings.Contains(fillerWords, " "+strings.ToLower(word)+" ") {
			return false
		}
	}
	return true
}

// isNarration reports whether a reply only announces the next tool call.
func isNarration(text string) bool {
	const longest = 200
	if len(text) > longest {
		return false
	}
	for sentence := range strings.SplitSeq(strings.NewReplacer("’", "'", "! ", ". ", "\n", ". ").Replace(strings.ToLower(text)), ". ") {
		sentence = strings.TrimSpace(sentence)
		for _, lead := range []string{"now", "next", "first", ","} {
			sentence = strings.TrimSpace(strings.TrimPrefix(sentence, lead))
		}
		announces := slices.ContainsFunc([]string{"let me ", "let's ", "i'll ", "i will ", "i'm going to ", "i need to "},
			func(start string) bool { return strings.HasPrefix(sentence, start) })
		if !announces && !isFiller(sentence) {
			return false
		}
	}
	return true
}
