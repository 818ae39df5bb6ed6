# The policy of a type of sub-agent.
agent: clerk
undeclared_tools: allow
constraints:
  - {id: no-fetch, tools: [mcp__shop__fetch], require: "false"}
