package mcp

import (
	"errors"
	"fmt"
	"net"
	"net/http"
)

// noUsableAnswer is all that a host is told of a server's failure over HTTP.
const noUsableAnswer = "the MCP server gave no usable answer; the gateway's log says why"

// A refusal is the status of a server's HTTP response.
type refusal int

func (r refusal) Error() string {
	return fmt.Sprintf("it answered %d %s", int(r), http.StatusText(int(r)))
}

// isFinal reports whether the server turned the request away, and so did not run it.
func (r refusal) isFinal() bool { return r/100 == 3 || r/100 == 4 && r != http.StatusRequestTimeout }

// wasUnsent reports whether the server cannot have run a request that failed so.
func wasUnsent(err error) bool {
	status, _ := errors.AsType[refusal](err)
	op, isNetwork := errors.AsType[*net.OpError](err)
	return status.isFinal() || isNetwork && op.Op == "dial"
}
