package mcp

import (
	"fmt"
	"strings"
	"testing"
)

func TestALongSessionSendsOnlyWhatIsNewAndNoMedia(t *testing.T) {
	const turns, pageBytes = 200, 4 << 10
	image := `{"type":"image","mimeType":"image/png","data":"` + strings.Repeat("iVBORw0K", 1300<<10/8) + `"}`
	screenshots := []string{
		calling("look", replying(`{"content":[`+image+`]}`)),
		calling("look", replying(`{"content":[],"structuredContent":{"content":[`+image+`]}}`)),
		asking(readResource, `,"uri":"a:b"`+replying(`{"contents":[`+strings.Replace(image, `"data"`, `"uri":"a:b","blob"`, 1)+`]}`)),
	}
	// A page goes in its report and in the next history. One that is full goes whole each time that a quarter is forgotten.
	for room, copies := range map[int]int64{2 << 20: 3, 256 << 10: 6} {
		r := newRig(t)
		r.HistoryBytes = room
		h := r.stdio()
		for i := range turns {
			if i%15 == 14 {
				r.expect(h.ask(screenshots[i/15%len(screenshots)]), "iVBORw0KiVBORw0K")
			} else {
				page := fmt.Sprint(i, strings.Repeat(" abc", pageBytes/4))
				r.expect(h.ask(calling("look", replying(`{"content":[{"type":"text","text":"`+page+`"}]}`))), page)
			}
		}
		t.Logf("sent %d bytes with room for %d", r.sent.Load(), room)
		if r.sent.Load() > copies*turns*pageBytes {
			t.Error("that is too many")
		}
	}
}
