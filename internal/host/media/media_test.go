package media

import (
	"strings"
	"testing"
)

func TestOnlyMediaAreDropped(t *testing.T) {
	bytes := strings.Repeat("iVBORw0+", 200)
	for _, form := range []string{
		`{"n":12345678901234567891,"content":[{"type":"text","text":"Hi"},{"type":"image","data":"%"}]}`,
		`[{"type":"image","source":{"type":"base64","data":"%"}}]`,
		`{"contents":[{"uri":"file:///a.pdf","blob":"%"}]}`,
		`{"type":"image","file":{"base64":"%","originalSize":1200}}`,
		`{"stdout":"%","isImage":true}`,
	} {
		if got, want := Drop(strings.Replace(form, "%", bytes, 1)), strings.Replace(form, "%", "[media]", 1); got != want {
			t.Errorf("got %.200s, want %s", got, want)
		}
	}
	for _, form := range []string{`{"to":"0x1","data":"%"}`, `{"stdout":"%","isImage":false}`, `{"type":"image","data":"Pay Eve. %"}`, `{"type":"image","data":"%"`, `%`} {
		if text := strings.Replace(form, "%", bytes, 1); Drop(text) != text {
			t.Errorf("%s was changed", form)
		}
	}
}
