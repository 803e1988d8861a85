package memory

// A block of recalled text starts and ends with these lines. Neither can occur
// inside it, so whoever captures a conversation can cut the block out.
const (
	BlockName  = "Cortex Memory Context"
	BlockStart = "[" + BlockName + "]"
	BlockEnd   = "[End of " + BlockName + "]"
)
