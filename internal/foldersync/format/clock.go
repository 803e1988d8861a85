package format

import (
	"fmt"
	"strconv"
	"time"
)

// A Stamp orders the writes to one part of a memory; stamps compare as strings.
// It is a hybrid logical clock's reading and a random tie-break, so equal
// stamps mean the same write, even between copies of one archive.
type Stamp string

const (
	readingLength = 16
	stampLength   = readingLength + 8

	// maxLead is how far a clock may run ahead of the wall.
	maxLead = 24 * time.Hour
	// Readings of a wall clock stop at maxWall and stamps at maxReading, so that
	// there is always room to count on.
	maxWall    = 1 << 53
	maxReading = 1 << 62
)

// A Clock is a hybrid logical clock: microseconds since 1970, counting on by
// one when the wall has not moved past it.
//
// A wildly wrong wall must not spread. So the clock follows neither a peer nor
// its own past more than a day into the future, and a stamp instead exceeds the
// one that it overwrites, however late that is.
type Clock int64

// Tick advances the clock for an event at the given time, and returns its reading.
func (c *Clock) Tick(wall time.Time) int64 {
	now := min(max(wall.UnixMicro(), 0), maxWall)
	if int64(*c) > now+maxLead.Microseconds() {
		*c = 0
	}
	*c = max(*c+1, Clock(now))
	return int64(*c)
}

// Observe moves the clock up to a peer's reading.
func (c *Clock) Observe(reading int64, wall time.Time) {
	if reading <= wall.Add(maxLead).UnixMicro() {
		*c = max(*c, Clock(reading))
	}
}

// Next returns the stamp of a write that overwrites s at the given reading.
func (s Stamp) Next(reading int64) Stamp {
	return Stamp(fmt.Sprintf("%0*x%s", readingLength, max(reading, s.reading()+1), randomHex(stampLength-readingLength)))
}

func (s Stamp) reading() int64 {
	if len(s) != stampLength {
		return 0
	}
	n, _ := strconv.ParseInt(string(s[:readingLength]), 16, 64) // out of range gives the maximum
	return n
}

// Valid reports whether s is well formed.
func (s Stamp) Valid() bool { return isHex(string(s), stampLength) && s.reading() < maxReading }
