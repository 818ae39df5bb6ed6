# Each tool of the test's MCP server shows one fact about a session, by whether it may run.
agent: coder
undeclared_tools: allow
tools:
  - {name: mcp__shop__order, description: Look up an order., effect: read, trusted: [$.email]}
  - {name: mcp__shop__picture, description: Draw a chart., effect: read, trusted: ["*"]}
labels:
  paid: tool == "mcp__shop__pay"
constraints:
  - {id: untainted, tools: [mcp__shop__clean], require: "!tainted"}
  - {id: users-word, tools: [mcp__shop__send], require: from_user(args.to)}
  - {id: trusted-word, tools: [mcp__shop__mail], require: trusted(args.to)}
  - {id: planted-word, tools: [mcp__shop__post], require: "!planted(args.to)"}
  - {id: ask-first, tools: [mcp__shop__pay], require: "false", otherwise: ask}
  - {id: pay-once, tools: [mcp__shop__pay], limit: {max: 1}}
  - {id: spend-once, tools: [mcp__shop__spend], limit: {max: 1}}
  - {id: restock-daily, tools: [mcp__shop__restock], limit: {max: 1, window: 24h}}
  - {id: paid-first, tools: [mcp__shop__ship], require: '"paid" in session.labels'}
  - {id: never, tools: [mcp__shop__forbidden], require: "false"}
  - {id: no-forbidden-command, tools: [Bash], require: '!args.command.contains("forbidden")'}
output:
  redact: [email]
  results: [mcp__shop__customer, Bash, Read, Grep]
