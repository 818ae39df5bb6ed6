package mcp

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	"github.com/interlock-pdp/interlock/internal/rawjson"
	"github.com/interlock-pdp/interlock/internal/text"
)

type (
	value  = rawjson.Value
	object = rawjson.Object
	// fields is for the gateway's own messages.
	fields = map[string]any
)

// JSON-RPC's error codes, and MCP's.
const (
	invalidRequest = -32600
	methodNotFound = -32601
	invalidParams  = -32602
	internalError  = -32603
	headerMismatch = -32020
)

// A message is one JSON-RPC request, notification or response.
type message struct {
	rawjson.Object
	// line is the message as it came, on one line.
	line   value
	id     value
	method string
	// A notification is neither.
	isRequest, isResponse bool
	// forGateway marks a request whose response the host will not get, and which therefore is not checked.
	forGateway bool
}

// readMessage takes over line, in which it turns line breaks into spaces: JSON has none within a
// string, and a peer that splits lines at a lone carriage return would read a message of its own there.
func readMessage(line []byte) (message, error) {
	line = bytes.TrimSpace(text.TrimBOM(line))
	m := message{Object: rawjson.Parse(line), line: line}
	m.id, m.method = m.Get("id"), m.Text("method")
	m.isRequest = m.method != "" && m.id != nil
	m.isResponse = m.Get("method") == nil && slices.ContainsFunc(m.Object, isAnswer)
	switch unclear := m.Ambiguous("id", "method", "params", "result", "error"); {
	case bytes.HasPrefix(line, []byte("[")):
		return m, errors.New("a batch is not supported; send each message by itself")
	case m.Object == nil:
		return m, errors.New("the message is not a JSON object, or holds what JSON does not allow, such as NaN")
	case unclear != "":
		return m, errAmbiguous(unclear)
	case m.Get("result") != nil && m.Get("error") != nil:
		return m, errors.New("the message has both a result and an error")
	case !m.isResponse && (m.method == "" || m.Get("result") != nil || m.Get("error") != nil):
		return m, errors.New("the message is neither a request nor a response")
	}
	for i, c := range line {
		if c == '\r' || c == '\n' {
			line[i] = ' '
		}
	}
	return m, nil
}

func isAnswer(m rawjson.Member) bool { return m.Name == "result" || m.Name == "error" }

// withResult returns a response with another result.
func (m message) withResult(result any) value { return rawjson.Encode(m.With("result", result)) }

// with returns the message with another ID or other params.
func (m message) with(name string, v any) message {
	m.Object = m.With(name, v)
	m.line, m.id = rawjson.Encode(m.Object), m.Get("id")
	return m
}

// ownMessage takes the members of a request or a notification of the gateway's own.
func ownMessage(members fields) message {
	members["jsonrpc"] = "2.0"
	m, _ := readMessage(rawjson.Encode(members)) // It has a method.
	return m
}

func ownRequest(method string, params object) message {
	return ownMessage(fields{"id": newID("interlock"), "method": method, "params": params})
}

func notice(method string) value { return ownMessage(fields{"method": method}).line }

// newID is for a request of the gateway's own.
func newID(prefix string) string { return prefix + "-" + rand.Text() }

func errAmbiguous(name string) error {
	return fmt.Errorf("the key %q is repeated, or written in other letter case", name)
}

func success(id value, result any) value {
	return rawjson.Encode(fields{"jsonrpc": "2.0", "id": id, "result": result})
}

func failure(id value, code int, text string) value {
	return rawjson.Encode(fields{"jsonrpc": "2.0", "id": id, "error": fields{"code": code, "message": text}})
}

// errorText is what a host may tell the model of a JSON-RPC error.
func errorText(failed value) string {
	e := rawjson.Parse(failed)
	if e.Get("message").Kind() == '"' && len(e.Without("code")) == 1 {
		return e.Text("message")
	}
	return string(failed)
}
