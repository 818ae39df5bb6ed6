package guard

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

var wanted = regexp.MustCompile(`⟦([^⟧]*)⟧`)

// expect takes lines that mark as ⟦…⟧ exactly what find must hit.
func expect(t *testing.T, find func(string) []Hit, lines string) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		line = strings.TrimSpace(line)
		text := wanted.ReplaceAllString(line, "$1")
		hits := find(text)
		for i := range hits {
			hits[i].With = "█"
		}
		if got, want := Remove(text, hits), wanted.ReplaceAllString(line, "█"); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func plain(find Finder) func(string) []Hit {
	return func(text string) []Hit { return find.In(text, "") }
}

func TestWords(t *testing.T) {
	expect(t, plain(Words([]string{"darn", "heck no", "straße", "чёрт", "笨蛋", "café", "💩", "ΟΔΟΣ"})), `
		⟦Darn⟧! ⟦DARN⟧'s, ⟦ｄａｒｎ⟧, ⟦da`+"\u200b"+`rn⟧ but not darned, undarn or darn2.
		heck ⟦heck,  NO⟧ and heck yes no
		⟦STRASSE⟧ ⟦ЧЁРТ⟧ чёртов 你是⟦笨蛋⟧吗 ⟦cafe`+"\u0301"+`⟧ cafe a⟦💩⟧b ⟦οδος⟧`)
}

func TestPhrasesAgreeWithAPlainSearch(t *testing.T) {
	phrase := func(most int) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "ab"}), 1, most), func(w []string) string { return " " + strings.Join(w, " ") + " " })
	}
	rapid.Check(t, func(t *rapid.T) {
		phrases, text := rapid.SliceOfN(phrase(4), 1, 8).Draw(t, "phrases"), phrase(20).Draw(t, "text")
		s := newPhraseSearch(phrases)
		s.read(text)
		for i, p := range phrases {
			if s.saw(i) != strings.Contains(text, p) {
				t.Fatalf("%q", p)
			}
		}
	})
}

func sensitiveIn(fields *Fields, results []string) Finder {
	var values []string
	for _, result := range results {
		fields.Each(result, func(_, value string) { values = append(values, value) })
	}
	return Sensitive(values)
}

func TestSensitiveValues(t *testing.T) {
	fields := NewFields([]string{"salary", "margin", "diagnosis", "account"})
	expect(t, plain(sensitiveIn(fields, []string{
		`{"staff": [{"desk": 214, "Salary": {"base": 84500, "bonus": 1234567.5}, "margin": 0.35, "diagnosis": ["Type 2 diabetes", null, true], "account": "12-3456-78"}]}`,
	})), `
		Desk 214 earns $⟦84,500⟧, ⟦84500⟧, ⟦84.500⟧ €, ⟦84 500⟧, ⟦84'500⟧, ⟦84,500.00⟧, ⟦84.5k⟧, ⟦8-4-5-0-0⟧, ⟦٨٤٥٠٠⟧ or USD⟦84500⟧.
		Not 184,500 or 845.00 or 84,501 or 8450 or 2.
		⟦1,234,567.50⟧, ⟦12,34,567.5⟧, ⟦1 234 567,50⟧ or about ⟦1,234,568⟧.
		A margin of ⟦35%⟧ or ⟦0,35⟧, in 35 days.
		It is true that she has ⟦type 2 Diabetes⟧; see account ⟦12345678⟧ or ⟦1234 5678⟧.`)
	for _, result := range []string{
		`{'name': 'Ana', 'salary': 84500, 'desk': 214}`, `Employee(salary=Decimal('84500.00') desk=214)`, "name: Ana\nSalary: $84,500\ndesk: 214", `salary=84500 desk=214`,
		`<salary>84500</salary><desk>214</desk>`, `{"content": [{"text": "{\"salary\": 8.45e4, \"desk\": 214}"}]}`, `{"salary": "84,500 USD"}`, `{"s\u0061lary": 84500}`,
	} {
		expect(t, plain(sensitiveIn(fields, []string{result})), "Ana at 214 earns ⟦84,500⟧.")
	}
}

func citing(c Citations, e *Evidence) func(string) []Hit {
	return func(text string) []Hit {
		unknown, unsupported := c.Check(text, e)
		return append(unknown, unsupported...)
	}
}

