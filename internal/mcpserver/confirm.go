package mcpserver

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"maps"
	"sync"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	questionLifetime = 15 * time.Minute
	questionName     = "confirm"
)

// questions are the confirmations that a person has yet to answer. A tool call
// ends with the question, and the client repeats the call with the answer; for
// older clients the SDK does the repeating.
type questions struct {
	mu   sync.Mutex
	open map[string]openQuestion // by request state
}

type openQuestion struct {
	digest  [sha256.Size]byte // of the tool and the question, so that no text is kept
	expires time.Time
}

// confirmer returns the Confirm of one call, or nil if the client has no forms.
func (q *questions) confirmer(request *mcp.CallToolRequest) func(context.Context, string) (bool, error) {
	can := request.ClientCapabilities()
	if can == nil || can.Elicitation == nil || can.Elicitation.Form == nil && can.Elicitation.URL != nil {
		return nil
	}
	return func(_ context.Context, question string) (bool, error) {
		q.mu.Lock()
		defer q.mu.Unlock()
		now := time.Now()
		maps.DeleteFunc(q.open, func(_ string, o openQuestion) bool { return now.After(o.expires) })
		digest := sha256.Sum256([]byte(request.Params.Name + "\n" + question))

		asked := q.open[request.Params.RequestState]
		delete(q.open, request.Params.RequestState)
		if answer, ok := request.Params.InputResponses[questionName].(*mcp.ElicitResult); ok && asked.digest == digest {
			return answer.Action == "accept", nil
		}
		if q.open == nil {
			q.open = map[string]openQuestion{}
		}
		state := rand.Text()
		q.open[state] = openQuestion{digest, now.Add(questionLifetime)}
		return false, &unanswered{question, state}
	}
}

func cannotAsk(context.Context, string) (bool, error) {
	return false, errors.New("this needs the user's consent, and they cannot be asked over this connection; they can run the `cortex muse` command")
}

// unanswered ends a call that needs the person's answer.
type unanswered struct{ question, state string }

func (*unanswered) Error() string { return "the user has not confirmed yet" }

func (u *unanswered) result() *mcp.CallToolResult {
	// A form with no fields is a choice between accepting and declining.
	form := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	return &mcp.CallToolResult{
		RequestState:  u.state,
		InputRequests: mcp.InputRequestMap{questionName: &mcp.ElicitParams{Mode: "form", Message: u.question, RequestedSchema: form}},
	}
}
