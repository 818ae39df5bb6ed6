agent: payouts
include: [../shared/payouts.yaml]
let: {cap: 5000}
