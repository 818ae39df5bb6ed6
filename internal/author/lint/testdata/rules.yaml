agent: alone
tools:
  - name: pay
    description: Pay one bill.
    parameters: &parameters {properties: {amount: {type: number}, region: {type: string}, rush: {type: boolean}}}
  - {name: lend, description: Lend some money., parameters: *parameters}
constraints:
  - {id: a, when: args.amount > 100 && args.amount < 50, judge: Ask first.} # want: never-fires
  - {id: b, require: args.region != "eu" || args.region != "us"} # want: never-fires
  - {id: c, when: args.amount > 100, require: args.amount > 50} # want: never-fires
  - {id: d, tools: [lend], require: args.region == "eu" && args.region == "us"} # want: contradiction
  - {id: ban, tools: [pay], when: args.rush, require: "false"}
---
agent: contradicting
tools:
  - name: pay
    description: Pay one bill.
    parameters: &parameters {properties: {amount: {type: number}, region: {type: string}, rush: {type: boolean}}}
  - {name: lend, description: Lend some money., parameters: *parameters}
let: {small: args.amount <= 100}
constraints:
  - {id: a, tools: [pay], require: small}
  - {id: b, tools: [pay], require: 500 <= args.amount} # want: contradiction
  - {id: other-tool, tools: [lend], require: args.amount >= 500}
  - {id: c, tools: [lend], require: 'args.region in ["eu", "us"]'}
  - {id: d, tools: [lend], when: tainted, require: "args.region == 'cn' || args.region == 'in'"} # want: contradiction
---
agent: apart
tools:
  - name: pay
    description: Pay one bill.
    parameters: &parameters {properties: {amount: {type: number}, region: {type: string}, rush: {type: boolean}}}
  - {name: lend, description: Lend some money., parameters: *parameters}
constraints:
  - {id: a, when: args.region == "eu", require: args.amount <= 100}
  - {id: b, when: args.region == "us", require: args.amount >= 500}
  - {id: c, require: args.amount > 0}
  - {id: d, require: args.amount <= 1000}
  - {id: ask-below-the-cap, require: args.amount <= 600, otherwise: ask}
  - {id: trial, require: args.amount <= 900, mode: test}
  - {id: backstop, require: args.amount <= 5000, invariant: true}
  - {id: session, limit: {sum: args.amount, max: 3000}}
  - {id: day, limit: {sum: args.amount, max: 9000, window: 24h}}
  - {id: hour, limit: {sum: args.amount, max: 4000, window: 1h}}
---
agent: shadowing
tools:
  - name: pay
    description: Pay one bill.
    parameters: &parameters {properties: {amount: {type: number}, region: {type: string}, rush: {type: boolean}}}
  - {name: lend, description: Lend some money., parameters: *parameters}
constraints:
  - {id: cap, require: args.amount <= 100}
  - {id: looser, tools: [pay], require: args.amount < 500} # want: shadowed
  - {id: twin, require: "!(args.amount > 100.0)"} # want: shadowed
  - {id: asks, when: args.amount > 200, require: "false", otherwise: ask} # want: shadowed
  - {id: judged, when: args.amount > 100, judge: A manager must agree.} # want: shadowed
  - {id: narrow, tools: [pay], require: args.region == "eu"} # want: shadowed
  - {id: wide, require: args.region == "eu"}
  - {id: words, judge: The user must agree.}
  - {id: same-words, tools: [lend], judge: The user must agree.} # want: shadowed
  - {id: week, limit: {max: 10, window: 7d}}
  - {id: day, limit: {max: 20, window: 24h}} # want: shadowed
---
agent: totals
tools:
  - name: pay
    description: Pay one bill.
    parameters: &parameters {properties: {amount: {type: number}, region: {type: string}, rush: {type: boolean}}}
  - {name: lend, description: Lend some money., parameters: *parameters}
constraints:
  - {id: total, limit: {sum: args.amount, max: 50}}
  - {id: each, tools: [pay], require: args.amount <= 100} # want: shadowed
  - {id: floor, tools: [lend], require: args.amount >= 60} # want: contradiction
---
agent: "*"
let: {staff: '"staff" in principal.roles'}
constraints:
  - {id: cap, tools: [pay*], require: args.amount <= 1000}
  - {id: looser, tools: [pay_bill], require: args.amount <= 2000} # want: shadowed
  - {id: staff, tools: ["l*"], except: [log], require: staff}
  - {id: wider, tools: ["l*"], require: staff || tainted}
---
agent: under-shared
tools:
  - name: pay
    description: Pay one bill.
    parameters: &parameters {properties: {amount: {type: number}, region: {type: string}, rush: {type: boolean}}}
  - {name: lend, description: Lend some money., parameters: *parameters}
let: {staff: '"crew" in principal.roles'}
constraints:
  - {id: looser, tools: [pay], require: args.amount <= 5000} # want: shadowed
  - {id: floor, tools: [pay], require: args.amount > 1000} # want: contradiction
  - {id: same-name, tools: [lend], require: staff}
---
agent: stricter-than-shared
tools:
  - name: pay
    description: Pay one bill.
    parameters: &parameters {properties: {amount: {type: number}, region: {type: string}, rush: {type: boolean}}}
  - {name: lend, description: Lend some money., parameters: *parameters}
constraints: [{id: cap, tools: [pay], require: args.amount <= 10}]
---
agent: overlapping-globs
undeclared_tools: allow
constraints:
  - {id: most, except: ["*_internal"], require: "!tainted"}
  - {id: senders, tools: [send_*], require: "!tainted"}
---
agent: "*"
let: {cost: "1"}
constraints:
  - {id: calls, limit: {sum: cost, max: 100}}
  - {id: no-destruction, require: effect != "destructive"}
---
agent: same-let-name
tools:
  - {name: wipe, description: Erase a disk., effect: destructive}
  - {name: copy, description: Copy a disk.}
let: {cost: size(messages)}
constraints:
  - {id: spend, tools: [copy], limit: {sum: cost, max: 500}}
  - {id: asked, tools: [wipe], judge: The user must agree.} # want: shadowed
  - {id: all, intent: true}
