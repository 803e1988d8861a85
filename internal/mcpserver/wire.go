package mcpserver

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"iter"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// maxLine holds a hundred texts of the longest size with every byte escaped.
const maxLine = 64 << 20

// lines yields each line of r that is not blank, and whether it fits the limit.
// Unlike a bufio.Reader it keeps no copy of what it has passed on.
func lines(r io.Reader) iter.Seq2[[]byte, bool] {
	return func(yield func([]byte, bool) bool) {
		buffer := make([]byte, 64<<10)
		var line []byte
		size := 0
		end := func() bool {
			whole, fits := bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))), size <= maxLine
			line, size = nil, 0
			return fits && len(whole) == 0 || yield(whole, fits)
		}
		for {
			n, err := r.Read(buffer)
			for part := range bytes.Lines(buffer[:n]) {
				if size += len(part); size <= maxLine {
					line = append(line, part...)
				}
				if part[len(part)-1] == '\n' && !end() {
					return
				}
			}
			clear(buffer[:n])
			if err != nil {
				end()
				return
			}
		}
	}
}

// encode spares a result, which is JSON already, the SDK's second pass over it.
func encode(m jsonrpc.Message) ([]byte, error) {
	response, ok := m.(*jsonrpc.Response)
	if !ok || response.Error != nil || len(response.Result) == 0 {
		return jsonrpc.EncodeMessage(m)
	}
	id, err := json.Marshal(response.ID.Raw())
	data := fmt.Appendf(make([]byte, 0, len(response.Result)+64), `{"jsonrpc":"2.0","id":%s,"result":`, id)
	return append(append(data, bytes.TrimSpace(response.Result)...), '}'), err
}

// refuseMalformed answers a line that is no JSON-RPC message, under its id if
// it has a usable one.
func refuseMalformed(line []byte) []byte {
	if !json.Valid(line) {
		return refusal(nil, jsonrpc.CodeParseError, "the line is not valid JSON; send one JSON-RPC message a line")
	}
	var envelope struct{ ID any }
	_ = json.Unmarshal(line, &envelope) // anything but an object has no id
	id, _ := jsonrpc.MakeID(envelope.ID)
	return refusal(id.Raw(), jsonrpc.CodeInvalidRequest, `the message is not a JSON-RPC request; it needs "jsonrpc": "2.0" and a "method"`)
}

func refusal(id any, code int64, message string) []byte {
	data, _ := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": id, "error": &jsonrpc.Error{Code: code, Message: message}}) // plain values
	return data
}
