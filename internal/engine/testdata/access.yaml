agent: library
permissions: [catalogue.read, loans.write]
tools:
  - {name: search_books, effect: read, needs: [catalogue.read]}
  - {name: search_members, effect: read, needs: [members.read]}
  - name: lend
    aliases: [mcp__desk__lend]
    needs: [loans.write]
    parameters:
      type: object
      properties: {isbn: {type: string}, days: {type: integer, minimum: 1}}
      required: [isbn, days]
roles:
  clerk: ["*"]
  visitor: [search_*]
  banned: []
scopes:
  kiosk: [search_books, lend]
constraints:
  - {id: short-loans, tools: [lend], require: args.days <= 21}
  - {id: long-loans-ask, tools: [lend], require: args.days <= 14, otherwise: ask}
tests:
  - {name: a role gives a tool, tool: search_books, principal: {roles: [visitor]}, want: allow}
  - {name: roles add up, tool: lend, args: {isbn: x, days: 2}, principal: {roles: [banned, clerk]}, want: allow}
  - {name: no role, tool: search_books, want: deny, because: [tool_not_allowed]}
  - {name: an empty role, tool: search_books, principal: {roles: [banned]}, want: deny, because: [tool_not_allowed]}
  - {name: outside the role, tool: lend, args: {isbn: x, days: 2}, principal: {roles: [visitor]}, want: deny, because: [tool_not_allowed]}
  - {name: the agent lacks a permission, tool: search_members, principal: {roles: [clerk]}, want: deny, because: [tool_not_allowed]}
  - {name: scopes intersect, tool: lend, args: {isbn: x, days: 2}, principal: {roles: [clerk]}, session: {scopes: [kiosk, read_only]}, want: deny, because: [tool_not_allowed]}
  - {name: an unknown scope, tool: search_books, principal: {roles: [clerk]}, session: {scopes: [kisok]}, want: deny, because: [tool_not_allowed]}
  - {name: an unknown tool, tool: Lend, principal: {roles: [clerk]}, want: deny, because: [unknown_tool]}
  - {name: bad arguments end the check, tool: lend, args: {days: 99}, principal: {roles: [clerk]}, want: deny, because: [invalid_arguments]}
  - {name: ask, tool: lend, args: {isbn: x, days: 15}, principal: {roles: [clerk]}, want: ask, because: [long-loans-ask]}
  - {name: deny beats ask under an alias, tool: mcp__desk__lend, args: {isbn: x, days: 22}, principal: {roles: [clerk]}, want: deny, because: [short-loans, long-loans-ask]}
