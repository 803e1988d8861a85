package cli

// A finding is one thing that `cortex doctor` looked at.
type finding struct {
	Check  string `json:"check"` // "sync", "model"
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
	Remedy string `json:"remedy,omitempty"` // what to do, when it is not OK
}
