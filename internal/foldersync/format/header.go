package format

import "time"

// The first byte of a line's body says what follows.
const (
	opHeader = 'H' // a Header in JSON
	opEntry  = 'E' // an Entry in JSON
	opBlock  = 'Z' // entries in JSON, one a line, compressed with DEFLATE
	opEnd    = '.' // nothing: the file is whole
)

const (
	blockSize = 256 << 10 // a block ends with the entry that passes this size
	maxLine   = 64 << 20  // of a line, and of a block once inflated; above the largest entry
)

// A Header is the first operation of a file.
type Header struct {
	// Clock orders files, so that a conversation's turns arrive in order.
	Clock int64 `json:"clock"`
	// KeyVersion is the one that the file is encrypted with. A rotation is a
	// file with a higher version than any before.
	KeyVersion int `json:"key_version"`
	// Devices names the writer's device and, in a snapshot, those it covers.
	Devices []Device `json:"devices"`
	// Previous is the last HMAC of the file before this one in its chain.
	Previous []byte `json:"previous,omitempty"`
	// After names files of other chains that a reader should have too. Without
	// it, nobody would miss the only file of a short-lived writer.
	After FileSet `json:"after,omitempty"`
	// Replaces names lost files whose content has been published again.
	Replaces FileSet `json:"replaces,omitempty"`
	// Covers names the files that a snapshot wholly supersedes.
	Covers FileSet `json:"covers,omitempty"`
}

// A Device is one archive that writes to the folder.
type Device struct {
	ID      string    `json:"device_id"`
	Name    string    `json:"device_name"`
	Written time.Time `json:"last_wrote_at"` // by its own clock
}
