agent: open-workshop
tools:
  - {name: send}
constraints:
  - {id: clean, tools: [send], require: "!tainted"}
output:
  words: [{id: rude, words: [darn], action: flag}]
