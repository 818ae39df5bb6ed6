// Package feedback writes the result that a model is given in place of a blocked call's, and
// recognises it when it comes back in a history.
package feedback

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"strconv"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/interlock-pdp/interlock/internal/digest"
)

const sender = "interlock"

// Feedback is what a model is told.
type Feedback struct {
	BlockedBy string `json:"blocked_by"`
	Error     string `json:"error"`
	Message   string `json:"message"`
	// UntrustedReason has a model's words, which may repeat an outsider's. The seal does not cover it.
	UntrustedReason   string `json:"untrusted_reason,omitzero"`
	Retryable         bool   `json:"retryable"`
	RetryAfterSeconds int64  `json:"retry_after_seconds,omitzero"`
	Seal              string `json:"seal,omitzero"`
}

// NotChecked is what a client tells the model when it could get no verdict. It needs no seal,
// since it has no room for an outsider's words.
func NotChecked(retryable bool) Feedback {
	return Feedback{BlockedBy: sender, Error: "not_checked", Message: "The call did not run, because it could not be checked.", Retryable: retryable}
}

// A Key seals feedback. With a nil Key nothing is sealed and no seal holds.
type Key []byte

// Write returns f as JSON text, from Interlock and with its seal.
func (k Key) Write(f Feedback) string {
	f.BlockedBy, f.Seal = sender, k.seal(f)
	text, _ := jsonv2.Marshal(f, jsontext.AllowInvalidUTF8(true)) // Text, a flag and a number cannot fail.
	return string(text)
}

// seal covers the content and not its spelling, since frameworks parse a result and write it again.
func (k Key) seal(f Feedback) string {
	if k == nil {
		return ""
	}
	mac := hmac.New(sha256.New, k)
	mac.Write(digest.Append(nil, f.Error, f.Message, strconv.FormatBool(f.Retryable), strconv.FormatInt(f.RetryAfterSeconds, 10)))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:16])
}

// Is reports whether a parsed result claims to be feedback.
func Is(result any) bool { return unwrap(result)["blocked_by"] == sender }

// Relays reports whether a result's text may be feedback with an UntrustedReason.
func Relays(result string) bool {
	return strings.Contains(result, "untrusted_reason") && strings.Contains(result, "blocked_by")
}

// Sealed reports whether a parsed result is feedback that k sealed, with nothing added, or is NotChecked.
func (k Key) Sealed(result any) bool {
	object := unwrap(result)
	if k == nil || object["blocked_by"] != sender {
		return false
	}
	text, err := json.Marshal(object)
	var f Feedback
	if err != nil || jsonv2.Unmarshal(text, &f, jsonv2.RejectUnknownMembers(true)) != nil || f.UntrustedReason != "" {
		return false
	}
	return f == NotChecked(f.Retryable) || hmac.Equal([]byte(f.Seal), []byte(k.seal(f)))
}

// unwrap sees through {"result": …} and the like, in which some vendors want a result to be put.
func unwrap(result any) map[string]any {
	object, _ := result.(map[string]any)
	if len(object) != 1 {
		return object
	}
	for _, key := range []string{"result", "output", "error"} {
		switch inner := object[key].(type) {
		case map[string]any:
			return inner
		case string:
			var parsed map[string]any
			if jsonv2.Unmarshal([]byte(inner), &parsed) == nil {
				return parsed
			}
		}
	}
	return object
}
