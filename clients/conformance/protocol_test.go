package conformance

import "encoding/json"

// A request asks a driver to make a client and a session, to do one thing, and to close the client.
// A field that is left out keeps the client's default. Enum values are in lower case, without their prefix.
type request struct {
	// Op is one of these, with the fields that it reads and those that it answers:
	//
	//	evaluate      call, and the options from history to test_mode → decisions[0]
	//	batch         calls, and the same options but for waiting     → decisions
	//	tools         format                                          → names, text (the declarations)
	//	permitted     names                                           → names
	//	check_output  text, history                                   → verdict, text
	//	report_call   audit_id, outcome, text
	//	report_model  usage
	//	end           state
	//	wait          approval_id, wait_seconds                       → status, text (the note)
	//	resolve       approval_id, approve, text (the note)           → status
	//	run           tool, call, history, wait_seconds               → ok, text, runs
	//	loopback      names (addresses)                               → names (those that the client takes for loopback)
	//	bench         call, count                                     → client_micros, stub_micros
	Op      string        `json:"op"`
	Client  clientConfig  `json:"client"`
	Session sessionConfig `json:"session"`
	// Span is to be OpenTelemetry's current span, and sampled.
	Span *span `json:"span,omitzero"`

	// Earlier has histories with which the client first evaluates the call, each in a new object for the same session.
	Earlier []*history `json:"earlier,omitzero"`

	Call        *call    `json:"call,omitzero"`
	Calls       []call   `json:"calls,omitzero"`
	History     *history `json:"history,omitzero"`
	TokensUsed  int64    `json:"tokens_used,omitzero"`
	WaitSeconds float64  `json:"wait_seconds,omitzero"`
	RequestID   string   `json:"request_id,omitzero"`
	TestMode    bool     `json:"test_mode,omitzero"`

	Format     string   `json:"format,omitzero"`
	Names      []string `json:"names,omitzero"`
	Text       string   `json:"text,omitzero"`
	AuditID    string   `json:"audit_id,omitzero"`
	Outcome    string   `json:"outcome,omitzero"`
	Usage      *usage   `json:"usage,omitzero"`
	State      string   `json:"state,omitzero"`
	ApprovalID string   `json:"approval_id,omitzero"`
	Approve    bool     `json:"approve,omitzero"`
	Tool       *tool    `json:"tool,omitzero"`
	Count      int      `json:"count,omitzero"`
}

type clientConfig struct {
	Server         string  `json:"server,omitzero"`
	Key            string  `json:"key,omitzero"`
	ServerCA       string  `json:"server_ca,omitzero"`
	ClientCert     string  `json:"client_cert,omitzero"`
	ClientKey      string  `json:"client_key,omitzero"`
	TimeoutSeconds float64 `json:"timeout_seconds,omitzero"`
	Attempts       int     `json:"attempts,omitzero"`
}

type sessionConfig struct {
	Agent      string         `json:"agent"`
	ID         string         `json:"id,omitzero"`
	Principal  *principal     `json:"principal,omitzero"`
	Route      string         `json:"route,omitzero"`
	Scopes     []string       `json:"scopes,omitzero"`
	Attributes map[string]any `json:"attributes,omitzero"`
	TaskID     string         `json:"task_id,omitzero"`
	Parent     *sessionName   `json:"parent,omitzero"`
}

type sessionName struct {
	Agent string `json:"agent"`
	ID    string `json:"id"`
}

type span struct {
	TraceID string `json:"trace_id"`
	SpanID  string `json:"span_id"`
}

type principal struct {
	ID         string         `json:"id,omitzero"`
	Roles      []string       `json:"roles,omitzero"`
	Attributes map[string]any `json:"attributes,omitzero"`
	Token      string         `json:"token,omitzero"`
}

type call struct {
	Tool string `json:"tool,omitzero"`
	// Arguments is a string, to pass on as text, or an object, to pass on as the language's own value.
	Arguments any    `json:"arguments,omitzero"`
	ID        string `json:"id,omitzero"`
}

// A history has Messages, in protobuf JSON, or a Format and the vendor's Items, to pass on as the language's own value.
type history struct {
	Messages json.RawMessage `json:"messages,omitzero"`
	Format   string          `json:"format,omitzero"`
	Items    json.RawMessage `json:"items,omitzero"`
}

type usage struct {
	ID           string `json:"id,omitzero"`
	Model        string `json:"model"`
	InputTokens  int64  `json:"input_tokens"`
	OutputTokens int64  `json:"output_tokens"`
}

// A tool is scripted. Each run takes the next step, and the last step repeats.
type tool struct {
	Name           string  `json:"name"`
	Steps          []step  `json:"steps"`
	TimeoutSeconds float64 `json:"timeout_seconds,omitzero"`
	Attempts       int     `json:"attempts,omitzero"`
	Fallback       *tool   `json:"fallback,omitzero"`
}

// A step has one field set.
type step struct {
	// Return is a string or an object.
	Return any `json:"return,omitzero"`
	// Echo returns the arguments that the tool was given.
	Echo bool `json:"echo,omitzero"`
	// Fail is the client's own kind of tool error.
	Fail *toolError `json:"fail,omitzero"`
	// Crash is the text of an ordinary exception or panic.
	Crash string `json:"crash,omitzero"`
	// Hang sleeps for a minute.
	Hang bool `json:"hang,omitzero"`
}

type toolError struct {
	Code              string  `json:"code"`
	Message           string  `json:"message,omitzero"`
	Retryable         bool    `json:"retryable,omitzero"`
	RetryAfterSeconds float64 `json:"retry_after_seconds,omitzero"`
	NotExecuted       bool    `json:"not_executed,omitzero"`
}

type reply struct {
	// Error is set if the client refused its settings or the request failed.
	Error *failure `json:"error"`
	// Unsupported answers `run` for a client with no tool wrapper.
	Unsupported bool `json:"unsupported"`

	Decisions []decision `json:"decisions"`
	Names     []string   `json:"names"`
	Text      string     `json:"text"`
	Verdict   string     `json:"verdict"`
	Status    string     `json:"status"`
	OK        bool       `json:"ok"`
	// Runs has the name of a tool for each time that one was entered.
	Runs []string `json:"runs"`
	// The medians of count evaluations by the client and by a bare stub, taken in turns after as many to warm up.
	// The stub has a connection of its own, and sends one ready request with only the key.
	ClientMicros float64 `json:"client_micros"`
	StubMicros   float64 `json:"stub_micros"`
}

type failure struct {
	// Code is gRPC's number, or 0 for bad settings.
	Code     uint32 `json:"code"`
	Reason   string `json:"reason"`
	Message  string `json:"message"`
	Feedback string `json:"feedback"`
}

type decision struct {
	Allowed       bool   `json:"allowed"`
	NeedsApproval bool   `json:"needs_approval"`
	Reason        string `json:"reason"`
	Feedback      string `json:"feedback"`
	AuditID       string `json:"audit_id"`
	ApprovalID    string `json:"approval_id"`
	// Constraints has the constraint ID of each finding.
	Constraints []string `json:"constraints"`
}
