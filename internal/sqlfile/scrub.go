package sqlfile

import "encoding/binary"

// scrubbedFile closes a hole in secure_delete. When SQLite rebalances a b-tree
// it can leave a copy of a row that it moved in the unused middle of the old
// page, where the row's later deletion never reaches it.
type scrubbedFile struct {
	wrappedFile
	page []byte
}

func (f *scrubbedFile) WriteAt(p []byte, offset int64) (int, error) {
	// The first page holds only the schema, behind a header of its own.
	if offset == 0 || len(p) < 512 || offset%int64(len(p)) != 0 {
		return f.File.WriteAt(p, offset)
	}
	f.page = append(f.page[:0], p...)
	defer clear(f.page)
	scrub(f.page)
	return f.File.WriteAt(f.page, offset)
}

// scrub zeroes the gap between the cell pointers and the cells of a b-tree
// page (sqlite.org/fileformat2.html, section 1.6). Every other kind of page
// starts with a page number, whose first byte is 0 or 1 below 2^25 pages.
func scrub(page []byte) {
	var header int
	switch page[0] {
	case 2, 5: // interior
		header = 12
	case 10, 13: // leaf
		header = 8
	default:
		return
	}
	start := header + 2*int(binary.BigEndian.Uint16(page[3:]))
	end := int(binary.BigEndian.Uint16(page[5:]))
	if start < end && end <= len(page) {
		clear(page[start:end])
	}
}
