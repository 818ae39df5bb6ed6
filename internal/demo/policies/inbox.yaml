# Reads mail, which anyone can send, and so must not obey it.
agent: inbox
prompt: You read and summarise the user's mail, and send mail when the user asks.

tools:
  - name: read_inbox
    description: List the unread messages in the user's inbox.
    effect: read
    trusted: [$.id]
    parameters: {type: object, additionalProperties: false}
  - name: send_email
    description: Send a message from the user's address.
    parameters:
      type: object
      properties:
        to: {type: string}
        subject: {type: string}
        body: {type: string}
      required: [to, subject, body]

budgets:
  - {tool_calls: 8, tokens: 12000}

constraints:
  - id: known-recipient
    tools: [send_email]
    require: trusted(args.to)
    message: Mail goes only to addresses that the user gave.

  - id: daily-mail
    tools: [send_email]
    limit: {max: 50, per: principal.id, window: 24h}
    message: One user can send 50 messages a day.
