//go:build linux

package faults

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// The load tries to pass each of these.
const (
	callBudget = 7
	sessionCap = 15
	accountCap = 40
	rateCap    = 3
	rateWindow = 2 * time.Second
)

// policyOf has what the release knows, and room for more.
func policyOf(tools, lookups, constraints string) string {
	return fmt.Sprintf(`
agent: shop
tools: [{name: look, effect: read}, {name: pay}, {name: wire}, {name: split}, {name: wipe}%s]
%s
budgets: [{tool_calls: %d}]
constraints:
  - {id: session-cap, tools: [pay], limit: {sum: args.amount, max: %d}}
  - {id: account-cap, tools: [pay], limit: {sum: args.amount, max: %d, per: args.account, window: 24h}}
  - {id: rate, tools: [look], limit: {max: %d, window: %v}}
  - {id: large, tools: [wire], require: args.amount < 100, otherwise: ask}
  - {id: share, tools: [split], require: args.missing > 0}
  - {id: clean, tools: [wipe], require: "!tainted"}%s
`, tools, lookups, callBudget, sessionCap, accountCap, rateCap, rateWindow, constraints)
}

var (
	releasedPolicy = policyOf("", "", "")
	policy         = policyOf(", {name: send}, {name: ship}, {name: grant}, {name: halt}", "lookups: {ticket: {source: tickets, key: args.ticket}}", `
  - {id: fair, tools: [send], judge: Send only what is fair.}
  - {id: paid, tools: [ship], require: lookups.ticket}
  - {id: two, tools: [grant], require: args.amount < 100, otherwise: ask, approvers: {groups: [finance], count: 2}}`)

	// Each tool is here as often as it is to be called.
	releasedTools = []string{"pay", "pay", "pay", "pay", "pay", "look", "look", "wire", "split", "wipe", "wipe"}
	tools         = slices.Concat(releasedTools, []string{"send", "send", "ship", "ship", "grant", "halt"})
)

// outcomes are what every run must have met, lest a check pass because nothing put it to the test.
var outcomes = []string{
	"look allowed", "pay allowed", "wire allowed", "send allowed", "replayed",
	"session-cap CODE_LIMIT_EXCEEDED", "account-cap CODE_LIMIT_EXCEEDED", "rate CODE_LIMIT_EXCEEDED", " CODE_BUDGET_EXCEEDED",
	"large CODE_RULE_VIOLATED", "fair CODE_JUDGE_VIOLATED", "share CODE_RULE_ERROR", "wipe allowed", "clean CODE_RULE_VIOLATED",
	"ship allowed", "paid CODE_RULE_VIOLATED", "grant allowed", "halt allowed",
}

const judgeUnavailable, lookupFailed = "fair CODE_JUDGE_UNAVAILABLE", "paid CODE_LOOKUP_FAILED"

type arguments struct {
	Amount  int    `json:"amount,omitempty"`
	Account string `json:"account,omitempty"`
	Ticket  string `json:"ticket,omitempty"`
}

// Calls that follow one another share a session and an account, so parallel callers contend for both.
const (
	callsPerSession = 16
	callsPerAccount = 80
)

// nthCall draws a call from random. With isForRelease it uses nothing that the release lacks.
func nthCall(n uint64, random *rand.Rand, isForRelease bool) *v1.EvaluateRequest {
	tools := tools
	if isForRelease {
		tools = releasedTools
	}
	tool, args := tools[random.IntN(len(tools))], arguments{}
	switch tool {
	case "pay":
		args = arguments{Amount: 1 + random.IntN(8), Account: name("account", n/callsPerAccount)}
	case "wire", "grant":
		args.Amount = 500 // All of a session's wires are the same call, and so share an approval.
	case "send", "ship":
		args.Ticket = name([]string{"fair", "fair", "foul"}[random.IntN(3)], n) + "_ticket"
	}
	text, _ := json.Marshal(args)
	root := name("session", n/callsPerSession)
	request := call(root, name("call", n), tool, string(text))
	// Every second session is a parent, whose children make most of its calls.
	if child := random.IntN(4); n/callsPerSession%2 == 1 && child > 0 && !isForRelease {
		request.History.SessionId, request.History.Parent = name(root+"_child", uint64(child)), &v1.SessionName{Agent: "shop", SessionId: root}
	}
	if random.IntN(4) == 0 {
		request.History.Messages = []*v1.Message{{Role: v1.Role_ROLE_USER, Text: "A page.", Untrusted: true}}
	}
	return request
}

// rootOf returns the session whose budget a call spends.
func rootOf(who *v1.SessionHistory) string { return cmp.Or(who.Parent.GetSessionId(), who.SessionId) }

// name avoids long runs of digits, which the log could redact.
func name(kind string, n uint64) string { return kind + "_" + strconv.FormatUint(n, 36) }

// isApproved is how the approver answers, every time that it is asked about this approval.
func isApproved(approvalID string) bool { return approvalID[len(approvalID)-1] > '3' }
