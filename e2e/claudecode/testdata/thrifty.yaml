agent: thrifty
undeclared_tools: allow
budgets: [{tool_calls: 3}]
