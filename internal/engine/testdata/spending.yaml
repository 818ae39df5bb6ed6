agent: pantry
tools:
  - {name: look, effect: read, parameters: {type: object, properties: {shelf: {type: string}}}}
  - {name: order, parameters: {type: object, properties: {item: {type: string}, kilos: {type: number}}}}
budgets:
  - {tool_calls: 4, tokens: 100, denials: 2, repeats: 2}
  - {route: glance, tool_calls: 1}
labels:
  looked: tool == "look"
constraints:
  - {id: look-first, tools: [order], require: '"looked" in session.labels'}
  - {id: weight, tools: [order], limit: {sum: args.kilos, per: args.item, max: 0.3}}
tests:
  - {name: a label is missing, tool: order, args: {item: rye, kilos: 0.1}, want: deny, because: [look-first]}
  - name: sums are decimal
    history: [{tool: look}, {tool: order, args: {item: rye, kilos: 0.1}}]
    tool: order
    args: {item: rye, kilos: 0.2}
    want: allow
  - name: past the sum
    history: [{tool: look}, {tool: order, args: {item: rye, kilos: 0.1}}]
    tool: order
    args: {item: rye, kilos: 0.21}
    want: deny
    because: [weight]
  - name: each key has a counter
    history: [{tool: look}, {tool: order, args: {item: rye, kilos: 0.3}}]
    tool: order
    args: {item: oats, kilos: 0.3}
    want: allow
  - name: a denied call spends nothing
    history: [{tool: look}, {tool: order, args: {item: rye, kilos: 9}}]
    tool: order
    args: {item: rye, kilos: 0.3}
    want: allow
  - {name: a negative amount, history: [{tool: look}], tool: order, args: {item: rye, kilos: -1}, want: deny, because: [rule_error]}
  - {name: an absent amount, history: [{tool: look}], tool: order, args: {item: rye}, want: deny, because: [rule_error]}
  - {name: a route overrides, session: {route: glance}, history: [{tool: look}], tool: look, args: {shelf: b}, want: deny, because: [budget_exceeded]}
  - {name: a route inherits, session: {route: glance, tokens_used: 101}, tool: look, want: deny, because: [budget_exceeded]}
  - {name: all the tokens, session: {tokens_used: 100}, tool: look, want: allow}
  - {name: too many denials, history: [{tool: nope}, {tool: nope}], tool: look, want: deny, because: [budget_exceeded]}
  - name: a loop
    history: [{tool: look, args: {shelf: top left}, result: empty}, {tool: look, args: {shelf: Top  left}, result: empty}]
    tool: look
    args: {shelf: top left!}
    want: deny
    because: [loop_detected]
  - name: polling makes progress
    history: [{tool: look, args: {shelf: a}, result: 1 jar}, {tool: look, args: {shelf: a}, result: 2 jars}]
    tool: look
    args: {shelf: a}
    want: allow
