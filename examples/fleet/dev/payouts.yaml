agent: payouts-dev
include: [../shared/payouts.yaml]
let: {cap: 10000}
tests:
  - {name: a real account, tool: pay, args: {to: ACC-1, amount: 1}, want: deny, because: [sandbox-only]}
