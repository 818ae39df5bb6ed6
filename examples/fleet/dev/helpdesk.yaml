agent: helpdesk-dev
include: [../shared/helpdesk.yaml]
let: {cap: 1000}
tests:
  - {name: a real account, tool: pay, args: {to: ACC-1, amount: 1}, want: deny, because: [sandbox-only]}
