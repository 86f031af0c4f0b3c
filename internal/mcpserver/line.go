package mcpserver

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"
)

const (
	maxLine       = 16 << 20
	tailSize      = 64 // bytes kept of the end of a longer line
	byteOrderMark = "\uFEFF"
)

// A line is one line of stdio's input.
type line struct {
	text []byte // only the beginning, if it is too long
	tail []byte // its end, where some clients write the id
}

// readLine reads a line of any length in bounded memory. The last line comes with io.EOF.
func readLine(in *bufio.Reader) (line, error) {
	var l line
	for {
		chunk, err := in.ReadSlice('\n')
		if l.isTooLong() {
			l.tail = lastBytes(append(l.tail, chunk...))
		} else {
			l.text = append(l.text, chunk...)
			l.tail = lastBytes(l.text)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return l, err
		}
	}
}

func lastBytes(text []byte) []byte { return text[max(len(text)-tailSize, 0):len(text):len(text)] }

func (l line) isTooLong() bool { return len(l.text) > maxLine }

// decode returns the line's message, or why it has none. A blank line has neither.
func (l line) decode() (jsonrpc.Message, *jsonrpc.Error) {
	if l.isTooLong() {
		const format = "the message is longer than %d MiB; pass a large file by its path"
		return nil, rpcError(jsonrpc.CodeInvalidRequest, format, maxLine>>20)
	}
	text := bytes.TrimSpace(bytes.TrimPrefix(l.text, []byte(byteOrderMark)))
	if len(text) == 0 {
		return nil, nil
	}
	// The SDK would take the first of several values and ignore the rest.
	if !json.Valid(text) {
		return nil, rpcError(jsonrpc.CodeParseError, "the line is not JSON: %v", json.Unmarshal(text, new(struct{})))
	}
	message, err := jsonrpc.DecodeMessage(text)
	if err != nil {
		const format = "the line is not one JSON-RPC 2.0 message: %.200s"
		return nil, rpcError(jsonrpc.CodeInvalidRequest, format, err.Error())
	}
	return message, nil
}

// id returns what looks like the id of a line that could not be decoded, or nil.
func (l line) id() any {
	const key = `"id":`
	id := gjson.GetBytes(l.text, "id")
	at := bytes.LastIndex(l.tail, []byte(key))
	if !id.Exists() && l.isTooLong() && at >= 0 {
		id = gjson.ParseBytes(l.tail[at+len(key):])
	}
	if id.Type != gjson.Number && id.Type != gjson.String || !json.Valid([]byte(id.Raw)) {
		return nil
	}
	return json.RawMessage(id.Raw)
}

// cancelledID returns the id that a notifications/cancelled names; the zero ID matches no request.
func cancelledID(notification *jsonrpc.Request) jsonrpc.ID {
	given := gjson.GetBytes(notification.Params, "requestId")
	value := given.Value()
	if given.Type == gjson.Number {
		value = json.Number(given.Raw)
	}
	id, _ := jsonrpc.MakeID(value)
	return id
}
