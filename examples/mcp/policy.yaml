# For the MCP server in main.go. Its delete_order is not declared, so the gateway neither lists nor runs it.
agent: shop
tools:
  - name: get_order
    description: Look up one order by its ID.
    effect: read
    parameters: {type: object, properties: {order_id: {type: string}}, required: [order_id], additionalProperties: false}
  - name: refund
    description: Refund an order, in US dollars.
    parameters:
      type: object
      properties: {order_id: {type: string}, amount: {type: number}}
      required: [order_id, amount]
      additionalProperties: false
  - name: resources/read
    description: Read a resource.
    effect: read
    parameters: {type: object, properties: {uri: {type: string}}, required: [uri]}
constraints:
  - id: public-resources
    tools: [resources/read]
    require: args.uri == "shop://terms"
    message: Only the terms may be read. Look an order up with get_order.
  - id: within-the-total
    tools: [refund]
    require: args.amount > 0 && calls.exists(c, c.tool == "get_order" && c.ok && c.result.id == args.order_id && args.amount <= c.result.total)
    message: Look the order up first. A refund is at most its total.
output:
  redact: [email]
  results: [get_order]
tests:
  - name: after a look-up
    history: [{tool: get_order, result: {id: O-1, total: 80}}]
    tool: refund
    args: {order_id: O-1, amount: 80}
    want: allow
  - {name: the terms, tool: resources/read, args: {uri: "shop://terms"}, want: allow}
  - {name: an order as a resource, tool: resources/read, args: {uri: "shop://orders/O-1"}, want: deny}
  - {name: a refund without a look-up, tool: refund, args: {order_id: O-1, amount: 80}, want: deny}
