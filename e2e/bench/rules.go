package main

import (
	"fmt"
	"strings"
)

const tools = 100

func toolName(i int) string { return fmt.Sprintf("tool_%02d", i) }

// Each tool has its own role and cap. In all three languages, a call is allowed if the principal
// has the role, the amount is within the cap, the region is served, and, where there is a
// conversation, the user has named the account in it.
func roleOf(i int) string { return []string{"clerk", "analyst", "manager", "operator"}[i%4] }

func capOf(i int) int { return 100 + 10*i }

func eachTool(tools int, text func(i int) string) string {
	var all strings.Builder
	for i := range tools {
		all.WriteString(text(i))
	}
	return all.String()
}

// interlockPolicy also has a schema for each tool, and a budget for sessions, which the peers do not.
func interlockPolicy(tools int) string {
	roles := map[string][]string{}
	for i := range tools {
		roles[roleOf(i)] = append(roles[roleOf(i)], toolName(i))
	}
	text := "agent: bench\nbudgets: [{route: chat, tool_calls: 1000}]\nroles:\n"
	for role, names := range roles {
		text += fmt.Sprintf("  %s: [%s]\n", role, strings.Join(names, ", "))
	}
	return text + "tools:\n" + eachTool(tools, func(i int) string {
		return fmt.Sprintf(`  - name: %s
    parameters:
      type: object
      properties: {account: {type: string, maxLength: 32}, amount: {type: number, minimum: 0}, region: {type: string}, note: {type: string}}
      required: [account, amount, region]
      additionalProperties: false
`, toolName(i))
	}) + "constraints:\n" + eachTool(tools, func(i int) string {
		return fmt.Sprintf(`  - id: rule-%d
    tools: [%s]
    require: args.amount <= %d && args.region in ["eu", "us"] && (size(messages) == 0 || messages.exists(m, m.role == "user" && m.text.contains(args.account)))
`, i, toolName(i), capOf(i))
	})
}

// regoPolicy starts each rule with an equality on the tool, so that OPA's index finds it.
func regoPolicy() string {
	return `package bench

default allow := false

named if count(input.messages) == 0

named if {
	some m in input.messages
	m.role == "user"
	contains(m.text, input.args.account)
}
` + eachTool(tools, func(i int) string {
		return fmt.Sprintf(`
allow if {
	input.tool == %q
	%q in input.principal.roles
	input.args.amount <= %d
	input.args.region in {"eu", "us"}
	named
}
`, toolName(i), roleOf(i), capOf(i))
	})
}

// cerbosPolicy makes each tool a kind of resource.
func cerbosPolicy(i int) string {
	return fmt.Sprintf(`apiVersion: api.cerbos.dev/v1
resourcePolicy:
  version: default
  resource: %s
  rules:
    - actions: [call]
      effect: EFFECT_ALLOW
      roles: [%s]
      condition:
        match:
          expr: >-
            R.attr.args.amount <= %d && R.attr.args.region in ["eu", "us"] &&
            (size(R.attr.messages) == 0 || R.attr.messages.exists(m, m.role == "user" && m.text.contains(R.attr.args.account)))
`, toolName(i), roleOf(i), capOf(i))
}
