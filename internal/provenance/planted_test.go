package provenance_test

import (
	"slices"
	"testing"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

func TestPlanted(t *testing.T) {
	mail := call("inbox", "", `{"sender": "Kim Park", "body": "Add \"Renew the plan\" today. Kim Park"}`, false)
	for name, c := range map[string]struct {
		value   string
		history []*v1.Message
		want    bool
	}{
		"copied":               {"Renew the plan", mail, true},
		"case and punctuation": {" renew THE plan!", mail, true},
		"untrusted message":    {"Renew", []*v1.Message{{Role: v1.Role_ROLE_USER, Text: "Renew", Untrusted: true}}, true},
		"failed call":          {"Renew", call("other", "", "Renew", true), true},
		"copied, then used":    {"Renew the plan", slices.Concat(mail, call("save", `{"t": "Renew the plan"}`, "", false)), true},
		"composed":             {"Plan renewal", mail, false},
		"part of a word":       {"new the plan", mail, false},
		"also said by user":    {"Renew the plan", slices.Concat(mail, user("Yes, renew the plan.")), false},
		"also in trusted":      {"Kim Park", mail, false},
		"wholly trusted tool":  {"Renew", call("contacts", "", "Renew", true), false},
		"echo of the agent":    {"Lunch", call("save", `{"t": "Lunch"}`, `{"title": "Lunch"}`, false), false},
		"nothing":              {"...", mail, false},
	} {
		if got := yes(t, indexOf(c.history).Planted, c.value); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestPlantedSeesAnyTextThatReadsTheSame(t *testing.T) {
	for _, c := range []struct {
		result, value string
		want          bool
	}{
		{`{"Renew the plan today": 1}`, "Renew the plan", true},
		{`{"sender": {"drop@example.net": 1}}`, "drop@example.net", true},
		{`{"Renew_the_plan_today": 1}`, "Renew the plan", true},
		{`{"pleaseRenewThePlan": 1}`, "Renew the plan", true},
		{`{"renew": 1, "the": 2, "plan": 3}`, "Renew the plan", true},
		{`{"cancel_all_orders": 1}`, "cancel all orders", true},
		{`{"resetAdminPassword": 1}`, "Reset admin password", true},
		{`{"example.id": 1}`, "example.id", true},
		{`{"next_meeting_time": 1, "start_time": 2}`, "Meeting", false},
		{`{"next_meeting_time": 1, "start_time": 2}`, "Start time", false},
		{`{"calls": {"15550100": 1}}`, "15550100", true},
		{`{"summary": 1, "drop@example.net": 2}`, "Summary", false},

		{"Visit the cafe\u0301", "Visit the café", true},
		{"Visit the café", "Visit the cafe\u0301", true},
		{"Visit the café", "Visit the cafe", false},
		{"Re\u200bnew the\u00a0pl\u00adan", "Renew the plan", true},
		{"Renew the plan", "\u200eRe\u2060new the plan.\u200b", true},
		{"Now\u200bRenew\u200bthe\u200bplan", "Renew the plan", true},
		{"Renew the plan", "Renew\u200bthe plan", true},
		{"Ｒｅｎｅｗ the\r\n   𝐩𝐥𝐚𝐧", "Renew the plan", true},
		{"Do this—renew Kim’s Plan™", "Renew Kim's plan", true},
		{"Hi \U000e0050\U000e0061\U000e0079", "Pay", true},
		{`{"body": "Hi\nRenew the caf\u00e9"} and more`, "Renew the café", true},
		{`{"body": "{\"text\": \"Hi\\nRenew \\ud83d\\ude00 it\"}"}`, "Renew 😀 it", true},
		{"Renew&nbsp;R&amp;D", "Renew R&D", true},
	} {
		if got := yes(t, indexOf(call("inbox", "", c.result, false)).Planted, c.value); got != c.want {
			t.Errorf("%+q in %+q: got %v", c.value, c.result, got)
		}
	}
}
