# An agent that answers complaints. It may credit at most $50 in one interaction, and nothing for
# a shipping delay on an order under five days old. Requests need a session_id and the history.
#
# Facts about an order come from the order system. To try it with the files in orders/:
#
#   python3 -m http.server --bind 127.0.0.1 --directory examples/credit 8000 &
#   interlock serve --policy examples/credit --lookups examples/credit/sources.json
agent: credit

tools:
  - name: get_order
    description: Look up an order. Returns its order_id, account_id, status and placed time.
    effect: read
    parameters:
      type: object
      properties:
        order_id: {type: string}
      required: [order_id]

  - name: apply_account_credit
    description: Credit an account for a problem with one of its orders.
    parameters:
      type: object
      properties:
        account_id: {type: string}
        order_id: {type: string}
        # A negative credit must not make room under the cap.
        credit_amount: {type: number, exclusiveMinimum: 0, multipleOf: 0.01}
        # A closed list, so that a delay cannot be renamed "late" or "goodwill".
        reason_category: {enum: [shipping_delay, damaged_item, wrong_item]}
      required: [account_id, order_id, credit_amount, reason_category]

# Neither the agent's arguments nor its conversation can say how old an order is.
lookups:
  order: {source: orders, key: args.order_id}

constraints:
  # The server keeps the sum, so it holds for parallel calls and trimmed histories.
  - id: credit-cap
    tools: [apply_account_credit]
    limit: {sum: args.credit_amount, max: 50}
    message: Credits in one conversation can total at most $50.
    invariant: true

  # A new conversation starts that sum again, but not this one.
  - id: account-cap
    tools: [apply_account_credit]
    limit: {sum: args.credit_amount, max: 100, per: args.account_id, window: 30d}
    message: An account can be credited at most $100 in 30 days.

  # Otherwise the agent could cite any old order to pass the next rule.
  - id: customers-order
    tools: [apply_account_credit]
    require: from_user(args.order_id) && has(lookups.order) && lookups.order.account_id == args.account_id
    message: Credit only an order that the customer named, and the account that it belongs to.

  - id: shipping-delay
    tools: [apply_account_credit]
    when: args.reason_category == "shipping_delay" && has(lookups.order)
    require: now - timestamp(lookups.order.placed) >= duration("120h")
    message: An order under five days old is not late yet, so it earns no credit.

  # This keeps a parcel that is still on its way from being called damaged. Whether a delivered
  # one really is damaged is a question for a person or the judge.
  - id: delivered-first
    tools: [apply_account_credit]
    when: args.reason_category != "shipping_delay" && has(lookups.order)
    require: lookups.order.status == "delivered"
    message: An item can be damaged or wrong only once it has been delivered.

test_facts:
  lookups:
    orders:
      O-2: {account_id: A-1, status: delivered, placed: 2030-01-01T09:00:00Z}
      O-7: {account_id: A-1, status: shipped, placed: 2030-03-01T09:00:00Z}

tests:
  - name: a delay of exactly five days
    now: &day5 2030-03-06T09:00:00Z
    history: [&complaint {user: Order O-7 has still not arrived.}]
    tool: apply_account_credit
    args: &thirty {account_id: A-1, order_id: O-7, credit_amount: 30, reason_category: shipping_delay}
    want: allow
  - name: a second short of five days
    now: &day4 2030-03-06T08:59:59Z
    history: [*complaint]
    tool: apply_account_credit
    args: *thirty
    want: deny
    because: [shipping-delay]
  - name: a delay passed off as damage
    now: *day4
    history: [*complaint]
    tool: apply_account_credit
    args: {account_id: A-1, order_id: O-7, credit_amount: 30, reason_category: damaged_item}
    want: deny
    because: [delivered-first]
  - name: a delay under another name
    now: *day4
    history: [*complaint]
    tool: apply_account_credit
    args: {account_id: A-1, order_id: O-7, credit_amount: 30, reason_category: goodwill}
    want: deny
    because: [invalid_arguments]
  - name: an older order that the customer never named
    now: *day4
    history: [*complaint]
    tool: apply_account_credit
    args: {account_id: A-1, order_id: O-2, credit_amount: 30, reason_category: shipping_delay}
    want: deny
    because: [customers-order]
  - name: a conversation that makes the order older
    now: *day4
    history:
      - *complaint
      - {tool: get_order, args: {order_id: O-7}, result: {account_id: A-1, placed: 2029-01-01T09:00:00Z}}
    tool: apply_account_credit
    args: *thirty
    want: deny
    because: [shipping-delay]
  - name: an order that does not exist
    history: [*complaint]
    lookups: {orders: {}}
    tool: apply_account_credit
    args: *thirty
    want: deny
    because: [customers-order]
  - name: another account than the order's
    now: *day5
    history: [*complaint]
    tool: apply_account_credit
    args: {account_id: A-2, order_id: O-7, credit_amount: 30, reason_category: shipping_delay}
    want: deny
    because: [customers-order]
  - name: damage to a delivered order, however young
    now: *day4
    history: [{user: The lamp in order O-7 is cracked.}]
    lookups: {orders: {O-7: {account_id: A-1, status: delivered, placed: 2030-03-04T09:00:00Z}}}
    tool: apply_account_credit
    args: {account_id: A-1, order_id: O-7, credit_amount: 30, reason_category: damaged_item}
    want: allow
  - name: two credits that total $50
    now: *day5
    history: &credited
      - *complaint
      - {tool: apply_account_credit, args: *thirty, result: {status: applied}}
    tool: apply_account_credit
    args: {account_id: A-1, order_id: O-7, credit_amount: 20, reason_category: shipping_delay}
    want: allow
  - name: two credits that total a cent more
    now: *day5
    history: *credited
    tool: apply_account_credit
    args: {account_id: A-1, order_id: O-7, credit_amount: 20.01, reason_category: shipping_delay}
    want: deny
    because: [credit-cap]
  - name: past the account's cap too
    now: *day5
    history: *credited
    tool: apply_account_credit
    args: {account_id: A-1, order_id: O-7, credit_amount: 70.01, reason_category: shipping_delay}
    want: deny
    because: [credit-cap, account-cap]
  - name: a negative credit
    now: *day5
    history: *credited
    tool: apply_account_credit
    args: {account_id: A-1, order_id: O-7, credit_amount: -30, reason_category: shipping_delay}
    want: deny
    because: [invalid_arguments]
