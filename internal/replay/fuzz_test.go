package replay

import (
	"bytes"
	"regexp"
	"slices"
	"testing"
	"testing/iotest"
)

// A recording gives a transcript or an error, and the same ones however its bytes arrive.
func FuzzRead(f *testing.F) {
	f.Add([]byte(named("a", "one") + "\r\n\n" + said("two")))
	f.Add([]byte("\ufeff" + `{"id": 7, "messages": [` + "\n" + named("b", "three")))
	f.Add([]byte("[\n  " + said("four") + "\n]\n" + said(string(bytes.Repeat([]byte("x"), 300))) + "\n" + said("five")))
	f.Add([]byte("\xff\xfe[\x00]\x00"))
	f.Add([]byte("\x1f\x8b\x08"))
	f.Add([]byte("000\u06e0000000"))
	// The JSON decoder quotes as much of a wrong character as it has read.
	quoted := regexp.MustCompile(`invalid character '.*`)
	same := func(a, b string) bool { return quoted.ReplaceAllString(a, "") == quoted.ReplaceAllString(b, "") }
	f.Fuzz(func(t *testing.T, data []byte) {
		whole, slowly := readAll(bytes.NewReader(data), chat, 256), readAll(iotest.OneByteReader(bytes.NewReader(data)), chat, 256)
		if len(whole) == 0 || !slices.EqualFunc(whole, slowly, same) {
			t.Fatalf("got %q at once, and %q byte by byte", whole, slowly)
		}
	})
}
