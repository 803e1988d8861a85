package mcpserver

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cortex/internal/wipe"
)

// maxQueued is how many messages a client may send ahead of their answers.
const maxQueued = 1 << 14

// ServeStdio serves one client on a pair of pipes, until its input has ended
// and every request in it has been answered.
func ServeStdio(ctx context.Context, server *mcp.Server, in io.Reader, out io.Writer) error {
	c := &connection{
		out: out, queue: make(chan *message, maxQueued), urgent: make(chan jsonrpc.Message, 16),
		answered: make(chan struct{}, 1), ended: make(chan struct{}), done: make(chan struct{}),
	}
	c.finish = sync.OnceFunc(func() { close(c.done) })
	session, err := server.Connect(ctx, c, nil)
	if err != nil {
		return err
	}
	go c.receive(in)
	select {
	case <-c.done:
	case <-ctx.Done():
		c.finish()
	}
	_ = session.Close() // reports the end of input
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.failure
}

// connection replaces the SDK's, which runs calls in any order, drops those
// that are pending at the end of input and dies on a bad line. This one hands
// the SDK one call at a time. Only what that call may be waiting for, a reply
// or a cancellation, overtakes the queue.
type connection struct {
	queue    chan *message // closed at the end of input
	urgent   chan jsonrpc.Message
	answered chan struct{}
	ended    chan struct{} // closed at the end of input
	done     chan struct{}
	finish   func()

	mu      sync.Mutex
	out     io.Writer
	current *message   // the call that is running
	asked   jsonrpc.ID // our own request that the client has yet to answer
	failure error
}

// A message is one request, or the refusal of what was not one.
type message struct {
	request *jsonrpc.Request
	refusal []byte
	batch   *batch
}

// A batch gathers the answers to a JSON-RPC array, which go back as one.
type batch struct {
	waiting int
	answers [][]byte
}

func (c *connection) Connect(context.Context) (mcp.Connection, error) { return c, nil }
func (c *connection) SessionID() string                               { return "" }

func (c *connection) Close() error {
	c.finish()
	return nil
}

func (c *connection) receive(in io.Reader) {
	defer close(c.queue)
	defer close(c.ended)
	for line, fits := range lines(in) {
		wipe.Soon()
		var parts []json.RawMessage
		switch {
		case !fits:
			c.queue <- &message{refusal: refusal(nil, jsonrpc.CodeInvalidRequest, "the message is over the limit of 64 MiB; send less at once")}
		case line[0] == '[' && json.Unmarshal(line, &parts) == nil && len(parts) > 0:
			c.receiveBatch(parts)
		default:
			if m := c.parse(line); m != nil {
				c.queue <- m
			}
		}
	}
}

func (c *connection) receiveBatch(parts []json.RawMessage) {
	b := new(batch)
	var messages []*message
	for _, part := range parts {
		if m := c.parse(part); m != nil {
			if m.request == nil || m.request.IsCall() {
				m.batch = b
				b.waiting++
			}
			messages = append(messages, m)
		}
	}
	for _, m := range messages {
		c.queue <- m
	}
}

// parse returns the message to queue, or nil for one that it passed on at once.
func (c *connection) parse(data []byte) *message {
	decoded, err := jsonrpc.DecodeMessage(data)
	if err != nil {
		return &message{refusal: refuseMalformed(data)}
	}
	request, ok := decoded.(*jsonrpc.Request)
	if ok && request.Method != "notifications/cancelled" {
		return &message{request: request}
	}
	if response, ok := decoded.(*jsonrpc.Response); ok {
		if response.Result == nil && response.Error == nil {
			return &message{refusal: refuseMalformed(data)}
		}
		c.takeAsked()
	}
	select {
	case c.urgent <- decoded:
	case <-c.done:
	}
	return nil
}

func (c *connection) takeAsked() (id jsonrpc.ID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	id, c.asked = c.asked, id
	return id
}

// Read gives the SDK its next message.
func (c *connection) Read(context.Context) (jsonrpc.Message, error) {
	for ended := c.ended; ; {
		queue := c.queue
		c.mu.Lock()
		if c.current != nil {
			queue = nil
		}
		c.mu.Unlock()
		select {
		case <-c.done:
			return nil, io.EOF
		case m := <-c.urgent:
			return m, nil
		case <-c.answered:
			ended = c.ended
		case <-ended:
			if id := c.takeAsked(); id.IsValid() {
				return &jsonrpc.Response{ID: id, Error: &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "the client has gone"}}, nil
			}
			ended = nil
		case m, more := <-queue:
			if !more {
				c.finish()
			} else if c.begin(m) {
				return m.request, nil
			}
		}
	}
}

// begin reports whether m is for the SDK.
func (c *connection) begin(m *message) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if m.request == nil {
		c.answer(m, m.refusal)
		return false
	}
	// A subscription lasts as long as the connection, so nothing waits for it.
	if m.request.IsCall() && m.request.Method != "subscriptions/listen" {
		c.current = m
	}
	return true
}

// Write sends one of the SDK's messages.
func (c *connection) Write(_ context.Context, m jsonrpc.Message) error {
	data, err := encode(m)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	response, _ := m.(*jsonrpc.Response)
	if request, ok := m.(*jsonrpc.Request); ok && request.IsCall() {
		c.asked = request.ID
	}
	if response != nil && c.current != nil && (response.ID == c.current.request.ID || !response.ID.IsValid()) {
		c.answer(c.current, data)
		clear(c.current.request.Params) // the SDK holds on to its latest request
		c.current = nil
	} else {
		c.send(data)
	}
	select {
	case c.answered <- struct{}{}:
	default:
	}
	return c.failure
}

func (c *connection) answer(m *message, data []byte) {
	if b := m.batch; b != nil {
		if b.answers = append(b.answers, data); len(b.answers) < b.waiting {
			return
		}
		data = slices.Concat([]byte("["), bytes.Join(b.answers, []byte(",")), []byte("]"))
	}
	c.send(data)
}

func (c *connection) send(data []byte) {
	if _, err := c.out.Write(append(data, '\n')); err != nil {
		c.failure = err
		c.finish()
	}
	wipe.Soon()
}
