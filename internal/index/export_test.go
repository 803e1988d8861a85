package index

// TermHash returns what stands for a word in an archive with this key.
func TermHash(archiveKey []byte, term string) uint64 {
	h := newHasher(archiveKey)
	return h.sum(wordField, []byte(term))
}
