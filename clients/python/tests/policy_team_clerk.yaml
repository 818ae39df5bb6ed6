agent: team-clerk
tools:
  - {name: look, effect: read}
  - {name: screenshot, effect: read}
  - {name: pay, trusted: ["*"]}
  - {name: send, trusted: ["*"]}
scopes: {guest: [send]}
constraints:
  - {id: not-thirteen, tools: [pay], require: args.amount != 13}
  - {id: large, tools: [pay], require: args.amount <= 50, otherwise: ask}
  - {id: known-payee, tools: [pay], when: has(args.to), require: trusted(args.to)}
  - {id: clean, tools: [send], require: "!tainted"}
output:
  redact: [email]
