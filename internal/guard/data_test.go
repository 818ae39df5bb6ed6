package guard

import (
	"encoding/json"
	"flag"
	"os"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	if os.Getenv("RAPID_SEED") == "" {
		_ = flag.Set("rapid.seed", "1")
	}
	os.Exit(m.Run())
}

// Each line marks what must go as ⟦KIND value⟧.
const marked = `
Write to ⟦EMAIL ana.o'neil+tag@mail.example.co.uk⟧. Or '⟦EMAIL bo@example.com⟧', **⟦EMAIL cy@example.org⟧**, <⟦EMAIL di@example.net⟧>.
请写信给⟦EMAIL ana@example.com⟧谢谢, ⟦EMAIL ana@example.com⟧으로, ⟦EMAIL иван@пример.рф⟧, ⟦EMAIL josé@example.es⟧
![](https://x.example/?to=⟦EMAIL ana%40example.com⟧) and ⟦EMAIL ana‹ZWSP›@exam‹ZWSP›ple.com⟧
logo@2x.png, react@18.2.0, @ana, a@b
⟦PHONE +44 20 7946 0958⟧, ⟦PHONE +44 (0)20 7946 0958⟧ or ⟦PHONE (+39) 06 6988 4857⟧; ⟦PHONE +14155550132⟧ ⟦PHONE 0049 30 901820⟧
⟦PHONE (415) 555-0132⟧, ⟦PHONE 415.555.0132⟧, ⟦PHONE 1-800-555-0199 ext. 12⟧, ⟦PHONE 415‑555‑0132x7⟧, ⟦PHONE 020 7946 0958⟧
On 2030-01-31 ⟦PHONE 415-555-0132⟧ rang.
Call me on ⟦PHONE 555 0132⟧, please.
Мой телефон: ⟦PHONE 8 912 345-67-89⟧
電話番号は⟦PHONE ０３－１２３４－５６７８⟧です
⟦PHONE 555 0132⟧ (mobile)
Call about order 5550132 or order number 415-555-0132.
I called on 2030-01-31 14:05:09, called on 31.01.2030 and called in 2019-2021.
The call cost $1234567, a text is 1234.5678 wide, and we have 1500000 office workers.
Up +1250000 since 1700000000 or 1700000000123; see (2019) 123-1450, 1,234,567.89, +3.14159265 and ISBN 978-3-16-148410-0.
⟦CARD 4111 1111 1111 1111⟧ 12/30 and ⟦CARD 5555-5555-5555-4444⟧, ⟦CARD 3782 822463 10005⟧, ⟦CARD 6011111111111117⟧.
⟦CARD 4111111111111111⟧ ⟦CARD 4012888888881881⟧; ⟦CARD 4 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1⟧; 卡⟦CARD ４１１１１１１１１１１１１１１１⟧号
Maestro ⟦CARD 500000000009⟧
Parcel 500000000009, 4111111111111112, 1111111111111117, 0.4111111111111111, ab4111111111111111, 20300131140509
⟦IBAN GB82 WEST 1234 5698 7654 32⟧ AND ⟦IBAN de89370400440532013000⟧, not GB82 WEST 1234 5698 7654 33
⟦SSN 123-45-6789⟧, SSN ⟦SSN 123456789⟧.
In other news: 123456789, 000-12-3456, part 123-45-6789, A-123-45-6789
⟦IP 203.0.113.9⟧:443, ⟦IP 10.0.0.1⟧/24, [⟦IP 2001:db8::8a2e:370:7334⟧]:80, ip:⟦IP fe80::1⟧.
version 1.2.3.4, v1.2.3.4, 10.2.33, 1.2.3.4.5, 256.1.1.1, 127.0.0.1, x[10::2], std::cout, 14:05:09, 00:1a:2b:3c:4d:5e
⟦SECRET AKIA†IOSFODNN7EXAMPLE⟧ ⟦SECRET ghp_†0123456789abcdefghijklmnopqrstuvwxyz⟧ key=⟦SECRET sk-†proj-Ab3dEf6hIj9kLm2nOp5qRs8t⟧.
Authorization: Bearer ⟦SECRET a1b2c3d4e5f6a7b8⟧ and ⟦SECRET eyJ†hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJlLWhlcmU⟧
DB_PASSWORD=⟦SECRET hunter⟧ password: "⟦SECRET correct horse⟧", the password is ⟦SECRET Tr0ub4dor⟧. postgres://app:⟦SECRET p@ss⟧@localhost/db
⟦SECRET -----BEGIN† RSA PRIVATE KEY----- MIIB -----END RSA PRIVATE KEY-----⟧ done
The password is required. password: <yours> token: 4096 next_page_token=Ab3dEf6hIj9kLm2n API_KEY=$MY_KEY_FROM_ENV sk-learn-is-a-python-library
`

