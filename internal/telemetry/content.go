package telemetry

import (
	"fmt"
	"os"
	"regexp"
	"strings"
)

// captureVariable is how OpenTelemetry's GenAI conventions opt in to content.
const captureVariable = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"

// A capture says where content may go. Content is what a person or a model wrote, and any text that may quote it.
type capture struct{ spans, logs bool }

// CheckCapture returns an error if the environment has a setting for content that means nothing.
func CheckCapture() error {
	_, err := captureSetting()
	return err
}

// captureSetting allows no content along with its error.
func captureSetting() (capture, error) {
	setting := os.Getenv(captureVariable)
	switch strings.ToUpper(strings.TrimSpace(setting)) {
	case "", "FALSE", "0", "NO_CONTENT":
		return capture{}, nil
	case "TRUE", "1", "SPAN_AND_EVENT":
		return capture{spans: true, logs: true}, nil
	case "SPAN_ONLY":
		return capture{spans: true}, nil
	case "EVENT_ONLY":
		return capture{logs: true}, nil
	default:
		return capture{}, fmt.Errorf("%s is %q, and must be true, false, NO_CONTENT, SPAN_ONLY, EVENT_ONLY or SPAN_AND_EVENT", captureVariable, setting)
	}
}

var identifier = regexp.MustCompile(`^[\w.:/|-]{0,128}$`)

// asName keeps prose out of a field that should hold a name or an ID, and that a model may have written.
func asName(text string) string {
	if identifier.MatchString(text) {
		return text
	}
	return other
}
