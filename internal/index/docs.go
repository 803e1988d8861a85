package index

import (
	"iter"
	"slices"
)

// Docs yields every memory of the view, about the newest first, at less cost than
// [View.Doc] for each.
func (v *View) Docs() iter.Seq2[Row, Doc] {
	return func(yield func(Row, Doc) bool) {
		for _, e := range slices.Backward(v.tail) {
			if !yield(e.row, e.doc(e.speaker, e.number)) {
				return
			}
		}
		for _, b := range slices.Backward(v.blocks) {
			if b == nil {
				continue
			}
			for offset := len(b.records) - 1; offset >= 0; offset-- {
				if b.allowed.has(offset) && !yield(rowAt(b.number, offset),
					b.records[offset].doc(b.speakers[b.speakerAt[offset]], b.numbers[b.conversationAt[offset]])) {
					return
				}
			}
		}
	}
}
