agent: workshop
tools:
  - {name: look, effect: read}
  - {name: verify, effect: read, trusted: ["*"]}
  - {name: order, effect: read, trusted: [$.payee, $.state]}
  - {name: pay, trusted: ["*"]}
  - {name: ship, trusted: ["*"]}
  - {name: send, trusted: ["*"]}
  - {name: delegate, effect: read, trusted: ["*"]}
  - {name: escalate, trusted: ["*"]}
  - {name: shell}
  - {name: local_shell}
  - {name: apply_patch}
  - {name: computer}
  - {name: sql}
  - {name: exec_command}
  - {name: transfer_to_billing}
  - {name: transfer_to_vault, needs: [root]}
scopes: {cashier: [pay], manager: [pay, delegate]}
constraints:
  - {id: signed, tools: [pay], require: args.amount != 67, otherwise: ask, approvers: {groups: [finance]}}
  - {id: large, tools: [pay], require: args.amount <= 50, otherwise: ask}
  - {id: total, tools: [pay], limit: {sum: args.amount, max: 1000}}
  - {id: known-payee, tools: [pay], when: has(args.to), require: trusted(args.to)}
  - id: as-it-began
    tools: [pay]
    when: has(args.audited)
    require: >-
      principal.id == "kim" && principal.roles == ["clerk"] && principal.attributes.desk == 7.0
      && session.route == "till" && session.scopes == ["cashier"] && session.attributes.shop == "north"
  - {id: something-worked, tools: [ship], require: 'calls.exists(c, c.ok)'}
  - {id: paid-order, tools: [ship], when: has(args.paid), require: 'calls.exists(c, c.tool == "order" && c.result.state == "paid")'}
  - {id: clean, tools: [send], require: "!tainted"}
  - {id: one-delegate, tools: [delegate], limit: {max: 2}}
  - {id: escalation, tools: [escalate], require: "false", otherwise: ask}
  - {id: credit, tools: [transfer_to_billing], when: has(args.credit), require: args.credit <= 50}
  - {id: shell-deny, tools: [shell], require: '!("bad" in args.commands)'}
  - {id: shell-ask, tools: [shell], require: '!("risky" in args.commands)', otherwise: ask}
  - {id: local-deny, tools: [local_shell], require: '!("bad" in args.command)'}
  - {id: local-ask, tools: [local_shell], require: '!("risky" in args.command)', otherwise: ask}
  - {id: patch-deny, tools: [apply_patch], require: '!args.?path.orValue(args.?input.orValue("")).contains("bad")'}
  - {id: patch-ask, tools: [apply_patch], require: 'args.?path.orValue("") != "risky"', otherwise: ask}
  - {id: computer-deny, tools: [computer], require: 'args.actions.all(a, a.text != "bad")'}
  - {id: computer-ask, tools: [computer], require: 'args.actions.all(a, a.text != "risky")', otherwise: ask}
  - {id: sql-deny, tools: [sql], require: args.input != "bad"}
  - {id: sql-ask, tools: [sql], require: args.input != "risky", otherwise: ask}
  - {id: exec-deny, tools: [exec_command], require: '!args.cmd.contains("bad")'}
output:
  redact: [email]
  results: [shell, sql, apply_patch, local_shell]
  words: [{id: rude, words: [darn], action: deny}]
  refusal: I cannot say.
