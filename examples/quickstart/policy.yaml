# A support agent that may look up orders and make small refunds.
#
#   interlock check examples/quickstart
#   interlock serve --policy examples/quickstart
agent: support

# A call to any other tool is denied, and so are arguments that break the schema.
tools:
  - name: get_order
    description: Look up an order.
    effect: read
    parameters:
      type: object
      properties:
        order_id: {type: string}
      required: [order_id]

  - name: refund
    description: Refund part or all of an order.
    parameters:
      type: object
      properties:
        order_id: {type: string}
        amount: {type: number, exclusiveMinimum: 0, description: In US dollars.}
      required: [order_id, amount]

constraints:
  # This caps one call. For a cap on the total of many calls, see examples/credit.
  - id: refund-cap
    tools: [refund]
    require: args.amount <= 100
    message: A refund can be at most $100. Pass a larger one to a supervisor.

tests:
  - name: a small refund
    tool: refund
    args: {order_id: O-1001, amount: 30}
    want: allow
  - name: a large refund
    tool: refund
    args: {order_id: O-1001, amount: 500}
    want: deny
    because: [refund-cap]
  - name: exactly the cap
    tool: refund
    args: {order_id: O-1001, amount: 100}
    want: allow
  - name: a negative refund, which would be a charge
    tool: refund
    args: {order_id: O-1001, amount: -30}
    want: deny
    because: [invalid_arguments]
  - name: an amount written as text
    tool: refund
    args: {order_id: O-1001, amount: "500"}
    want: deny
    because: [invalid_arguments]
  - name: an invented tool
    tool: refund_without_limit
    want: deny
    because: [unknown_tool]
