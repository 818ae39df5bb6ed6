package e2e

import (
	"maps"
	"slices"

	"google.golang.org/grpc/codes"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// The model is a plain reading of this policy, with amounts in tenths.
const modelPolicy = `
agent: %s
tools: [{name: pay}]
budgets: [{tool_calls: 5}]
constraints:
  - {id: session-cap, limit: {sum: args.amount, max: 1.2}}
  - {id: account-cap, limit: {sum: args.amount, max: 1.1, per: args.to, window: 1h}}
  - {id: large, require: args.amount < 0.4, otherwise: ask}
  - {id: huge, require: args.amount < 0.5, otherwise: ask, approvers: {groups: [finance], count: 2}}
`

const (
	modelCalls      = 5
	modelSessionCap = 12
	modelAccountCap = 11
	modelLarge      = 4
	modelHuge       = 5
)

// modelPeople are in finance, but for the outsider. Every call is for the principal.
var modelPeople = []string{"ann", "bo", "cy", "outsider", "principal"}

type payment struct {
	Session, To string
	Tenths      int
}

// An op is one request. It reports on, or resolves, the decision or the approval named Target.
type op struct {
	Kind      string
	Replica   int
	Payment   payment
	RequestID string
	Target    string
	Person    string
}

// An answer is what the server said.
type answer struct {
	Code                codes.Code
	Verdict             v1.Verdict
	AuditID, ApprovalID string
	Replayed, Changed   bool
}

type modelCall struct {
	payment
	spends, reported bool
}

type retry struct {
	payment
	requestID string
}

type model struct {
	calls     map[string]modelCall // by audit ID
	retries   map[retry]string     // the latest decision
	approvals map[payment]string   // the latest approval
	statuses  map[string]string    // by approval ID
	// agreed has, for each approval that needs two people, the one who has approved or "".
	agreed map[string]string
	ended  map[string]bool
	// parents has the one that each session names, and joined has it once a live request has.
	parents, joined map[string]string
}

func newModel(parents map[string]string) model {
	return model{map[string]modelCall{}, map[retry]string{}, map[payment]string{}, map[string]string{}, map[string]string{}, map[string]bool{}, parents, map[string]string{}}
}

// line returns a session and its ancestors, the root last.
func (m model) line(session string) (line []string) {
	for ; session != ""; session = m.joined[session] {
		line = append(line, session)
	}
	return line
}

func (m model) root(session string) string { return m.line(session)[len(m.line(session))-1] }

// after returns the state that follows, and whether the model could have given this answer.
func (m model) after(o op, a answer) (model, bool) {
	m = model{maps.Clone(m.calls), maps.Clone(m.retries), maps.Clone(m.approvals), maps.Clone(m.statuses), maps.Clone(m.agreed), maps.Clone(m.ended), m.parents, maps.Clone(m.joined)}
	switch o.Kind {
	case "pay", "test":
		return m, a.Code == codes.OK && m.pay(o, a)
	case "ok", "refund":
		c := m.calls[o.Target]
		if !c.reported {
			m.calls[o.Target] = modelCall{c.payment, c.spends && o.Kind == "ok", true}
		}
		return m, a == answer{Changed: !c.reported}
	case "approve", "reject":
		return m, a.Code == m.resolve(o)
	}
	changed := !m.ended[o.Payment.Session]
	m.ended[o.Payment.Session] = true
	for p, id := range m.approvals {
		if p.Session == o.Payment.Session {
			m.statuses[id] = "ended"
		}
	}
	return m, a == answer{Changed: changed}
}

func (m model) resolve(o op) codes.Code {
	first, needsTwo := m.agreed[o.Target]
	switch {
	case m.statuses[o.Target] != "pending", first == o.Person:
		return codes.FailedPrecondition
	case needsTwo && (o.Person == "outsider" || o.Person == "principal"):
		return codes.PermissionDenied
	case needsTwo && first == "" && o.Kind == "approve":
		m.agreed[o.Target] = o.Person
	default:
		m.statuses[o.Target] = o.Kind
	}
	return codes.OK
}

func (m model) pay(o op, a answer) bool {
	p, key := o.Payment, retry{o.Payment, o.RequestID}
	if _, hasJoined := m.joined[p.Session]; !hasJoined && o.Kind == "test" {
		defer delete(m.joined, p.Session)
	}
	m.joined[p.Session] = m.parents[p.Session]
	isStopped := slices.ContainsFunc(m.line(p.Session), func(session string) bool { return m.ended[session] })
	if earlier := m.retries[key]; o.RequestID != "" && m.calls[earlier].spends && !m.calls[earlier].reported && !isStopped {
		return a.Verdict == allow && a.Replayed && (a.AuditID == earlier) == (o.Kind == "pay")
	}
	approval := m.approvals[p]
	status, want := m.statuses[approval], allow
	calls, inTask, toAccount := m.spent(p)
	switch {
	case isStopped, status == "reject", calls >= modelCalls, inTask+p.Tenths > modelSessionCap, toAccount+p.Tenths > modelAccountCap:
		want = deny
	case p.Tenths >= modelLarge && status != "approve":
		want = ask
	}
	if _, seen := m.calls[a.AuditID]; seen || a.Replayed || a.Verdict != want {
		return false
	}
	if o.Kind == "test" {
		return true
	}
	m.calls[a.AuditID], m.retries[key] = modelCall{payment: p, spends: want == allow}, a.AuditID
	switch {
	case want == allow && status == "approve":
		m.statuses[approval] = "used"
	case want == ask && status == "pending":
		return a.ApprovalID == approval
	case want == ask:
		isNew := a.ApprovalID != "" && m.statuses[a.ApprovalID] == ""
		m.approvals[p], m.statuses[a.ApprovalID] = a.ApprovalID, "pending"
		if p.Tenths >= modelHuge {
			m.agreed[a.ApprovalID] = ""
		}
		return isNew
	}
	return true
}

// spent counts the calls beneath the root, since every session has the same budget.
func (m model) spent(p payment) (calls, inTask, toAccount int) {
	for _, c := range m.calls {
		if c.spends && m.root(c.Session) == m.root(p.Session) {
			calls, inTask = calls+1, inTask+c.Tenths
		}
		if c.spends && c.To == p.To {
			toAccount += c.Tenths
		}
	}
	return calls, inTask, toAccount
}

// explain returns the state after each order of parallel requests that accounts for their answers.
func (m model) explain(ops []op, answers []answer) (states []model) {
	if len(ops) == 0 {
		return []model{m}
	}
	for i := range ops {
		if next, possible := m.after(ops[i], answers[i]); possible {
			states = append(states, next.explain(slices.Concat(ops[:i], ops[i+1:]), slices.Concat(answers[:i], answers[i+1:]))...)
		}
	}
	return states
}
