include: [payments.yaml]

tools:
  - name: get_ticket
    description: Read one of a customer's tickets.
    effect: read
    parameters: {type: object, properties: {id: {type: string}}, required: [id]}

budgets: [{tool_calls: 30}]
