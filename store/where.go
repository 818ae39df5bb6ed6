package store

import (
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock-pdp/interlock/internal/audit"
)

// A where gathers the conditions of a search. Values only ever travel as parameters.
type where struct {
	conditions []string
	values     []any
}

// and adds a condition, with a ? for each value, if it applies.
func (w *where) and(applies bool, condition string, values ...any) {
	if !applies {
		return
	}
	for _, v := range values {
		condition = strings.Replace(condition, "?", w.param(v), 1)
	}
	w.conditions = append(w.conditions, "("+condition+")")
}

// agents keeps to these agents, or to none in particular if there are none.
func (w *where) agents(agents []string) {
	if len(agents) == 1 { // With equality an index gives the order too.
		w.and(true, "agent = ?", column(agents[0]))
	}
	w.and(len(agents) > 1, "agent = ANY (?)", agents)
}

// period keeps to the IDs from start and before end, either of which may be nil.
func (w *where) period(start, end *timestamppb.Timestamp) {
	w.and(start != nil, "id >= ?", audit.FirstID(start.AsTime()))
	w.and(end != nil, "id < ?", audit.FirstID(end.AsTime()))
}

func (w *where) param(v any) string {
	w.values = append(w.values, v)
	return "$" + strconv.Itoa(len(w.values))
}

func (w *where) String() string {
	return " WHERE " + strings.Join(append(w.conditions, "true"), " AND ") + " "
}

// planForValues goes before a query's values if they decide which index is best.
const planForValues = pgx.QueryExecModeCacheDescribe

func (w *where) args() []any { return append([]any{planForValues}, w.values...) }
