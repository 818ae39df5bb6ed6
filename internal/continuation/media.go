package continuation

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/interlock-pdp/interlock/internal/lazy"
)

// shortestMedia is the length from which a text may be media that is worth dropping.
const shortestMedia = 1024

var (
	// mediaPath matches the keys that lead from an item of a transcript to the bytes of an image, a sound or a file.
	mediaPath = lazy.Regexp(`^/(result` +
		`|(content|output)/(content/)?(image_url|file_data|(image|video)_url/url|(input_audio|source)/data|file/file_data)` +
		`|parts/(function_?[rR]esponse/parts/)?inline_?[dD]ata/data)$`)
	base64Start = lazy.Regexp(`^"[\w+/\\=-]{256}`)
)

// WithoutMedia returns a transcript with a stub in place of the bytes of each image, sound and file. The server
// reads no more of those than their kind. Text that is not JSON stays as it is from the fault on.
func WithoutMedia(transcript string) string {
	if len(transcript) < shortestMedia {
		return transcript
	}
	var kept strings.Builder
	var keys []string // one for each open object or array, and empty for an array
	copied := 0
	d := jsontext.NewDecoder(strings.NewReader(transcript), jsontext.AllowDuplicateNames(true))
	for {
		within, read := d.StackIndex(d.StackDepth())
		isKey := within == '{' && read%2 == 0
		if d.PeekKind() == '"' && !isKey {
			value, err := d.ReadValue()
			if err != nil {
				break
			}
			if stub := stubFor(keys, value); stub != "" {
				end := int(d.InputOffset())
				kept.WriteString(transcript[copied:end-len(value)] + stub)
				copied = end
			}
			continue
		}
		token, err := d.ReadToken()
		if err != nil {
			break
		}
		switch token.Kind() {
		case '{', '[':
			keys = append(keys, "")
		case '}', ']':
			keys = keys[:len(keys)-1]
		case '"':
			keys[len(keys)-1] = "/" + token.String()
		default:
		}
	}
	if copied == 0 {
		return transcript
	}
	return kept.String() + transcript[copied:]
}

// stubFor returns "" for a string that is no media.
func stubFor(keys []string, value jsontext.Value) string {
	switch {
	case len(value) < shortestMedia || !mediaPath().MatchString(strings.Join(keys, "")):
		return ""
	case string(value[:len(`"data:`)]) == `"data:`:
		return `"data:"`
	case base64Start().Match(value):
		return `"AAAA"`
	}
	return ""
}
