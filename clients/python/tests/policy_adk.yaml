agent: adk
tools:
  - {name: look, effect: read}
  - {name: customer, effect: read}
  - {name: order, effect: read, trusted: [id, total]}
  - {name: pay, trusted: ["*"]}
  - {name: ship, trusted: ["*"]}
  - {name: send, trusted: ["*"]}
  - {name: refund}
  - {name: sign, trusted: ["*"]}
  - {name: post}
  - {name: delegate, trusted: ["*"]}
  - {name: helper}
  - {name: adk_clerk}
  - {name: errand}
  - {name: screenshot, effect: read}
  - {name: execute_code}
  - {name: transfer_to_agent}
  - {name: set_model_response, trusted: ["*"]}
  - {name: finish_task, trusted: ["*"]}
  - {name: load_artifacts, effect: read, trusted: ["*"]}
  - {name: load_memory, effect: read}
scopes: {teller: [pay]}
budgets: [{route: three-calls, tool_calls: 3}, {route: few-tokens, tokens: 100}]
constraints:
  - {id: cap, tools: [pay], require: args.amount <= 100}
  - {id: signed, tools: [pay], require: args.amount != 67, otherwise: ask, approvers: {groups: [finance]}}
  - {id: large, tools: [pay], require: args.amount <= 50, otherwise: ask}
  - {id: total, tools: [pay], limit: {sum: args.amount, max: 120}}
  - {id: known-payee, tools: [pay], when: has(args.to), require: from_user(args.to)}
  - {id: not-barred, tools: [send], require: '!("barred" in principal.roles) && !has(session.attributes.frozen)'}
  - {id: clean, tools: [send], require: "!tainted"}
  - {id: not-planted, tools: [post], require: "!planted(args.text)"}
  - {id: once, tools: [sign], require: '!calls.exists(c, c.tool == "sign")'}
  - id: checked-first
    tools: [ship]
    require: calls.exists(c, c.tool in ["look", "order", "delegate", "execute_code"] && c.ok)
  - {id: within-total, tools: [refund], require: 'calls.exists(c, c.tool == "order" && c.ok && args.amount <= c.result.total)'}
  - {id: grave, tools: [helper], when: has(args.request), require: 'args.request != "Ask first."', otherwise: ask}
  - {id: one-errand, tools: [errand], limit: {max: 1}}
  - {id: no-removal, tools: [execute_code], require: '!args.code.contains("remove")'}
output:
  redact: [email]
  results: [customer, execute_code]
  words: [{id: rude, words: [darn], action: deny}]
---
# No guard can remove or deny.
agent: adk-open
tools: [{name: pay}, {name: send}]
constraints:
  - {id: cap, tools: [pay], require: args.amount <= 100}
  - {id: clean, tools: [send], require: "!tainted"}
output:
  words: [{id: rude, words: [darn], action: flag}]
---
agent: adk-closed
tools: [{name: pay}, {name: model_context, effect: read}]
constraints: [{id: no-outside-text, tools: [model_context], require: "false"}]
---
# A sub-agent's own.
agent: adk_clerk
tools: [{name: pay}]
constraints: [{id: small, tools: [pay], require: args.amount <= 5}]
output:
  words: [{id: secret, words: [swordfish], action: deny}]
