package mcp

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/interlock-pdp/interlock/internal/digest"
)

const (
	sessionHeader = "Mcp-Session-Id"
	ticketPrefix  = "interlock"
)

// A ticket is the Mcp-Session-Id that a host has. The gateway issues its own at `initialize`, so
// that each conversation has one, and any gateway can tell from it alone whose session it is.
type ticket struct {
	// id is "" if the host has none.
	id string
	// upstream is the server's own ID, or "" if the server keeps no sessions.
	upstream string
	// credential is the digest of the one that opened the session. It is "" if there was none, or if the seal does not hold.
	credential string
}

// issueTicket seals the credential, since a caller who could choose that would choose the principal.
func issueTicket(secret, upstream, credential string) ticket {
	nonce := rand.Text()
	return ticket{strings.Join([]string{ticketPrefix, nonce, credential, seal(secret, nonce, credential, upstream), upstream}, "."), upstream, credential}
}

// readTicket takes an ID that no gateway issued for the server's own.
func readTicket(secret, id string) ticket {
	parts := strings.SplitN(id, ".", 5)
	if len(parts) != 5 || parts[0] != ticketPrefix {
		return ticket{id: id, upstream: id}
	}
	nonce, credential, sealed, upstream := parts[1], parts[2], parts[3], parts[4]
	if !hmac.Equal([]byte(sealed), []byte(seal(secret, nonce, credential, upstream))) {
		credential = ""
	}
	return ticket{id, upstream, credential}
}

func seal(secret, nonce, credential, upstream string) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(digest.Append(nil, sessionHeader, nonce, credential, upstream))
	return hex.EncodeToString(mac.Sum(nil)[:12])
}

// fingerprint takes parts of which only the last may hold a line break.
func fingerprint(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\n")))
	return hex.EncodeToString(sum[:])
}
