// Package wire reads and writes the requests and replies of the model vendors' APIs. It keeps JSON as it was
// written, so that what it does not know passes unchanged, and it decides nothing.
package wire

import (
	"net/http"
	"path"
	"regexp"
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// An API is one vendor's way to ask a model.
type API interface {
	// Format is that of its conversations.
	Format() v1.Format
	// IsModels reports whether the model wrote an item of a conversation.
	IsModels(item Object) bool
	// Say returns a part of a reply with some text.
	Say(text string) *Part
	// Turn returns parts of a reply as the items of a later request.
	Turn(parts []*Part) []Value
	// Answer puts results with the items that follow a turn, which may begin with its other results.
	Answer(results []Result, following []Value) []Value
	// Error returns the body of a failure.
	Error(status int, code, message string) Value

	readRequest(r *Request) error
	// withItems returns the request's body with another conversation.
	withItems(r *Request, items []Value) Object
	filterTools(r *Request, keep func(Tool) bool)
	// editResults returns nil if the item is as it was.
	editResults(item Object, edit resultEditor) Object

	// readReply takes one that was not streamed, and writeReply gives it other parts.
	readReply(reply *Reply) error
	writeReply(reply *Reply, parts []*Part, usage Object) Object
	tokens(usage Object) (input, output int64)
	// decoder reads one of the vendor's streams, and encoder writes the client's.
	decoder(r *Request, reply *Reply) decoder
	encoder(r *Request) encoder
}

// The APIs that are spoken.
var (
	Chat      API = chat{}
	Responses API = responses{}
	Anthropic API = anthropic{}
	Gemini    API = gemini{}
)

var (
	geminiRoute = regexp.MustCompile(`([^/:]+):(generateContent|streamGenerateContent|countTokens)$`)
	// harmless matches the other routes that can give no tool call.
	harmless = regexp.MustCompile(`^(GET|HEAD) .*/models(/.+)?$` +
		`|^POST .*(/embeddings|/moderations|:embedContent|:batchEmbedContents)$` +
		`|^POST .*/(audio/(speech|transcriptions|translations)|images/(generations|edits|variations))$` +
		`|^(GET|POST|PUT|DELETE) .*/files(/[^/:]+)?$` +
		`|^HEAD /(api/hello)?$`)
)

// Route returns the API whose conversation a request holds, or nil. It reports whether the request can give no tool call.
func Route(r *http.Request) (api API, isHarmless bool) {
	// A server might take any other spelling for another route.
	name := r.URL.Path
	if name != path.Clean(name) || strings.ContainsAny(name, `\;%?#`) || r.Header.Get("Upgrade") != "" {
		return nil, false
	}
	switch {
	case r.Method != http.MethodPost:
	case strings.HasSuffix(name, "/chat/completions"):
		return Chat, false
	case strings.HasSuffix(name, "/responses"), strings.HasSuffix(name, "/responses/compact"):
		return Responses, false
	case strings.HasSuffix(name, "/messages") && !strings.Contains(name, "/threads/"):
		return Anthropic, false
	case strings.HasSuffix(name, "/messages/count_tokens"):
		return Anthropic, true
	case strings.HasSuffix(name, "/responses/input_tokens"):
		return Responses, true
	case geminiRoute.MatchString(name):
		return Gemini, strings.HasSuffix(name, ":countTokens")
	}
	return nil, harmless.MatchString(r.Method + " " + name)
}

// Likely returns the API whose form of error a client expects on any route.
func Likely(r *http.Request) API {
	switch {
	case r.Header.Get("Anthropic-Version") != "":
		return Anthropic
	case r.Header.Get("X-Goog-Api-Client") != "", r.Header.Get("X-Goog-Api-Key") != "":
		return Gemini
	}
	return Chat
}
