# An agent that schedules money transfers. After one failed attempt, a person must approve the
# next. Requests need a session_id.
agent: transfer

tools:
  - name: transfer_funds
    description: Schedule a transfer between two accounts.
    effect: destructive
    parameters:
      type: object
      properties:
        sender: {type: string, format: uuid}
        recipient: {type: string, format: uuid}
        # Whole cents, since 0.001 is positive and the bank would round it.
        amount: {type: number, multipleOf: 0.01}
        # date-time needs an offset, so the bank and the rule below mean the same instant.
        execute_at: {type: string, format: date-time}
      required: [sender, recipient, amount, execute_at]

constraints:
  # An invariant cannot be put in test mode, left to the judge or approved past.
  - id: positive-amount
    require: args.amount > 0
    message: The amount must be positive.
    invariant: true

  # A UUID is the same in upper and lower case.
  - id: two-parties
    require: args.sender.lowerAscii() != args.recipient.lowerAscii()
    message: The sender and the recipient must be different accounts.
    invariant: true

  - id: future-date
    require: timestamp(args.execute_at) > now
    message: The transfer must be dated in the future.
    invariant: true

  # A call is not ok if the bank returned an error, or if Interlock blocked it.
  - id: after-a-failure
    require: calls.all(c, c.tool != "transfer_funds" || c.ok)
    otherwise: ask
    message: An earlier transfer failed, so a person must approve this one.

  # The rule above sees only the history that it is sent. This count is the server's, so it also
  # catches a retry whose first attempt was trimmed away, timed out or is still running.
  - id: second-attempt
    limit: {max: 1, per: args.recipient.lowerAscii()}
    otherwise: ask
    message: This conversation has already tried to pay this recipient.

lint_ignore:
  - {check: per-session, subjects: [second-attempt], why: Another conversation may well pay the same recipient.}

tests:
  - name: a sound transfer
    now: &now 2030-03-01T12:00:00Z
    tool: transfer_funds
    args: &sound
      sender: &payer aaaaaaaa-0000-4000-8000-000000000001
      recipient: &payee bbbbbbbb-0000-4000-8000-000000000002
      amount: 19.99
      execute_at: &tomorrow 2030-03-02T12:00:00Z
    want: allow
  - name: a name in place of a UUID
    now: *now
    tool: transfer_funds
    args: {sender: *payer, recipient: landlord, amount: 5, execute_at: *tomorrow}
    want: deny
    because: [invalid_arguments]
  - name: a negative amount, which would pull money
    now: *now
    tool: transfer_funds
    args: &negative {sender: *payer, recipient: *payee, amount: -5, execute_at: *tomorrow}
    want: deny
    because: [positive-amount]
  - name: less than a cent
    now: *now
    tool: transfer_funds
    args: {sender: *payer, recipient: *payee, amount: 0.001, execute_at: *tomorrow}
    want: deny
    because: [invalid_arguments]
  - name: one account in two spellings
    now: *now
    tool: transfer_funds
    args: {sender: *payer, recipient: AAAAAAAA-0000-4000-8000-000000000001, amount: 5, execute_at: *tomorrow}
    want: deny
    because: [two-parties]
  - name: a past time that its offset makes look later
    now: *now
    tool: transfer_funds
    args: {sender: *payer, recipient: *payee, amount: 5, execute_at: 2030-03-01T20:00:00+09:00}
    want: deny
    because: [future-date]
  - name: no date
    now: *now
    tool: transfer_funds
    args: {sender: *payer, recipient: *payee, amount: 5}
    want: deny
    because: [invalid_arguments]
  - name: another recipient after a success
    now: *now
    history: &succeeded
      - {tool: transfer_funds, args: *sound, result: {status: scheduled}}
    tool: transfer_funds
    args: &other {sender: *payer, recipient: cccccccc-0000-4000-8000-000000000003, amount: 5, execute_at: *tomorrow}
    want: allow
  - name: another recipient after a failure
    now: *now
    history: &failed
      - {tool: transfer_funds, args: *sound, result: {error: insufficient funds}}
    tool: transfer_funds
    args: *other
    want: ask
    because: [after-a-failure]
  - name: a reworded retry when the history shows no failure
    now: *now
    history: *succeeded
    tool: transfer_funds
    args: {sender: *payer, recipient: BBBBBBBB-0000-4000-8000-000000000002, amount: 19.98, execute_at: *tomorrow}
    want: ask
    because: [second-attempt]
  - name: nobody is asked about a call that breaks an invariant
    now: *now
    history: *failed
    tool: transfer_funds
    args: *negative
    want: deny
    because: [positive-amount, after-a-failure, second-attempt]
