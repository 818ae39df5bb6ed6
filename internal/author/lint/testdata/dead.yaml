agent: routes-only
budgets:
  - {route: chat, tool_calls: 5} # want: unlimited-route
  - {route: batch, tool_calls: 50}
---
agent: partial-default
budgets:
  - {route: chat, tool_calls: 5, repeats: 2} # want: unlimited-route
  - {repeats: 3}
---
agent: full-default
budgets: [{tool_calls: 3, tokens: 100}, {route: chat, tool_calls: 5}]
---
agent: open
undeclared_tools: allow
tools:
  - name: send_email
    aliases: [mcp__mail__send]
    description: Send one message.
    parameters: {allOf: [{properties: {"to[]": {}, items: {}}}]} # want: refused-declaration
constraints:
  - {id: slip, require: tool != "send_emial"} # want: unknown-tool
  - {id: alias, require: '!calls.exists(c, c.tool == "mcp__mail__send")'} # want: unknown-tool
  - {id: undeclared, require: tool != "WebSearch"}
  - {id: no-call, require: 'args.items.all(c, c.tool != "send_emial")'}
---
agent: support
tools: [{name: refund, description: Refund part or all of an order.}]
constraints:
  - {id: misspelt, when: agent == "suport", limit: {max: 1}} # want: unknown-agent
  - {id: shared, when: agent == "billing", limit: {max: 2}}
---
agent: once
tools: [{name: refund, description: Refund one order., parameters: {properties: {order_id: {type: string}}, required: [order_id]}}]
constraints:
  - {id: in-a-session, limit: {max: 1, per: args.order_id}} # want: per-session
  - {id: for-good, limit: {max: 1, per: args.order_id, window: forever}}
