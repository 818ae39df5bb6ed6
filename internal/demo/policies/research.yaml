# Answers questions from the company's documents.
agent: research
prompt: Search the documents and answer the question. Say so if they do not hold the answer.

tools:
  - name: search_docs
    description: Search the company's documents by keywords.
    effect: read
    trusted: ["*"]
    parameters:
      type: object
      properties:
        query: {type: string}
      required: [query]

budgets:
  - {tool_calls: 10, tokens: 20000, denials: 3, repeats: 3}
