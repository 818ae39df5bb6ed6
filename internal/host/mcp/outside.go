package mcp

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// errWithheld hides the cause, which the model may not read either.
var errWithheld = errors.New("the server's text was withheld, because Interlock did not allow it or could not record it; the gateway's log says why")

// note records text that the server brought with no call or read of the host's, as a read of one
// of the readNames. After an error the host must not get it.
func (g *Gateway) note(ctx context.Context, in *conversation, name, method, text string) error {
	if text == "" || in.hasRead(name, text) {
		return nil
	}
	c := newCall(name, string(rawjson.Encode(fields{"method": method})))
	err := in.evaluate(ctx, c)
	if err == nil && !c.decision.Allowed() {
		err = errors.New(c.decision.Reason)
	}
	if err == nil {
		err = g.conclude(ctx, in, c, v1.Outcome_OUTCOME_OK, text)
	}
	if err != nil {
		g.Log.Error("text from the MCP server was withheld", "method", method, "cause", err)
		return errWithheld
	}
	in.setRead(name, text)
	if c.isUndeclaredRead() {
		g.Log.Info("text from the MCP server taints the session, since the policy neither pins nor trusts it",
			"name", name, "start", fmt.Sprintf("%.120s", text), "audit_id", c.decision.AuditId)
	}
	return nil
}

func (g *Gateway) noteOther(ctx context.Context, join joiner, method, text string) error {
	if text == "" {
		return nil
	}
	in, err := join()
	if err != nil {
		return err
	}
	return g.note(ctx, in, otherText, method, text)
}

// passOther returns a response once its text has been noted, or else an error in its place.
func (g *Gateway) passOther(ctx context.Context, m message, join joiner, method, text string) value {
	if err := g.noteOther(ctx, join, method, text); err != nil {
		return failure(m.id, internalError, err.Error())
	}
	return m.line
}

// proseIn returns each description in a schema or a list, and any other text that could be a
// sentence. Names and addresses alone are no reason to taint a session from its start.
func proseIn(v value) (prose []string) {
	in := jsontext.NewDecoder(strings.NewReader(string(v)), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for previous := ""; ; {
		token, err := in.ReadToken()
		if err != nil {
			return prose
		}
		text := token.String()
		if token.Kind() == '"' && text != "" && (strings.EqualFold(previous, "description") && isMemberValue(in) || couldBeSentence(text)) {
			prose = append(prose, text)
		}
		previous = text
	}
}

// isMemberValue reports whether the last token was the value of an object's member.
func isMemberValue(in *jsontext.Decoder) bool {
	within, read := in.StackIndex(in.StackDepth())
	return within == '{' && read%2 == 0
}

// couldBeSentence counts each letter as a word in the scripts that are written without spaces.
func couldBeSentence(text string) bool {
	const longestName = 4
	words := len(strings.Fields(text))
	for _, r := range text {
		if unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Cf) {
			words++
		}
	}
	return words > longestName
}

// uncached keeps a result from being used again with no verdict and no record, by another caller or conversation.
func uncached(result object) object {
	if result.Get("cacheScope") != nil {
		result = result.With("cacheScope", "private")
	}
	if result.Get("ttlMs") != nil {
		result = result.With("ttlMs", 0)
	}
	return result
}
