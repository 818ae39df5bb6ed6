// Package web reads what an HTTP request to the gateway or the proxy says of its caller.
package web

import (
	"net"
	"net/http"
	"net/url"
)

// SessionHeader is where a caller names its conversation.
const SessionHeader = "Interlock-Session"

// IsLocalOrigin stops DNS rebinding, which an upstream server cannot see. Only browsers send an origin.
func IsLocalOrigin(header http.Header) bool {
	origin := header.Get("Origin")
	u, err := url.Parse(origin)
	return origin == "" || err == nil && (u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback())
}
