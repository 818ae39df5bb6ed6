package postgres

import (
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock-pdp/interlock/internal/audit"
)

// A Where gathers the conditions of a search. Values only ever travel as parameters.
type Where struct {
	conditions []string
	values     []any
}

// And adds a condition, with a ? for each value.
func (w *Where) And(condition string, values ...any) {
	for _, v := range values {
		condition = strings.Replace(condition, "?", w.Param(v), 1)
	}
	w.conditions = append(w.conditions, "("+condition+")")
}

// AndIf adds a condition only if it applies.
func (w *Where) AndIf(applies bool, condition string, values ...any) {
	if applies {
		w.And(condition, values...)
	}
}

// Agents keeps to these agents, or to none in particular if there are none.
func (w *Where) Agents(agents []string) {
	if len(agents) == 1 { // With equality an index gives the order too.
		w.And("agent = ?", Column(agents[0]))
	}
	w.AndIf(len(agents) > 1, "agent = ANY (?)", agents)
}

// Period keeps to the IDs from start and before end, either of which may be nil.
func (w *Where) Period(start, end *timestamppb.Timestamp) {
	w.AndIf(start != nil, "id >= ?", audit.FirstID(start.AsTime()))
	w.AndIf(end != nil, "id < ?", audit.FirstID(end.AsTime()))
}

// Param adds a value, and returns the parameter that stands for it.
func (w *Where) Param(v any) string {
	w.values = append(w.values, v)
	return "$" + strconv.Itoa(len(w.values))
}

// String returns the WHERE clause, with a space on either side.
func (w *Where) String() string {
	return " WHERE " + strings.Join(append(w.conditions, "true"), " AND ") + " "
}

// planForValues goes before a query's values if they decide which index is best.
const planForValues = pgx.QueryExecModeCacheDescribe

// Args returns the arguments of a query with this clause.
func (w *Where) Args() []any { return append([]any{planForValues}, w.values...) }

// Column fits a caller's text into an indexed column. What it changes cannot equal a valid name.
func Column(text string) string {
	const longest = 256
	if len(text) <= longest && !strings.Contains(text, "\x00") {
		return text
	}
	start := strings.ToValidUTF8(strings.ReplaceAll(text[:min(len(text), longest/2)], "\x00", ""), "")
	return fmt.Sprintf("%s\x1a%.8x", start, sha256.Sum256([]byte(text)))
}
