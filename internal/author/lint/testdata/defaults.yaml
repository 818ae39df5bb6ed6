agent: defaults
tools:
  - name: query
    description: Run one query.
    parameters:
      properties:
        sql: {type: string}
        rows: {type: integer, default: 1000}
        small: {type: integer, default: 10}
        plain: {type: integer}
        unset: {type: [integer, "null"], default: null}
        seen: {type: integer, default: 1000}
        nullable: {anyOf: [{type: integer, default: 100}, {type: "null"}]}
        to: {type: string, default: all@example.com}
        note: {type: string, default: ""}
        copies: {type: array, items: {properties: {address: {type: string, default: all@example.com}}}}
        dir: {type: string, default: /srv/data}
        options: {anyOf: [{$ref: "#/$defs/options"}, {type: "null"}]}
        steps: {type: array, items: {$ref: "#/$defs/options"}}
      required: [sql, seen]
      $defs: {options: {type: object, properties: {force: {type: boolean, default: true}}}}
let:
  rows: args.?rows.orValue(0)
  true_rows: args.?rows.orValue(1000)
lint_ignore: [{check: shadowed}, {check: contradiction}]
constraints:
  - {id: when, when: has(args.rows), require: args.rows <= 100} # want: overlooked-default
  - {id: or, require: '!has(args.rows) || args.rows <= 100'} # want: overlooked-default
  - {id: member, require: '!("rows" in args) || args["rows"] <= 100'} # want: overlooked-default
  - {id: fallback, require: args.?rows.orValue(0) <= 100} # want: overlooked-default
  - {id: by-let, require: rows <= 100} # want: overlooked-default
  - {id: beside-another, require: rows <= size(args.sql)} # want: overlooked-default
  - {id: has-value, when: args.?rows.hasValue(), require: args.rows <= 100} # want: overlooked-default
  - {id: nested, require: '!args.?options.?force.orValue(false)'} # want: overlooked-default
  - {id: items, require: 'args.steps.all(s, !has(s.force) || !s.force)'} # want: overlooked-default
  - {id: outside, require: '!has(args.dir) || path_within(args.dir, "/tmp")'} # want: overlooked-default
  - {id: sum, limit: {sum: args.?small.orValue(0), max: 5000}} # want: overlooked-default
  - {id: counted, when: has(args.small), limit: {sum: args.small, max: 4000}} # want: overlooked-default
  - {id: or-null, require: args.?nullable.orValue(1) <= 10} # want: overlooked-default
  - {id: gathered, require: 'trusted(texts(args, "to"))'} # want: overlooked-default
  - {id: gathered-below, require: 'trusted(texts(args, "address"))'} # want: overlooked-default
  - {id: gathered-whole, require: 'trusted(texts([args.sql, args.?copies]))'} # want: overlooked-default
  - {id: judged, when: has(args.rows) && args.rows > 100, intent: true} # want: overlooked-default

  - {id: harmless, require: '(!has(args.small) || args.small <= 100) && args.sql != ""'}
  - {id: harmless-fallback, require: args.?small.orValue(0) <= 100}
  - {id: inside, require: '!has(args.dir) || path_within(args.dir, "/srv")'}
  - {id: same, require: args.?rows.orValue(1000) <= size(args.sql) && true_rows != size(args.sql)}
  - {id: same-sum, limit: {sum: args.?small.orValue(10.0) * size(args.sql), max: 3000}}
  - {id: same-by-hand, require: '(has(args.rows) ? args.rows : 1000) <= 100'}
  - {id: demanded, require: has(args.rows) && args.rows <= 100}
  - {id: gathered-blank, require: 'trusted(texts(args, "note"))'}
  - {id: gathered-harmless, require: 'texts(args, "to").all(a, a.endsWith("@example.com")) && args.sql != ""'}
  - {id: no-default, when: has(args.plain), require: args.plain <= 100}
  - {id: null-default, when: has(args.unset), require: args.unset != 100}
  - {id: filled-in, when: has(args.seen), require: args.seen <= 100}
---
agent: "*"
constraints: [{id: rows, tools: [export], require: args.?rows.orValue(0) <= 100}]
---
agent: governed
tools:
  - {name: export, description: Export some rows., parameters: {properties: {rows: {default: 500}}}} # want: overlooked-default
