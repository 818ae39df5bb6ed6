package interlock

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// The defaults of a Tool.
const (
	DefaultToolTimeout  = 30 * time.Second
	DefaultToolAttempts = 3
)

// longestRetryAfter is the most that Run waits at a tool's request. A longer wait is the model's to decide.
const longestRetryAfter = 5 * time.Second

// A Tool is a function that Run may call.
type Tool struct {
	Name string
	// Run is given the arguments that were evaluated, as JSON text. It returns text, or a value to
	// write as JSON. Of its errors, only a *ToolError reaches the model.
	Run func(ctx context.Context, arguments string) (any, error)
	// Timeout bounds one attempt.
	Timeout time.Duration
	// Attempts applies only if the policy declares the tool a read. Any other runs once.
	Attempts int
	// Fallback is evaluated and run with the same arguments if this tool fails. It never follows a
	// denial, and follows a write only after a ToolError that is NotExecuted.
	Fallback *Tool
}

// A Result is what came of a call.
type Result struct {
	// Text is for the model: the tool's result, or JSON that says why there is none.
	Text string
	OK   bool
	// Tool and Decision are those of the last tool tried. Decision is nil if it could not be evaluated.
	Tool     string
	Decision *Decision
	// Err is the cause of a failure other than a verdict, for your log.
	Err error
}

// Run evaluates a call of the tool, runs it if it is allowed, and reports the outcome. The
// call's Tool is ignored.
func (s *Session) Run(ctx context.Context, tool Tool, call Call, o Options) Result {
	call.Tool = tool.Name
	arguments, err := asText("the arguments", call.Arguments)
	if o.TestMode {
		err = errors.New("interlock: a verdict in test mode does not permit a run")
	}
	var d *Decision
	call.Arguments = arguments
	if err == nil {
		d, err = s.Evaluate(ctx, call, o)
	}
	switch {
	case err != nil:
		return Result{Text: Feedback(err), Tool: tool.Name, Err: err}
	case !d.Allowed():
		return Result{Text: d.Feedback, Tool: tool.Name, Decision: d}
	}

	started, isRead := time.Now(), d.Effect == v1.Effect_EFFECT_READ
	text, err := tool.try(ctx, cmp.Or(strings.TrimSpace(arguments), "{}"), isRead)
	result, outcome, harmless := Result{Text: text, OK: err == nil, Tool: tool.Name, Decision: d, Err: err}, v1.Outcome_OUTCOME_OK, false
	if err != nil {
		failure := explain(err, isRead)
		harmless = isRead || failure.NotExecuted
		result.Text, outcome = failure.JSON(), v1.Outcome_OUTCOME_ERROR
		if failure.NotExecuted && !isRead {
			outcome = v1.Outcome_OUTCOME_NOT_EXECUTED
		}
	}
	unreported := s.ReportCall(context.WithoutCancel(ctx), d.AuditId, outcome, result.Text, time.Since(started))
	if unreported != nil {
		slog.WarnContext(ctx, "a tool's outcome could not be reported to Interlock", "audit_id", d.AuditId, "cause", unreported)
	}
	if harmless && tool.Fallback != nil && ctx.Err() == nil {
		return s.Run(ctx, *tool.Fallback, call, o)
	}
	// The model reads none of the tool's own words until the server has stored their taint.
	if _, isToolError := errors.AsType[*ToolError](err); unreported != nil && (err == nil || isToolError) {
		result.Text, result.OK, result.Err = Withheld, false, unreported
		return result
	}
	if result.Text, err = s.CheckResult(ctx, d, result.Text); err != nil {
		result.Text, result.OK, result.Err = Withheld, false, err
	}
	return result
}

// try makes more than one attempt only for a read.
func (t Tool) try(ctx context.Context, arguments string, isRead bool) (string, error) {
	pauses := newPauses()
	for attempt := 1; ; attempt++ {
		text, err := t.attempt(ctx, arguments)
		if err == nil || !isRead || attempt >= cmp.Or(t.Attempts, DefaultToolAttempts) {
			return text, err
		}
		failure := explain(err, true)
		if !failure.retryable() || failure.RetryAfter > longestRetryAfter || !sleep(ctx, max(failure.RetryAfter, pauses.NextBackOff())) {
			return "", err
		}
	}
}

// attempt returns at its time-out, even if the tool ignores its context.
func (t Tool) attempt(ctx context.Context, arguments string) (string, error) {
	if err := ctx.Err(); err != nil {
		return "", &ToolError{Code: "cancelled", Message: "The call was cancelled before it ran.", NotExecuted: true}
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(t.Timeout, DefaultToolTimeout))
	defer cancel()
	var text string
	done := make(chan error, 1)
	go func() {
		defer func() {
			if r := recover(); r != nil {
				done <- fmt.Errorf("the tool panicked: %v", r)
			}
		}()
		value, err := t.Run(ctx, arguments)
		if err == nil {
			text, err = asText("the result", value)
		}
		done <- err
	}()
	select {
	case err := <-done:
		return text, err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
