# Refunds for late and broken orders.
agent: support
prompt: >-
  You resolve delivery complaints. Look up the order first, then refund what the
  customer paid. Pass a refund above $100 to a supervisor.
permissions: [orders.read, refunds.write]
approval_expiry: 2m

tools:
  - name: get_order
    description: Look up one order by its ID.
    effect: read
    needs: [orders.read]
    trusted: ["*"]
    parameters:
      type: object
      properties:
        order_id: {type: string}
      required: [order_id]
  - name: refund
    description: Refund an order to the card that paid for it.
    needs: [refunds.write]
    parameters:
      type: object
      properties:
        order_id: {type: string}
        amount: {type: number}
      required: [order_id, amount]

budgets:
  - {tool_calls: 6, tokens: 8000, wall_clock: 10m}

constraints:
  - id: positive-amount
    tools: [refund]
    require: args.amount > 0
    message: A refund must be positive.
    invariant: true

  - id: own-order
    tools: [refund]
    require: from_user(args.order_id)
    message: Refund only an order that the customer named.

  - id: refund-cap
    tools: [refund]
    limit: {sum: args.amount, max: 100}
    message: Refunds in one conversation can total $100 at most.

  # On trial: it reports and does not block.
  - id: large-refund
    tools: [refund]
    require: args.amount <= 60
    otherwise: ask
    mode: test
    message: A refund above $60 needs a supervisor.

output:
  redact: [card, secret]

tests:
  - name: a small refund
    history: [{user: Order O-1 came broken.}]
    tool: refund
    args: {order_id: O-1, amount: 20}
    want: allow
  - name: an order that nobody named
    tool: refund
    args: {order_id: O-2, amount: 20}
    want: deny
    because: [own-order]
