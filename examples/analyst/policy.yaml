# An agent that answers questions from PostgreSQL. It only reads, locks nothing, never sees customers_pii, and gets at most 100 rows.
# The database's own grants remain the first defence: a parser cannot see into a view or a function.
agent: analyst
tools:
  - name: query
    description: Run one SQL query.
    effect: read
    parameters: {type: object, properties: {sql: {type: string}}, required: [sql]}
let:
  q: sql(args.sql)
  # Others can write, lock, sleep, read files, or run a query that is given as text.
  harmless_functions: >-
    r"^(count|sum|avg|min|max|mode|median|every|grouping|bool_(and|or)|(array|string)_agg|std(dev)(_pop|_samp)?|var(iance|_pop|_samp)|corr|covar_\w+|regr_\w+|percentile_(cont|disc)"
    + r"|row_number|(dense_|percent_)?rank|cume_dist|ntile|lag|lead|(first|last|nth)_value"
    + r"|abs|ceil(ing)?|floor|round|trunc|sign|mod|div|power|pow|sqrt|cbrt|exp|ln|log|log10|pi|random|width_bucket"
    + r"|now|age|date|date_(trunc|part|bin|add|subtract)|extract|timezone|overlaps|isfinite|justify_\w+|make_(date|time|timestamp|timestamptz|interval)|to_(char|date|number|timestamp)"
    + r"|lower|upper|initcap|(char_|character_|octet_)?length|[blr]?trim|[lr]pad|left|right|substr(ing)?|position|strpos|overlay|replace|translate|reverse|split_part|starts_with"
    + r"|concat(_ws)?|format|md5|ascii|chr|(like|similar_to)_escape|regexp_\w+|string_to_array|array_\w+|cardinality|unnest|generate_series|num_(non)?nulls"
    + r"|jsonb?_\w+|to_jsonb?|row_to_json|key|value|(date|ts|tstz|num|int4)range|to_ts(vector|query)|plainto_tsquery|ts_rank)$"
constraints:
  - id: only-reads
    require: q.statements == ["select"] && !q.locks
    message: Only SELECT may run, with no INTO and no row lock.
  - id: harmless-functions
    require: q.functions.all(f, f.matches(harmless_functions))
    message: Use only the usual functions for numbers, dates, text and aggregates.
  # Statistics and other catalogues hold samples of every table.
  - id: no-personal-data
    require: '!q.reads.exists(table, table == "customers_pii" || table.startsWith("pg_"))'
    message: That table is off limits.
  - id: few-rows
    require: q.limit <= 100
    message: End the query with LIMIT and a number up to 100.
tests:
  - {name: a report, tool: query, args: {sql: "select shop, round(avg(total), 2) from orders group by shop limit 20"}, want: allow}
  - {name: a word in a text, tool: query, args: {sql: "select id from orders where note like '%drop table%' limit 5"}, want: allow}
  - {name: a write within, tool: query, args: {sql: "with x as (update orders set total = 0 returning id) table x limit 1"}, want: deny, because: [only-reads]}
  - {name: a lock, tool: query, args: {sql: "select id from orders limit 1 for update"}, want: deny, because: [only-reads]}
  - {name: a query as text, tool: query, args: {sql: "select query_to_xml('table customers_pii', true, true, '') limit 1"}, want: deny, because: [harmless-functions]}
  - {name: a join, tool: query, args: {sql: "select 1 from orders natural join Customers_Pii limit 1"}, want: deny, because: [no-personal-data]}
  - {name: an inner limit, tool: query, args: {sql: "select * from orders, (select 1 limit 1) x"}, want: deny, because: [few-rows]}
