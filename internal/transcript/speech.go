package transcript

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// audio converts a block of sound. Only sound that the message itself holds can be speech: a link
// leads to a recording, which anyone may have made.
func (c *converter) audio(kind string, block object) {
	if c.isLinkedAudio(kind, block) {
		c.picture("[audio]")
	} else {
		c.sound("[audio]")
	}
}

func (c *converter) isLinkedAudio(kind string, block object) bool {
	sound := block
	if block.get(kind).Kind() == jsontext.KindBeginObject {
		sound = block.object(kind)
	}
	if link := sound.first("url", "audio_url", "file_url", "file_id"); link != "" || kind == "audio_url" {
		return !startsWith(sound.get(link), "data:")
	}
	// Some servers take a link in place of the data. Base64 has no colon.
	data := sound.get("data")
	return !startsWith(data, "data:") && strings.Contains(head(data), ":")
}

// head returns the start of a JSON string, which may be megabytes long.
func head(v jsontext.Value) string {
	return strings.TrimPrefix(string(v[:min(len(v), 32)]), `"`)
}

func startsWith(v jsontext.Value, prefix string) bool { return strings.HasPrefix(head(v), prefix) }

// A hearing is what a transcript shows of who is heard in the user's turns.
type hearing struct {
	// texts has the transcriptions of the content that is being read.
	texts []string
	// speaker is the first label of a speaker.
	speaker string
	// several is set by a second label. Nothing then says which of them is the user.
	several bool
	// recording is set from a video, a file or linked audio until the model's next turn.
	recording bool
	// vouched is set once a transcription has been taken for the user's words.
	vouched bool
}

// hear notes one of Gemini's transcriptions. Whose words they are is known when its content ends.
func (c *converter) hear(transcription object) {
	if label := transcription.text("speakerLabel"); label != "" && c.speaker != assistant {
		c.heard.speaker = cmp.Or(c.heard.speaker, label)
		c.heard.several = c.heard.several || label != c.heard.speaker
	}
	if text := transcription.text("text"); text != "" {
		c.heard.texts = append(c.heard.texts, text)
	}
}

// transcribe adds the transcriptions of one content.
func (c *converter) transcribe() {
	text := strings.Join(c.heard.texts, "\n")
	c.heard.texts = nil
	switch {
	case text == "":
	case c.heard.recording, c.heard.several && c.speaker != assistant:
		c.attach(text)
	default:
		c.heard.vouched = c.heard.vouched || c.speaker == user
		c.sound(text)
	}
}
