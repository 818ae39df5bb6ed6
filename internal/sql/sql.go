// Package sql tells what a query does, by PostgreSQL's own parser. It knows no database, so it does not see into views, triggers or functions.
package sql

import (
	"math"
	"slices"
	"strings"
	"unicode"
)

// A Query is all that the statements of a text do. Each list is sorted and has no repeats, and names are as Postgres folds them.
type Query struct {
	// Statements has their kinds, such as select or create_table, with those inside others.
	Statements []string
	// Reads, Writes and Functions have no schema before their names. Schemas has those that are written.
	Reads, Writes, Functions, Schemas []string
	Locks                             bool
	// Limit is the most rows that the outer limits let through, or NoLimit.
	Limit int64
}

// NoLimit is above any that a rule would allow.
const NoLimit = math.MaxInt64

// Analyse returns an error for text that does not parse.
func Analyse(text string) (*Query, error) {
	statements, err := parse(text)
	if err != nil {
		return nil, err
	}
	w := walk{ctes: map[string]int{}, functionRows: map[string][]string{}}
	for _, statement := range statements {
		w.value(statement, false)
		w.Limit += min(limitOf(child(statement, "stmt", "SelectStmt")), NoLimit-w.Limit)
	}
	w.addCalledColumns()
	for _, list := range []*[]string{&w.Statements, &w.Reads, &w.Writes, &w.Functions, &w.Schemas} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	return &w.Query, nil
}

// child returns nil for what is absent, or is no object.
func child(value any, keys ...string) node {
	n, _ := value.(node)
	for _, key := range keys {
		n, _ = n[key].(node)
	}
	return n
}

func list(value any) []any {
	items, _ := value.([]any)
	return items
}

func text(value any) string {
	s, _ := value.(string)
	return s
}

// names returns the parts of a qualified name.
func names(value any) (parts []string) {
	for _, item := range list(value) {
		if part := child(item, "String"); part != nil {
			parts = append(parts, text(part["sval"]))
		}
	}
	return parts
}

func limitOf(selection node) int64 {
	constant := child(selection, "limitCount", "A_Const", "ival")
	count, _ := constant["ival"].(float64) // The parser leaves out 0.
	if constant == nil || count < 0 || selection["limitOption"] != "LIMIT_OPTION_COUNT" {
		return NoLimit
	}
	return int64(count)
}

type walk struct {
	Query
	// ctes counts the queries of WITH that are in scope under each name.
	ctes map[string]int
	// functionRows has the known columns of each function in FROM by its alias, and columns each qualified column.
	functionRows map[string][]string
	columns      [][]string
}

// value takes whether a table that it names is changed.
func (w *walk) value(value any, isWritten bool) {
	for _, item := range list(value) {
		w.value(item, isWritten)
	}
	n := child(value)
	if n["relname"] != nil {
		w.table(n, isWritten)
	}
	if with := child(n, "withClause"); with != nil {
		defer w.enter(with)()
	}
	for key, member := range n {
		if key != "withClause" {
			w.member(key, member, isWritten)
		}
	}
}

// readingMembers hold what a statement that writes only reads.
var readingMembers = []string{"fromClause", "usingClause", "whereClause", "sourceRelation", "joinCondition", "mergeWhenClauses", "targetList", "returningList", "onConflictClause"}

func (w *walk) member(key string, member any, isWritten bool) {
	n := child(member)
	switch {
	case strings.HasSuffix(key, "Stmt") && unicode.IsUpper(rune(key[0])):
		isWritten = w.statement(key, n)
	case key == "intoClause":
		w.Statements, isWritten = append(w.Statements, "create_table_as"), true
	case key == "lockingClause":
		w.Locks = true
		return // It names aliases, and no tables.
	case slices.Contains(readingMembers, key):
		isWritten = false
	case key == "funcname", key == "method" && list(member) != nil:
		w.Functions = append(w.Functions, w.unqualified(names(member))...)
	case key == "A_Indirection": // (x).f may call f(x).
		w.Functions = append(w.Functions, names(n["indirection"])...)
	case key == "RangeFunction":
		w.noteFunctionRow(n)
	case key == "ColumnRef":
		w.columns = append(w.columns, names(n["fields"]))
	}
	w.value(member, isWritten)
}

