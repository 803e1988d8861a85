package cortextest

import (
	"context"
	"encoding/json"
	"errors"
	"os/exec"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Args are a tool's arguments.
type Args = map[string]any

// A Client is the official Go client on a running `cortex mcp`.
type Client struct {
	*mcp.ClientSession
	Server *exec.Cmd

	t testing.TB
}

// MCP starts `cortex mcp` with more arguments. It stops when the test ends.
func (d *Device) MCP(args ...string) *Client {
	d.t.Helper()
	return d.MCPWith(nil, args...)
}

// MCPWith is [Device.MCP] for a client with options, such as an elicitation handler.
func (d *Device) MCPWith(options *mcp.ClientOptions, args ...string) *Client {
	d.t.Helper()
	server := d.Command(append([]string{"mcp"}, args...)...)
	server.Stderr = d.t.Output()
	client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, options)
	session, err := client.Connect(context.Background(), &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		d.t.Fatalf("connect to cortex mcp: %v", err)
	}
	d.t.Cleanup(func() { session.Close() })
	return &Client{session, server, d.t}
}

// Try calls a tool and returns its text, or its refusal as an error.
func (c *Client) Try(tool string, args Args) (string, error) {
	result, err := c.CallTool(context.Background(), &mcp.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		return "", err
	}
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError {
		return "", errors.New(text)
	}
	return text, nil
}

// Call calls a tool that must succeed and returns its text. If result is not
// nil, the text is decoded into it.
func (c *Client) Call(result any, tool string, args Args) string {
	c.t.Helper()
	text, err := c.Try(tool, args)
	if err == nil && result != nil {
		err = json.Unmarshal([]byte(text), result)
	}
	if err != nil {
		c.t.Fatalf("%s: %v", tool, err)
	}
	return text
}

// Save stores a text and returns its id.
func (c *Client) Save(text string) string {
	c.t.Helper()
	var saved struct{ ID string }
	c.Call(&saved, "memory_ingest", Args{"text": text})
	return saved.ID
}

// Search returns the texts that a query finds, best first.
func (c *Client) Search(query string) []string {
	c.t.Helper()
	var found struct{ Results []struct{ Text string } }
	c.Call(&found, "memory_search", Args{"query": query})
	var texts []string
	for _, r := range found.Results {
		texts = append(texts, r.Text)
	}
	return texts
}

// ToolNames returns the names of the listed tools.
func (c *Client) ToolNames() []string {
	c.t.Helper()
	list, err := c.ListTools(context.Background(), nil)
	if err != nil {
		c.t.Fatal(err)
	}
	var names []string
	for _, tool := range list.Tools {
		names = append(names, tool.Name)
	}
	return names
}
