package text

import (
	"bytes"
	"compress/gzip"
	"io"
	"testing"
)

func TestEveryEncodingGivesTheSameText(t *testing.T) {
	const want = "é\r\n"
	for name, saved := range map[string]string{
		"UTF-8":             want,
		"UTF-8 with a mark": "\ufeff" + want,
		"UTF-16 LE":         "\xff\xfe\xe9\x00\r\x00\n\x00",
		"UTF-16 BE":         "\xfe\xff\x00\xe9\x00\r\x00\n",
	} {
		if got, err := Decode([]byte(saved)); string(got) != want || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}

		var packed bytes.Buffer
		zipper := gzip.NewWriter(&packed)
		_, _ = zipper.Write([]byte(saved))
		_ = zipper.Close()
		for _, file := range []*bytes.Buffer{bytes.NewBufferString(saved), &packed} {
			log, err := NewLogReader(file)
			if err != nil {
				t.Fatal(err)
			}
			if got, err := io.ReadAll(log); string(got) != want || err != nil {
				t.Errorf("%s as a log: got %q, %v", name, got, err)
			}
		}
	}
}

func TestInvalidUTF8IsLeftForTheCaller(t *testing.T) {
	for _, saved := range []string{"caf\xe9", "\ufeffcaf\xe9"} {
		if got, err := Decode([]byte(saved)); string(got) != "caf\xe9" || err != nil {
			t.Errorf("%q: got %q, %v", saved, got, err)
		}
	}
}
