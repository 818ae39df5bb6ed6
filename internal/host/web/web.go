// Package web reads what an HTTP request to the gateway or the proxy says of its caller.
package web

import (
	"net"
	"net/http"
	"net/url"
	"strings"
)

// SessionHeader is where a caller names its conversation.
const SessionHeader = "Interlock-Session"

// IsLocalOrigin stops DNS rebinding, which an upstream server cannot see. Only browsers send an origin.
func IsLocalOrigin(header http.Header) bool {
	origin := header.Get("Origin")
	u, err := url.Parse(origin)
	return origin == "" || err == nil && (u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback())
}

// NamesPrincipal reports whether an authenticating proxy has named one caller in a header. With no such header to ask for, it holds.
func NamesPrincipal(header http.Header, name string) bool {
	return name == "" || len(header.Values(name)) == 1 && header.Get(name) != ""
}

// Roles returns those in a header, which commas part.
func Roles(header http.Header, name string) (roles []string) {
	for role := range strings.SplitSeq(strings.Join(header.Values(name), ","), ",") {
		if role = strings.TrimSpace(role); role != "" {
			roles = append(roles, role)
		}
	}
	return roles
}
