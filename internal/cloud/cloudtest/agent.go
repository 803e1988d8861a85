package cloudtest

import (
	"maps"

	"cortex/internal/cortextest"
)

// Connection is the reply of muse_connect.
type Connection struct {
	Link         string
	RecoveryCode string `json:"recovery_code"`
}

// Confirmed calls a muse tool for its preview, and again with the confirmation.
// It returns the second reply, and decodes it into result unless that is nil.
func Confirmed(agent *cortextest.Client, result any, tool string, args cortextest.Args) string {
	var preview struct{ Confirmation string }
	agent.Call(&preview, tool, args)
	args = maps.Clone(args)
	args["confirmation"] = preview.Confirmation
	return agent.Call(result, tool, args)
}
