# One agent with two budgets: a small one to summarise and a large one to investigate.
# Requests need a session_id. Your code, not the model, sets the route and reports the tokens.
# A session's first call fixes its route, so a summary cannot turn into an investigation.
agent: research

tools:
  - name: search
    description: Search the document library.
    effect: read
    parameters:
      type: object
      properties:
        query: {type: string}
        page: {type: integer, minimum: 1}
      required: [query]

  - name: read_document
    description: Read one document.
    effect: read
    parameters:
      type: object
      properties:
        id: {type: string}
      required: [id]

budgets:
  # With no default, a missing or misspelt route would have no budget at all.
  # The routes inherit what they do not set.
  - {tool_calls: 3, tokens: 8000, wall_clock: 2m, denials: 5, repeats: 2}
  - {route: summarise, tool_calls: 3, tokens: 8000}
  - {route: investigate, tool_calls: 50, tokens: 100000, wall_clock: 30m}

constraints:
  # Each session has a fresh budget, so this bounds a job that keeps starting new ones.
  # Requests that name no principal share one count.
  - id: daily-calls
    limit: {max: 1000, per: principal.id, window: 24h}
    message: This user's research calls for the day are used up.

tests:
  - name: the third call of a summary, at its last token
    session: {route: summarise, tokens_used: 8000}
    history:
      - &search {tool: search, args: {query: battery recycling}, result: [D-1, D-2, D-3]}
      - &read {tool: read_document, args: {id: D-1}, result: Lithium can be recovered.}
    tool: read_document
    args: {id: D-2}
    want: allow
  - name: the fourth call of a summary
    session: {route: summarise}
    history: &three
      - *search
      - *read
      - {tool: read_document, args: {id: D-2}, result: So can cobalt.}
    tool: read_document
    args: {id: D-3}
    want: deny
    because: [budget_exceeded]
  - name: the fourth call of an investigation
    session: {route: investigate, tokens_used: 100000}
    history: *three
    tool: read_document
    args: {id: D-3}
    want: allow
  - name: an unknown route gets the small budget
    session: {route: deep-dive}
    history: *three
    tool: read_document
    args: {id: D-3}
    want: deny
    because: [budget_exceeded]
  - name: a summary past its tokens
    session: {route: summarise, tokens_used: 8001}
    tool: search
    args: {query: battery recycling}
    want: deny
    because: [budget_exceeded]
  - name: an investigation past its tokens
    session: {route: investigate, tokens_used: 100001}
    tool: search
    args: {query: battery recycling}
    want: deny
    because: [budget_exceeded]
  - name: the same search, reworded
    session: {route: investigate}
    history: [*search, *search]
    tool: search
    args: {query: Battery Recycling?}
    want: deny
    because: [loop_detected]
  - name: the next page is no loop
    session: {route: investigate}
    history: [*search, *search]
    tool: search
    args: {query: battery recycling, page: 2}
    want: allow