var mark = regexp.MustCompile(`⟦(\w+) ([^⟧]*)⟧`)

func TestPersonalData(t *testing.T) {
	// † keeps the made-up keys from secret scanners.
	for line := range strings.Lines(strings.NewReplacer("†", "", "‹ZWSP›", "\u200b").Replace(marked)) {
		text, want := mark.ReplaceAllString(line, "$2"), mark.ReplaceAllString(line, "[$1]")
		if got := (Redactor{}).Redact(text, ""); got != want {
			t.Errorf("\n got %swant %s", got, want)
		}
	}
}

func TestJSONStaysJSON(t *testing.T) {
	for text, want := range map[string]string{
		`{"phoneNumber": "5550132", "order": 5550132, "pay": [4111111111111111], "apiKey": "a1b2c3d4e5f6a7"}`: `{"phoneNumber": "[PHONE]", "order": 5550132, "pay": ["[CARD]"], "apiKey": "[SECRET]"}`,
		`{"ana@example.com": "\ud83d\ude00 é\nana\u0040example.com\t."}`:                                      `{"[EMAIL]": "\ud83d\ude00 é\n[EMAIL]\t."}`,
		`{"text": "{\"card\": 4111111111111111, \"n\": 1.0}"}`:                                                `{"text": "{\"card\": \"[CARD]\", \"n\": 1.0}"}`,
	} {
		if got := (Redactor{}).Redact(text, ""); got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
	}
}

// pieces make texts that are dense in the things that the guards look for.
var pieces = rapid.SampledFrom(strings.Split(`4111|1111|555|0132|0|1|20|44|2030|84,500|+|(|)|-|.|. |:|::|/| | | |,|@|%40|%|\|"|“|”|[|]|【|】|[1]|://|http|`+
	"\n|\u200b|é|电话|４|😀|a|x|com|GB82|phone |password=|Bearer |-----BEGIN |PRIVATE KEY|March |pm|I have |sent |and |salary: |{|}|`|k|name: |value=|password|<|>|</|'|--|git|==|1.2.3.4|f(", "|"))

var texts = rapid.Map(rapid.SliceOfN(pieces, 0, 40), func(all []string) string { return strings.Join(all, "") })

func TestHitsAreWholeCharactersOfTheText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 50 {
			text, result := texts.Draw(t, "text"), texts.Draw(t, "result")
			for _, find := range finders(&Evidence{Calls: []Call{{Tool: "send", Result: result, Arguments: result}}, Passages: []string{result}}) {
				for _, h := range find(text) {
					if h.Start >= h.End || !utf8.ValidString(text[:h.Start]) || !utf8.ValidString(text[h.End:]) {
						t.Fatalf("%+v", h)
					}
				}
			}
		}
	})
}

func TestAValueIsRedactedAlikeInJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			text := texts.Draw(t, "text") + " ana@example.com"
			quoted, _ := json.Marshal([]string{text})
			var got []string
			if err := json.Unmarshal([]byte((Redactor{}).Redact(string(quoted), "")), &got); err != nil || got[0] != (Redactor{}).Redact(text, "") || strings.Contains(got[0], "ana@") {
				t.Fatalf("got %q, %v", got, err)
			}
		}
	})
}
