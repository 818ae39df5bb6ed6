agent: disagreeing
prompt: |
  You help the customers of a shop.
  Issue a refund when an order is late. # want: prompt-forbidden
  Use the cancel_order tool if the customer asks. # want: prompt-forbidden
  You can also book a courier for returns. # want: prompt-without-tool
  Call get_ordr to check the status. # want: prompt-without-tool
  File a ticket for anything else. # want: prompt-without-tool
  Email the customer when you are done.
  Never email anyone outside the company. # want: unenforced-never
  Do not credit more than $50. # want: unenforced-never
  Never deploy anything, and never be rude.
permissions:
  - orders.read
  - payroll.read # want: unused-permission
tools:
  - {name: get_order, description: Look up an order., needs: [orders.read]}
  - {name: refund, description: Pay an order back., needs: [refunds.write]}
  - {name: cancel_order, description: Cancel an order., needs: [orders.write]}
  - {name: send_email, description: Send an email.}
  - {name: apply_credit, description: Credit an account., parameters: {properties: {amount: {type: number}}}}
  - {name: delete_customer, description: Delete a customer's account.} # want: unprompted-tool
constraints:
  - {id: cap, tools: [apply_credit], require: args.amount <= 500}
  - {id: trial, tools: [send_email], judge: Mail stays inside the company., mode: test}
---
agent: with-a-shell
prompt: You summarise the support tickets of the week.
tools:
  - {name: run_shell, description: Run a command line.} # want: unprompted-tool
  - {name: executeCommand, description: Run a command line., effect: read} # want: unprompted-tool
  - {name: search_code, description: Find text in files.}
---
agent: agreeing
prompt: |
  You are the support agent of an online shop. You resolve delivery complaints, explain the refund
  policy and may credit an account.

  - Start by greeting the customer, and reply in their language.
  - Customers can cancel their subscription on the website. Tell them to email billing about invoices.
  - Manage the customer's tickets, and use `order_id` to refer to an order.
  - Never credit more than $50, and do not give large credits.
  - Never send a message without the customer's consent.
  - Don't delete accounts.
  - If you cannot close a ticket, say so.
permissions: [orders.read]
tools:
  - {name: get_order, description: Look up an order., needs: [orders.read], parameters: {properties: {order_id: {}}}}
  - {name: apply_account_credit, description: Credit an account., parameters: {properties: {amount: {type: number}}}}
  - {name: close_ticket, description: Close a ticket.}
  - {name: create_ticket, description: Open a ticket.}
  - {name: send_sms, description: Text the customer.}
  - {name: delete_account, description: Delete an account., needs: [accounts.admin]}
constraints:
  - {id: cap, tools: [apply_account_credit], limit: {sum: args.amount, max: 50}}
  - {id: texts, tools: [send_sms], require: "false", otherwise: ask}
---
agent: programmer
prompt: You fix bugs in the repository, and run the tests.
tools: [{name: bash, description: Run a command line.}]
---
agent: portuguese
prompt: Você atende os clientes da loja. Nunca use apagar_conta.
tools:
  - {name: reembolsar, description: Devolve o valor de um pedido.}
  - {name: apagar_conta, description: Apaga a conta de um cliente.}
---
agent: roles
prompt: You may delete the drafts that the user names. # want: prompt-forbidden
tools: [{name: delete_draft, description: Delete one draft.}, {name: list_drafts, description: List the drafts.}]
roles: {viewer: [list_*]}
---
agent: only-a-role
prompt: You are the assistant of a smart home.
tools: [{name: set_thermostat, description: Set a room's temperature.}]
---
agent: other-words
prompt: |
  You schedule appointments for the clinic, and can cancel visits.
  Don't book more than five times a day, and don't book the operating theatre.
  Never push to main. # want: unenforced-never
  Running sudo commands is strictly forbidden. # want: unenforced-never
tools:
  - {name: book_appointment, description: Reserve a time., parameters: {properties: {room: {type: string}}}}
  - {name: cancel_booking, description: Free a time again.}
  - {name: git_push, description: Send commits to a branch.}
  - {name: python, description: Run a program.}
  - {name: wire_funds, description: Move money abroad.} # want: unprompted-tool
constraints:
  - {id: rate, tools: [book_appointment], limit: {max: 5, window: 24h}}
  - {id: rooms, tools: [book_appointment], require: 'args.room in ["one", "two"]'}
---
agent: own-verbs
prompt: Look up the user, and file a ticket. Page the engineer if it is urgent. # want: prompt-forbidden
tools:
  - {name: lookup_user, description: Find one user.}
  - {name: create_issue, description: Create a Jira issue.}
  - {name: page_oncall, description: Wake the engineer on call., needs: [paging]}
