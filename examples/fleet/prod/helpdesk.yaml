agent: helpdesk
include: [../shared/helpdesk.yaml]
let: {cap: 70}