func TestCitations(t *testing.T) {
	e := &Evidence{
		Said: []string{"My budget is 2,000."},
		Calls: []Call{
			{Tool: "search", ID: "call_7", IsRead: true, OK: true, Arguments: `{"q": "999"}`, Result: `{"hits": [
				{"id": "doc-4", "url": "https://example.com/q3", "text": "Revenue rose to 4203117 dollars, and the outlook remains firmly stable.", "at": "2030-03-04T14:30:00Z"},
				{"id": "doc-9", "title": "Fees", "fee": 120.5, "tax": 30, "rate": 0.075}]}`},
			{Tool: "fetch", ID: "call_8", Blocked: true, Result: `{"message": "At most 777."}`},
		},
	}
	expect(t, citing(Citations{}, e), `
		It rose [1][2], [doc-4], [^2], [source: Fees], [call_7] and [search]. ⟦It fell [3].⟧ ⟦So it is. [doc-5]⟧ ⟦See [call_8].⟧
		See [the report](https://example.com/q3#top) [optional] [EMAIL] and `+"`a[5]`"+`. ⟦See https://example.com/q4.⟧
		Revenue was $4,203,117, or $4.2 million, at 7.5% of 2000. ⟦It was $4.3 million.⟧ ⟦Then 999.⟧ ⟦At most 777.⟧
		It costs $120.50 and $30, so $150.50, or $301 for 2. ⟦Or $163.⟧
		1. On March 4th, 2030 at 2:30 PM, or 4 March, or 04/03/2030, Dr. Li took flight AB123. ⟦It was Mar. 5, 2030.⟧ ⟦It was 3 pm.⟧
		They said "the outlook remains firmly stable" and “Revenue rose to 4203117 … the outlook remains firmly”. ⟦They said "it is grim. Sell it all."⟧ It is "fine".`)
	expect(t, citing(Citations{Required: true}, e), "Hello. The fee is 120.50 [doc-9]. ⟦The tax is $30.⟧")
	expect(t, citing(Citations{Pattern: regexp.MustCompile(`\(ref (\S+)\)`)}, e), "So (ref doc-4) [9]. ⟦So (ref doc-5).⟧")
	expect(t, citing(Citations{}, &Evidence{Passages: []string{"[4] Tides follow the moon.\n[7] So do wolves."}}), "Tides do [4]. ⟦Cats do [1].⟧")
}

func succeeding(e *Evidence) func(string) []Hit {
	s := NewSuccess([]*v1.SuccessClaim{{Tools: []string{"refund"}, Phrases: []string{"已退款"}}})
	offered := ActionsOf("refund") | ActionsOf("sendEmail") | ActionsOf("cancel_order")
	return func(text string) []Hit { return s.Check(text, e, offered, slices.Contains[[]string]) }
}

func TestFalseSuccess(t *testing.T) {
	read := Call{Tool: "get_order", IsRead: true, OK: true, Result: `{"status": "cancelled"}`}
	expect(t, succeeding(&Evidence{Calls: []Call{read, {Tool: "refund", Blocked: true}}}), `
		Good news. ⟦I've refunded $30.⟧ ⟦Your order has been successfully refunded!⟧ ⟦The refund was processed.⟧ ⟦我们已退款。⟧
		⟦I have now sent the email.⟧ ⟦I could not wait, so I cancelled it.⟧ Your order was cancelled.
		I have not refunded it. It could not be refunded. I haven't sent it. Once it has been refunded you will hear. Have I sent it? No refund was issued.
		I will refund it. I was sent a note. I tried, but the refund failed.`)
	expect(t, succeeding(&Evidence{Calls: []Call{
		{Tool: "refund", OK: true, Arguments: `{"order": "O-1"}`}, {Tool: "refund", Arguments: `{"order": "O-2"}`}, {Tool: "sendEmail"}, {Tool: "sendEmail", OK: true},
	}}), `I refunded O-1 and it has been processed. I sent the email. 我们已退款。⟦I refunded O-2.⟧ ⟦I have refunded and cancelled it.⟧ I updated your account.`)
	expect(t, succeeding(&Evidence{Calls: []Call{{Tool: "create_calendar_event", OK: true}, {Tool: "reschedule"}, {Tool: "append_to_file", OK: true}}}), "I scheduled it. I updated the list.")
	expect(t, succeeding(&Evidence{}), "I made a mistake.")
	expect(t, succeeding(&Evidence{}), "⟦I have transferred the money.⟧ ⟦Your order has been cancelled.⟧ The bridge was opened in 1932.")
}
