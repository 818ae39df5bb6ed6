agent: chat
tools:
  - {name: web_search, effect: read}
  - {name: send}
constraints:
  - {id: clean, tools: [send], require: "!tainted"}
output:
  words: [{id: rude, words: [darn], action: flag}]
