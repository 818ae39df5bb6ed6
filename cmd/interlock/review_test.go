package main

import (
	"strings"
	"testing"
	"time"
)

func TestAMarkBecomesATestAndACaseForOtherWords(t *testing.T) {
	url, _ := ollamaWith(t, func(request string) string {
		if strings.Contains(request, "Be fairly kind.") {
			return strings.Replace(violation, "deny", "allow", 1)
		}
		return violation
	})
	useDatabase(t)
	inFolder(t, map[string]string{"p.yaml": judgedPolicy, "new.yaml": strings.Replace(judgedPolicy, "Be kind.", "Be fairly kind.", 1)})
	judge := " --judge ollama:m --judge-url " + url
	welcome, _ := serving(t, strings.Fields("--policy p.yaml --judge-cap 1000000/1d,other=5/1h"+judge)...)
	t.Setenv("INTERLOCK_SERVER", grpcAddr(welcome))
	decide := func(amount string) string {
		return field(t, expect(t, 1, `eval --json --agent shop refund '{"amount":`+amount+`}'`), "audit_id")
	}
	fine, rude := decide("1"), decide("2")

	expect(t, 1, "judge-eval --marked reviewer"+judge, "no such marked decision")
	expect(t, 2, "review mark "+fine+" maybe", "right or wrong")
	expect(t, 0, "review mark "+rude+" right", "Marked right.")
	expect(t, 0, "review mark "+fine+" wrong --note Polite --add-to new.yaml", "It wants allow")
	expect(t, 0, "check new.yaml"+judge, "1 passed, 0 failed")
	expect(t, 1, "review test "+fine+" --add-to new.yaml", "already has the test")
	expect(t, 0, "review test "+rude, "- name: decision "+rude, "want: deny")
	expect(t, 0, "review list", fine, "wrong", "Polite")
	expect(t, 0, "audit show "+fine, "Marked wrong by")
	expect(t, 0, "review agreement", "kind", "1/2 = 50% (9-91%)")

	expect(t, 0, "judge-eval --marked reviewer"+judge, "Wrong deny   refund, shop, \"decision "+fine, "changes 0 to right and 0 to wrong")
	expect(t, 0, "judge-eval --marked reviewer new.yaml"+judge,
		"Now right  refund, shop, \"decision "+fine+"\": allow, was deny", "Now wrong  refund, shop, \"decision "+rude, "changes 1 to right and 1 to wrong")
}

func TestAuditListGivesWhatTheJudgeSaidAfterTheReply(t *testing.T) {
	url, _ := ollamaWith(t, func(string) string { return violation })
	useDatabase(t)
	inFolder(t, map[string]string{"p.yaml": strings.Replace(judgedPolicy, "Be kind.", "Be kind., mode: test", 1)})
	welcome, _ := serving(t, "--policy", "p.yaml", "--judge", "ollama:m", "--judge-url", url)
	t.Setenv("INTERLOCK_SERVER", grpcAddr(welcome))
	expect(t, 0, `eval --agent shop refund '{"amount":1}'`, "before the judge had ruled")
	for deadline := time.Now().Add(time.Minute); strings.Contains(expect(t, 0, "audit list"), "before the judge") && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	expect(t, 0, "audit list", `Allowed only because of test mode: The call breaks the constraint "kind".`)
}

func TestABadCapOrSettingOfTheJudgeIsWrongUsage(t *testing.T) {
	for flags, want := range map[string]string{
		"--judge-cap 5M/1d": "TOKENS/PERIOD", "--judge-cap 100": "TOKENS/PERIOD", "--judge-cap a=5/0s": "TOKENS/PERIOD",
		"--judge-temperature 0,2": "such as 0 or 0.2", "--judge-header nocolon": `"Name: value"`,
	} {
		expect(t, 2, "serve --judge ollama:m "+flags, want)
	}
}
