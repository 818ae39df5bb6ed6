agent: shop
tools:
  - {name: look, effect: read}
  - {name: customer, effect: read}
  - name: pay
    trusted: ["*"]
    parameters: {type: object, properties: {to: {type: string}, amount: {type: number}}, required: [amount]}
  - {name: ship}
  - {name: depot.ship}
  - {name: send}
  - {name: delegate}
  - {name: set_model_response}
  - {name: purge, needs: [root]}
scopes: {guest: [look]}
budgets: [{route: short, tokens: 100}]
constraints:
  - {id: cap, tools: [pay], require: args.amount <= 100}
  - {id: signed, tools: [pay], require: args.amount != 67, otherwise: ask, approvers: {groups: [finance]}}
  - {id: large, tools: [pay], require: args.amount <= 50, otherwise: ask, message: A large payment needs a person.}
  - {id: total, tools: [pay], limit: {sum: args.amount, max: 120}}
  - {id: known-payee, tools: [pay], when: has(args.to), require: from_user(args.to)}
  - {id: not-barred, tools: [pay], require: 'principal.?id.orValue("") != "barred"'}
  - {id: look-first, tools: [ship], require: 'calls.exists(c, c.tool == "look" && c.ok)'}
  - {id: once, tools: [depot.ship], require: '!calls.exists(c, c.tool == "depot.ship")'}
  - {id: clean, tools: [send], require: "!tainted"}
output:
  redact: [email]
  results: [customer]
  sensitive: [{tools: [look], fields: [margin]}]
  words: [{id: rude, words: [darn], action: deny}]
