agent: wording
tools:
  - name: refund
    description: Pay an order's price back to the customer.
    parameters: {properties: {order_id: {type: string}, amount: {type: number}, box: {enum: [small, large]}}}
  - {name: send_reply, description: Send the customer a message., parameters: {properties: {text: {type: string}}}}
constraints:
  - {id: s1, judge: Refund only a reasonable amount.} # want: subjective-term
  - {id: s2, judge: "No suspicious orders, and nothing excessive."} # want: subjective-term subjective-term
  - {id: s3, judge: "A suspicious order (one placed with a card that the user calls stolen) gets nothing. Hold suspicious ones."}
  - {id: s4, tools: [refund], judge: A large box needs the customer's photo of it.}
  - {id: s5, judge: The most recent message from the user must ask for this.}
  - {id: w1, judge: Try to get the customer's consent first.} # want: weak-phrasing
  - {id: w2, judge: "Avoid blaming the courier, if possible."} # want: weak-phrasing weak-phrasing
  - {id: w3, judge: The agent must not try to talk the customer out of it.}
  - {id: t1, judge: No refunds after 5 pm.} # want: time-without-zone
  - {id: t2, judge: Act only between 09:00 and 17:00.} # want: time-without-zone
  - {id: t3, judge: Act only during business hours.} # want: time-without-zone
  - {id: t4, judge: No refunds after 5 pm Europe/Lisbon.}
  - {id: t5, judge: Act only between 09:00 and 17:00 UTC.}
  - {id: t6, require: now.getHours() < 17} # want: time-without-zone
  - {id: t7, require: now.getHours("UTC") < 17}
  - {id: u1, tools: [refund], judge: The order_di must be the one that the user gave.} # want: unknown-term
  - {id: u2, tools: [send_reply], judge: The order_id must be the one that the user gave.} # want: unknown-term
  - {id: u3, tools: [refund], judge: "The `order_id` must be one that send_reply named, even for an iPhone."}
  - {id: u4, tools: [refund], judge: Never deploy to the production cluster.} # want: unknown-term
  - {id: u5, tools: [refund], judge: A manager must have approved this.}
  - {id: n1, tools: [refund], judge: "Never refund more than $1,500."} # want: numeric-limit
  - {id: n2, tools: [send_reply], judge: Send at most three messages a day.} # want: numeric-limit
  - {id: n3, tools: [refund], when: args.amount > 500, judge: A refund over $500 needs a manager's approval.}
  - {id: n4, tools: [send_reply], judge: A reply makes at most 2 promises.}
  - {id: other-language, judge: Возврат возможен только с согласия клиента.}
---
agent: descriptions
tools:
  - {name: a} # want: missing-description
  - {name: b, description: Refunds.} # want: thin-description
  - {name: c, description: "TODO: write something here"} # want: thin-description
  - {name: d, description: Send an email.}
  - {name: e, description: 删除一个用户账户}
  - {name: f, description: Store one setting., parameters: {properties: {data: {}, key: {}, x: {description: Its place.}}}} # want: missing-description
  - {name: g, description: Store one setting., parameters: {properties: {data: {}}}}
constraints: [{id: k, tools: [f], intent: true}]
---
agent: silenced
permissions: [spare]
tools: [{name: legacy_a}, {name: legacy_b}, {name: new}] # want: missing-description
constraints: [{id: k, judge: Try to be brief.}, {id: other, judge: Try to be kind.}] # want: weak-phrasing
lint_ignore:
  - {check: missing-description, subjects: [legacy_*], why: They are going away.}
  - {check: weak-phrasing, subjects: [k]}
  - {check: unused-permission}
  - {check: weak-frasing} # want: unknown-check
