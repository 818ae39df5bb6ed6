// Package mcp stands between an MCP host and one or several MCP servers. It lists only the tools that a
// policy permits, lets a call or a read through only if Interlock allows it, and hands the host no
// text for the model until Interlock has committed that it was read.
//
// Messages are relayed as raw JSON, so that numbers stay exact and what the gateway does not know
// passes unchanged. It follows both kinds of revision: those that begin with `initialize`, and
// from 2026-07-28 those in which each request stands alone.
package mcp

import (
	"log/slog"
	"time"

	interlock "github.com/interlock-pdp/interlock/clients/go"
	"github.com/interlock-pdp/interlock/internal/host/reports"
)

// Drift says what to do with a tool whose description or schema is not the policy's.
type Drift string

// Each is also logged and audited.
const (
	// Pin lists the tool as the policy describes it.
	Pin Drift = "pin"
	// Hide neither lists it nor lets it be called.
	Hide Drift = "hide"
	// Warn lists it as the server describes it.
	Warn Drift = "warn"
)

// A Gateway has the settings that both transports share.
type Gateway struct {
	Client  *interlock.Client
	Agent   string
	Session interlock.SessionOptions
	Drift   Drift
	// Wait is how long a call is held for an approval.
	Wait time.Duration
	// Approver, if set, has the approve scope. The host's own user is then asked, where the host can ask.
	Approver *interlock.Client
	// HistoryBytes bounds what a session remembers. The oldest calls go first.
	HistoryBytes int
	Log          *slog.Logger

	// prefix is what the host knows before the name of each tool, if there are several servers.
	prefix  string
	reports reports.Outbox
}
