package format

import (
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
)

const (
	tagLength    = 8
	writerLength = 24
	numberLength = 8
)

// A Kind of file is the first word of its name.
type Kind string

const (
	Segment  Kind = "oplog"    // changes that one writer made
	Snapshot Kind = "snapshot" // the merge of the files that it covers
)

// A FileID is a place in one writer's chain of files. No two files share one.
type FileID struct {
	Writer string
	Number int // from 1
}

// NewWriter returns the id of a new chain.
func NewWriter() string { return randomHex(writerLength) }

// A Name is all that a file's path says. Each of its lines is bound to it.
type Name struct {
	Kind   Kind
	Tag    string // see [Manifest.Tag]
	Device string // the folder that it is in
	FileID
}

// Base returns the name of the file within its device's folder.
func (n Name) Base() string {
	return fmt.Sprintf("%s-%s-%s-%0*d.enc", n.Kind, n.Tag, n.Writer, numberLength, n.Number)
}

// ParseName reads the start of a file's name. What follows the number is
// ignored, because cloud drives mark a conflicting copy there.
func ParseName(device, base string) (Name, bool) {
	parts := strings.SplitN(base, "-", 4)
	if len(parts) < 4 || len(parts[3]) < numberLength {
		return Name{}, false
	}
	number, err := strconv.ParseUint(parts[3][:numberLength], 10, 31)
	n := Name{Kind(parts[0]), parts[1], device, FileID{parts[2], int(number)}}
	ok := err == nil && number > 0 && (n.Kind == Segment || n.Kind == Snapshot) && isHex(n.Tag, tagLength) && isHex(n.Writer, writerLength)
	return n, ok
}

func isHex(s string, length int) bool {
	return len(s) == length && strings.Trim(s, "0123456789abcdef") == ""
}

func randomHex(length int) string {
	b := make([]byte, length/2)
	rand.Read(b)
	return hex.EncodeToString(b)
}
