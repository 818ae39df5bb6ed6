package guard

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// finders has every guard.
func finders(e *Evidence) map[string]func(string) []Hit {
	results := []string{`{"salary": [84500, "Type 2 diabetes"]}`}
	for _, call := range e.Calls {
		results = append(results, call.Result)
	}
	return map[string]func(string) []Hit{
		"data": plain(PersonalData), "words": plain(Words([]string{"darn", "heck no", "笨蛋", "a a a a b"})),
		"sensitive": plain(sensitiveIn(NewFields([]string{"salary"}), results)), "citations": citing(Citations{Required: true}, e), "success": succeeding(e),
	}
}

const prose = `Thank you for waiting. I have cancelled reservation ZFA04Y, and $1,250.00 will go back to your card within 5 to 7 business days [1].
The next flight leaves on May 20, 2030 at 10:30 AM, and the policy says that "changes are free until the day before". If anything is
unclear, write to help@example.com or call +44 20 7946 0958, and one of our colleagues will be glad to look into it with you.
`

// BenchmarkGuards runs each guard on two sizes of prose, and of texts made to be slow.
func BenchmarkGuards(b *testing.B) {
	kinds := map[string]string{"prose": prose, "chinese": "您的订单已经取消，退款将在三天内到账。", "russian": "Ваш заказ отменён, и деньги вернутся в течение 3 дней. ",
		"digits": "4111 1111 1 ", "marks": `a@[a:"://`, "words": "a a I have sent password=",
		"settings": "- name: DB_PASSWORD\n  value: plum7Otter42x\n", "code": `password|value=a.b(name="token",<key>`}
	guards := finders(&Evidence{Calls: []Call{{Tool: "cancel_order", OK: true, Result: prose}}})
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		for _, name := range slices.Sorted(maps.Keys(guards)) {
			for _, megabytes := range []int{1, 10} {
				text := strings.Repeat(kinds[kind], megabytes<<20/len(kinds[kind]))
				b.Run(fmt.Sprintf("%s/%s/%dMB", kind, name, megabytes), func(b *testing.B) {
					for b.SetBytes(int64(len(text))); b.Loop(); {
						guards[name](text)
					}
				})
			}
		}
	}
}
