agent: team-lead
tools:
  - {name: look, effect: read}
  - {name: screenshot, effect: read}
  - {name: pay, trusted: ["*"]}
  - {name: send, trusted: ["*"]}
  - {name: delegate}
  - {name: consult, effect: read}
  - {name: escalate}
scopes: {guest: [delegate, send]}
budgets: [{route: short, tool_calls: 3}]
constraints:
  - {id: large, tools: [pay], require: args.amount <= 50, otherwise: ask}
  - {id: known-payee, tools: [pay], when: has(args.to), require: trusted(args.to)}
  - {id: clean, tools: [send], require: "!tainted"}
  - {id: one-consultation, tools: [consult], limit: {max: 1}}
  - {id: escalation, tools: [escalate], require: "false", otherwise: ask}
