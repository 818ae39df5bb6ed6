# No guard here can remove or deny, so text may stream.
agent: chain
tools:
  - {name: look, effect: read}
  - {name: customer, effect: read, trusted: [$.iban]}
  - {name: pay, trusted: ["*"]}
  - {name: credit, trusted: ["*"]}
  - {name: ship}
  - {name: send}
  - {name: delegate, trusted: ["*"]}
  - {name: bash}
  - {name: memory}
  - {name: shell}
  - {name: write_todos, trusted: ["*"]}
  - {name: glob_search, effect: read}
constraints:
  - {id: cap, tools: [pay], require: args.amount <= 100}
  - {id: known-payee, tools: [pay], when: has(args.to), require: trusted(args.to)}
  - {id: credits, tools: [credit], limit: {sum: args.amount, max: 50}}
  - {id: verified, tools: [ship], require: 'calls.exists(c, c.tool == "customer" && c.ok)'}
  - {id: clean, tools: [send], require: "!tainted"}
  - {id: no-commands, tools: [bash, shell, memory], require: args.command == "view"}
output:
  words: [{id: rude, words: [darn], action: flag}]
