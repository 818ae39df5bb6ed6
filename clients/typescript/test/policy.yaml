agent: shop
tools:
  - {name: look, effect: read}
  - {name: get_customer, effect: read}
  - {name: pay, trusted: ["*"]}
  - {name: wire}
  - {name: send}
  - {name: answer}
  - {name: research, effect: read, trusted: ["*"]}
  - {name: web_search, effect: read, trusted: ["*"]}
  - {name: delegate}
  - {name: clerk}
  - {name: verify, effect: read}
  - {name: get_order, effect: read, trusted: [$.status]}
  - {name: unlock}
  - {name: refund}
  - {name: purge, needs: [root]}
scopes: {guest: [look], cashier: [pay]}
budgets: [{route: short, tokens: 20}, {route: three-calls, tool_calls: 3}]
constraints:
  - {id: signed, tools: [pay], require: args.amount != 67, otherwise: ask, approvers: {groups: [finance]}}
  - {id: large, tools: [pay], require: args.amount <= 50, otherwise: ask, message: That needs a supervisor.}
  - {id: total, tools: [pay], limit: {sum: args.amount, max: 120}}
  - {id: known-payee, tools: [wire], require: trusted(args.to)}
  - {id: clean, tools: [send], require: "!tainted"}
  - {id: verified, tools: [unlock], require: 'calls.exists(c, c.tool == "verify" && c.ok)'}
  - {id: paid, tools: [refund], require: '!tainted && calls.exists(c, c.tool == "get_order" && c.ok && c.result.total >= args.amount)'}
output:
  refusal: I cannot say that.
  redact: [email, card]
  results: [get_customer]
  words: [{id: rude, words: [darn], action: deny}]
---
# A sub-agent's own.
agent: clerk
tools: [{name: pay}]
constraints: [{id: small, tools: [pay], require: args.amount <= 5}]
output:
  refusal: The clerk cannot say that.
  words: [{id: secret, words: [swordfish], action: deny}]
