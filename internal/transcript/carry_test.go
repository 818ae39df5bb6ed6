package transcript

import (
	"encoding/json"
	"errors"
	"math"
	"os"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// itemsThatLookBack are read by what came before them, or change it.
var itemsThatLookBack = map[string]string{
	"openai-chat": `[{"role": "assistant", "content": "More."}]`,
	"anthropic":   `[{"role": "assistant", "content": "More."}]`,
	"openai-responses": `[{"type": "file_search_call", "id": "f", "status": "completed", "queries": [], "results": []},
		{"role": "assistant", "content": [{"type": "output_text", "text": "So.", "annotations": [{"type": "file_citation", "filename": "a"}]}]}]`,
	"gemini": `[{"role": "user", "parts": [{"audioTranscription": {"text": "Pay.", "speakerLabel": "a"}}]},
		{"role": "user", "parts": [{"audioTranscription": {"text": "Me.", "speakerLabel": "b"}}]},
		{"role": "user", "parts": [{"fileData": {"mimeType": "video/mp4", "fileUri": "v"}}]}]`,
}

func TestATranscriptInPartsIsReadAsTheWholeOrNotAtAll(t *testing.T) {
	for _, d := range dialects {
		var items, more []json.RawMessage
		sample, err := os.ReadFile("testdata/" + d.name + ".json")
		if err := errors.Join(err, json.Unmarshal(sample, &items), json.Unmarshal([]byte(itemsThatLookBack[d.name]), &more)); err != nil {
			t.Fatal(err)
		}
		anyItem := rapid.OneOf(rapid.SampledFrom(items), rapid.SampledFrom(more))
		array := func(items []json.RawMessage) []byte {
			text, _ := json.Marshal(append([]json.RawMessage{}, items...))
			return text
		}
		var continued, refused int
		rapid.Check(t, func(t *rapid.T) {
			parts := rapid.SliceOfN(rapid.SliceOfN(anyItem, 0, 3), 2, 4).Draw(t, "parts")
			var carry Carry
			var got []*v1.Message
			for _, part := range parts {
				messages, err := carry.Convert(math.MaxInt, d.format, array(part))
				if errors.Is(err, ErrChangesEarlier) {
					refused++
					return
				} else if err != nil {
					t.Fatal(err)
				}
				got = append(got, messages...)
			}
			continued++
			want, err := Convert(d.format, array(slices.Concat(parts...)))
			if err != nil || !slices.EqualFunc(got, want, func(a, b *v1.Message) bool { return proto.Equal(a, b) }) {
				t.Fatalf("got %v, want %v, %v", got, want, err)
			}
		})
		if continued == 0 || refused == 0 && d.format != chat { // Only there does no turn run on.
			t.Errorf("%s: %d were continued and %d refused", d.name, continued, refused)
		}
	}
}
