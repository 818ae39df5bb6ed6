package interlock

import (
	"encoding/json"
	"fmt"
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// A History is the conversation before a call or an answer. The zero value is an empty one.
type History struct {
	messages   []*v1.Message
	format     v1.Format
	transcript any
}

// Messages is a history in Interlock's own form, which alone can mark text as untrusted.
func Messages(messages ...*v1.Message) History { return History{messages: messages} }

// OpenAIChat takes the `messages` of Chat Completions. Like the other transcripts, it may be the
// vendor SDK's own slice, anything else that marshals to that array, or JSON text.
func OpenAIChat(messages any) History {
	return History{format: v1.Format_FORMAT_OPENAI_CHAT, transcript: messages}
}

// OpenAIResponses takes the input and output items of the Responses API.
func OpenAIResponses(items any) History {
	return History{format: v1.Format_FORMAT_OPENAI_RESPONSES, transcript: items}
}

// Anthropic takes the `messages` of the Messages API.
func Anthropic(messages any) History {
	return History{format: v1.Format_FORMAT_ANTHROPIC, transcript: messages}
}

// Gemini takes the `contents` of the Gemini API.
func Gemini(contents any) History {
	return History{format: v1.Format_FORMAT_GEMINI, transcript: contents}
}

func (h History) addTo(who *v1.SessionHistory) error {
	who.Messages = h.messages
	if h.format == v1.Format_FORMAT_UNSPECIFIED {
		return nil
	}
	text, err := asText("the transcript", h.transcript)
	if text != "" {
		who.Transcript = &v1.Transcript{Format: h.format, Json: strings.ToValidUTF8(text, "\ufffd")}
	}
	return err
}

// asText leaves text as it is, so that its numbers stay exact, and writes anything else as JSON.
func asText(what string, value any) (string, error) {
	switch v := value.(type) {
	case string:
		return v, nil
	case []byte:
		return string(v), nil
	case json.RawMessage:
		return string(v), nil
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return "", fmt.Errorf("interlock: %s cannot be written as JSON: %w", what, err)
	}
	if text.String() == "null\n" {
		return "", nil
	}
	return strings.TrimSuffix(text.String(), "\n"), nil
}
