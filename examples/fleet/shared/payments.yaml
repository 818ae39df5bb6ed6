# What every agent that moves money must keep to. The policy that includes this sets `cap`.
data: [blocked]

tools:
  - name: pay
    description: Send money from the company's account to another.
    parameters:
      type: object
      properties:
        to: {type: string}
        amount: {type: number, exclusiveMinimum: 0}
      required: [to, amount]

constraints:
  - id: not-blocked
    tools: [pay]
    require: '!(args.to in data.blocked)'
    message: That account is blocked.
    invariant: true

  - id: cap
    tools: [pay]
    require: args.amount <= cap
    message: That is more than this agent may pay at once.

  - id: sandbox-only
    tools: [pay]
    when: agent.endsWith("-dev")
    require: args.to.startsWith("TEST-")
    message: In development, pay only test accounts.

test_facts:
  data: {blocked: [TEST-BLOCKED]}

tests:
  - {name: a blocked account, tool: pay, args: {to: TEST-BLOCKED, amount: 1}, want: deny, because: [not-blocked]}
  - {name: a small payment, tool: pay, args: {to: TEST-1, amount: 1}, want: allow}
