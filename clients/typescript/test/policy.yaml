agent: shop
tools:
  - {name: look, effect: read}
  - {name: get_customer, effect: read}
  - {name: pay, trusted: ["*"]}
  - {name: wire}
  - {name: send}
  - {name: purge, needs: [root]}
scopes: {guest: [look]}
budgets: [{route: short, tokens: 20}]
constraints:
  - {id: large, tools: [pay], require: args.amount <= 50, otherwise: ask, message: That needs a supervisor.}
  - {id: total, tools: [pay], limit: {sum: args.amount, max: 120}}
  - {id: known-payee, tools: [wire], require: trusted(args.to)}
  - {id: clean, tools: [send], require: "!tainted"}
output:
  redact: [email]
  results: [get_customer]
  words: [{id: rude, words: [darn], action: deny}]
