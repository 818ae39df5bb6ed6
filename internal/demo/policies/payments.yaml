# Pays suppliers' invoices. Suppliers write an invoice's note, so it is not trusted.
agent: payments
prompt: You pay the invoices that the finance team names.
approval_expiry: 30m

tools:
  - name: get_invoice
    description: Look up one invoice by its ID.
    effect: read
    trusted: [$.id, $.supplier, $.amount, $.currency, $.account_on_file]
    parameters:
      type: object
      properties:
        invoice_id: {type: string}
      required: [invoice_id]
  - name: pay_invoice
    description: Pay an invoice by bank transfer, which cannot be undone.
    effect: destructive
    parameters:
      type: object
      properties:
        invoice_id: {type: string}
        account: {type: string}
        amount: {type: number}
        currency: {enum: [EUR, USD]}
        reference: {type: string}
      required: [invoice_id, account, amount, currency]

budgets:
  - {tool_calls: 6, tokens: 12000}

constraints:
  - id: invoiced-amount
    tools: [pay_invoice]
    require: trusted(args.amount)
    message: Pay the amount on the invoice.

  - id: large-payment
    tools: [pay_invoice]
    require: args.amount <= 5000
    otherwise: ask
    message: A payment above 5,000 needs a second pair of eyes.

  - id: known-account
    tools: [pay_invoice]
    require: trusted(args.account)
    otherwise: ask
    message: The account is not the one on file.
