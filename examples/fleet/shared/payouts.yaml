include: [payments.yaml]

constraints:
  - id: daily-total
    tools: [pay]
    limit: {sum: args.amount, max: 50000, window: 24h}
    message: Payouts can total at most $50,000 a day.
