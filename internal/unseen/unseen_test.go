package unseen_test

import (
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"

	"github.com/interlock-pdp/interlock/internal/unseen"
)

func TestFaults(t *testing.T) {
	for name, want := range map[string]string{
		"pay\u200b":           "holds U+200B (zero width space) at character 4: delete it",
		"Acme\u00a0Ltd":       "holds U+00A0 (no-break space) at character 5: type a plain space",
		"cafe\u0301":          `holds U+0301 (combining acute accent) at character 5: write "é" as U+00E9`,
		"\ufeffpay":           "U+FEFF",
		"re\u00adfund":        "U+00AD (soft hyphen)",
		"a\u202eb":            "U+202E",
		"שלום\u200f":          "U+200F",
		"a\u2066b":            "U+2066",
		"a\u2060b":            "U+2060",
		"1\u202f000":          "U+202F",
		"a\u3000b":            "U+3000",
		"a\u2028b":            "U+2028",
		"a\u3164":             "U+3164",
		"a\u034fb":            "U+034F",
		"a\x1b":               "U+001B (control)",
		"a\u200db":            "U+200D",
		"a\u200cb":            "U+200C",
		"کتاب\u200c":          "U+200C",
		"a\ufe0f":             "U+FE0F",
		"a\U000e0041":         "U+E0041",
		"🏴\U000e0067":         "U+E0067",
		"eu\u2011west":        "plain hyphen",
		"caf\ufffd":           "UTF-8",
		"\u212b":              "U+00C5",
		"\u1112\u1161\u11ab":  `write "한"`,
		"か\u3099":             `write "が"`,
		"é\u200b and e\u0301": "U+200B (zero width space) at character 2",
	} {
		if got := unseen.InName(name); !strings.Contains(got, want) {
			t.Errorf("%+q: got %q, want %q", name, got, want)
		}
	}
}

func TestOrdinaryTextHasNoFault(t *testing.T) {
	for _, text := range []string{
		"", "send_email", "two\twords\r\n", "café Việt 한국어", "山田\u3000太郎", "葛\U000e0100城",
		"می\u200cخواهم", "PDF\u200cها", "\u0600١٢", "محم\u0651\u064eد", "ᠮᠣᠩᠭ\u180eᠠ",
		"क्\u200dष", "അവന്\u200d", "র\u200d্যা", "ශ්\u200dරී", "\u095bरा", "ज\u093cरा", "x\u0304",
		"👩\u200d👩\u200d👧", "👩🏽\u200d💻", "❤\ufe0f\u200d🔥", "🏳\ufe0f\u200d🌈", "1\ufe0f\u20e3", "‼\ufe0f", "🙂\u200d↔\ufe0f",
		"🏴\U000e0067\U000e0062\U000e0077\U000e006c\U000e0073\U000e007f",
	} {
		if got := unseen.InName(text); got != "" {
			t.Errorf("%+q %s", text, got)
		}
	}
}

func TestOnlyTheComposedFormPasses(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		composed := rapid.StringMatching(`[a-z ]{0,5}[éñüçåệйёがパ한][a-zéß ]{0,5}`).Draw(t, "text")
		if got := unseen.InName(composed); got != "" {
			t.Fatal(got)
		}
		decomposed := norm.NFD.String(composed)
		if f, found := unseen.Find(decomposed); !found || []rune(decomposed)[f.Offset] != f.Char {
			t.Fatalf("got %+v, %v", f, found)
		}
	})
}
