package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cortex/internal/disclosure"
)

const instructions = "This is the user's private memory. Call recall_memory when their preferences, plans or circumstances would change your answer. " +
	"It searches only the notes that they chose to share, within a small daily budget, so ask for what you need and no more. Do not retain what it returns."

func (g *Gateway) newMCPHandler() http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "cortex-memory", Title: "Cortex Privacy Memory", Version: g.config.Version}, &mcp.ServerOptions{
		Instructions: instructions,
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
		SetCacheable: func(_ context.Context, _ mcp.Request, c *mcp.Cacheable) { c.CacheScope = "private" },
	})
	g.addTool(server, recall, &mcp.Tool{
		Name:        disclosure.ToolRecall,
		Title:       "Recall from the user's memory",
		Description: "Search the notes that the user has chosen to share with you, and return the few that bear on a question.",
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true, DestructiveHint: new(false), OpenWorldHint: new(false)},
		InputSchema: objectSchema("query", map[string]any{
			"query": textSchema("What you want to know, in plain words.", disclosure.MaxQueryChars),
			"limit": map[string]any{"type": "integer", "description": "The most notes to return.", "minimum": 1, "maximum": disclosure.MaxResults, "default": disclosure.DefaultResults},
		}),
	})
	if g.config.Remember {
		g.addTool(server, remember, &mcp.Tool{
			Name:        disclosure.ToolRemember,
			Title:       "Propose a memory",
			Description: "Propose one lasting fact for the user's memory. It waits for their review, and cannot be recalled unless they accept it.",
			Annotations: &mcp.ToolAnnotations{DestructiveHint: new(false), OpenWorldHint: new(false)},
			InputSchema: objectSchema("text", map[string]any{"text": textSchema("The fact, as a sentence that stands alone.", disclosure.MaxProposalChars)}),
		})
	}
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{
		Stateless:    true,
		JSONResponse: true,
		// A tunnel brings a public Host to a loopback port. A page that rebinds its
		// name to that port has no token, and is refused for its Origin besides.
		DisableLocalhostProtection: true,
	})
}

func objectSchema(required string, properties map[string]any) map[string]any {
	return map[string]any{"type": "object", "properties": properties, "required": []string{required}}
}

func textSchema(description string, maxLength int) map[string]any {
	return map[string]any{"type": "string", "description": description, "minLength": 1, "maxLength": maxLength}
}

// A toolFunc decodes its own arguments, because a call with bad ones is charged
// and audited like any other.
type toolFunc func(ctx context.Context, a *admission, arguments json.RawMessage) (*mcp.CallToolResult, error)

func recall(ctx context.Context, a *admission, arguments json.RawMessage) (*mcp.CallToolResult, error) {
	args := struct {
		Query string  `json:"query"`
		Limit float64 `json:"limit"` // JSON Schema counts 3.0 as an integer
	}{Limit: disclosure.DefaultResults}
	if json.Unmarshal(arguments, &args) != nil || args.Limit != math.Trunc(args.Limit) || math.Abs(args.Limit) > math.MaxInt32 {
		return nil, a.site.Tenant.Decline(ctx, a.caller, disclosure.ToolRecall, fmt.Sprintf("query must be a string, and limit a whole number from 1 to %d", disclosure.MaxResults))
	}
	reply, err := a.site.Tenant.Recall(ctx, a.caller, args.Query, int(args.Limit))
	if err != nil {
		return nil, err
	}
	encoded := reply.JSON()
	result := textResult(string(encoded))
	result.StructuredContent = json.RawMessage(encoded)
	return result, nil
}

func remember(ctx context.Context, a *admission, arguments json.RawMessage) (*mcp.CallToolResult, error) {
	var args struct {
		Text string `json:"text"`
	}
	if json.Unmarshal(arguments, &args) != nil {
		return nil, a.site.Tenant.Decline(ctx, a.caller, disclosure.ToolRemember, "text must be a string")
	}
	return textResult("Saved for the user's review."), a.site.Tenant.Remember(ctx, a.caller, args.Text)
}

func textResult(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

func (g *Gateway) addTool(server *mcp.Server, run toolFunc, tool *mcp.Tool) {
	server.AddTool(tool, func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		a := ctx.Value(admissionKey{}).(*admission)
		result, err := guard(ctx, run, a, request.Params.Arguments)
		outcome := "ok"
		if err != nil {
			result = textResult(unavailable)
			if refusal, ok := errors.AsType[*disclosure.Refusal](err); ok {
				result, outcome = textResult(refusal.Error()), refusal.Outcome
			} else if errors.Is(err, disclosure.ErrUnauthorized) || errors.Is(err, disclosure.ErrNoTenant) {
				a.failure, outcome = err, "denied:revoked"
			} else {
				g.config.Log.Error("a call failed, and disclosed nothing", "tool", tool.Name, "error", err)
				outcome = "error"
			}
			result.IsError = true
		}
		if g.config.Observe != nil {
			g.config.Observe(tool.Name, outcome)
		}
		return result, nil
	})
}

// guard turns a panic into an error. The SDK runs tools on goroutines of its own,
// where one would end the process for every tenant.
func guard(ctx context.Context, run toolFunc, a *admission, arguments json.RawMessage) (result *mcp.CallToolResult, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v", p)
		}
	}()
	return run(ctx, a, arguments)
}