// unqualified notes a name's schema, and returns its last part, if it has any.
func (w *walk) unqualified(name []string) []string {
	if len(name) > 1 {
		w.Schemas = append(w.Schemas, name[len(name)-2])
	}
	return name[max(0, len(name)-1):]
}

// statement reports whether the tables that it names itself are changed. Any kind that is not known to read is taken to.
func (w *walk) statement(kind string, n node) (writes bool) {
	w.Statements = append(w.Statements, kindOf(kind))
	switch kind {
	case "SelectStmt":
		return false
	case "CopyStmt":
		return n["is_from"] == true
	case "LockStmt":
		w.Locks = true
		return false
	case "DropStmt":
		for _, object := range list(n["objects"]) {
			w.Writes = append(w.Writes, w.unqualified(names(child(object, "List")["items"]))...)
		}
	case "UpdateStmt", "DeleteStmt", "MergeStmt", "InsertStmt":
		// Its target is a table whatever WITH has named, and can be read back.
		name := text(child(n, "relation")["relname"])
		if w.Writes = append(w.Writes, name); kind != "InsertStmt" || n["returningList"] != nil || n["onConflictClause"] != nil {
			w.Reads = append(w.Reads, name)
		}
	}
	return true
}

func (w *walk) table(n node, isWritten bool) {
	name, schema := text(n["relname"]), text(n["schemaname"])
	if schema != "" {
		w.Schemas = append(w.Schemas, schema)
	}
	switch {
	case isWritten:
		w.Writes = append(w.Writes, name)
	case schema != "" || w.ctes[name] == 0:
		w.Reads = append(w.Reads, name)
	}
}

// enter brings the names of a WITH into scope. Without RECURSIVE each query sees only those before it, so its own name is a table's.
func (w *walk) enter(with node) (leave func()) {
	queries, isRecursive := list(with["ctes"]), with["recursive"] == true
	count := func(queries []any, by int) {
		for _, q := range queries {
			w.ctes[text(child(q, "CommonTableExpr")["ctename"])] += by
		}
	}
	if isRecursive {
		count(queries, 1)
	}
	for i, q := range queries {
		if w.value(q, false); !isRecursive {
			count(queries[i:i+1], 1)
		}
	}
	return func() { count(queries, -1) }
}

func (w *walk) noteFunctionRow(n node) {
	alias, known := text(child(n, "alias")["aliasname"]), names(child(n, "alias")["colnames"])
	if functions := list(n["functions"]); alias == "" && len(functions) > 0 {
		first := list(child(functions[0], "List")["items"])
		alias = strings.Join(w.unqualified(names(child(first[0], "FuncCall")["funcname"])), "")
	}
	for _, column := range list(n["coldeflist"]) {
		known = append(known, text(child(column, "ColumnDef")["colname"]))
	}
	if earlier, isRepeated := w.functionRows[alias]; isRepeated { // Either may be meant.
		known = slices.DeleteFunc(known, func(column string) bool { return !slices.Contains(earlier, column) })
	}
	w.functionRows[alias] = known
}

// addCalledColumns is for g.pg_sleep, which calls that function if g is one that returns a number.
func (w *walk) addCalledColumns() {
	for _, parts := range w.columns {
		if len(parts) != 2 {
			continue
		}
		_, hasNameless := w.functionRows[""] // Postgres names such a row, as of a cast, by rules of its own.
		if known, isFunction := w.functionRows[parts[0]]; hasNameless || isFunction && !slices.Contains(known, parts[1]) {
			w.Functions = append(w.Functions, parts[1])
		}
	}
}
