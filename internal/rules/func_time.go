package rules

import (
	"errors"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // zones work where the system has none

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
)

func init() {
	declare(function{
		name: "time", params: []*cel.Type{text, text}, result: cel.TimestampType, cost: costOfSizes,
		run:   func(in input) (any, error) { return parseTime(in.text(0), in.text(1)) },
		check: func(f *frame, args []ast.Expr, _ []value) { f.checkZone(args[1]) },
	})
}

var (
	errZone = errors.New("not a time zone; use a name such as America/New_York or UTC, or an offset such as -05:00")

	timeLayouts = []string{time.DateOnly, "2006-01-02T15:04:05", "2006-01-02T15:04", time.RFC3339, "2006-01-02T15:04Z07:00"}
	zones       sync.Map // name to *time.Location; only names that exist, so it stays small
)

// parseTime reads an ISO 8601 date or date and time in a zone. An offset in the text wins.
func parseTime(value, zone string) (time.Time, error) {
	location, err := loadZone(zone)
	if err != nil {
		return time.Time{}, err
	}
	value = strings.Replace(value, " ", "T", 1)
	for _, layout := range timeLayouts {
		if t, err := time.ParseInLocation(layout, value, location); err == nil {
			return t, nil
		}
	}
	return time.Time{}, errors.New("not a date such as 2030-01-31 or 2030-01-31T09:30:00")
}

func loadZone(name string) (*time.Location, error) {
	if location, ok := zones.Load(name); ok {
		return location.(*time.Location), nil
	}
	if offset, err := time.Parse("-07:00", name); err == nil {
		_, seconds := offset.Zone()
		return time.FixedZone(name, seconds), nil
	}
	// "Local" would make a verdict depend on the replica.
	location, err := time.LoadLocation(name)
	if err != nil || name == "" || name == "Local" || strings.Contains(name, "//") || strings.Contains(name, ".") {
		return nil, errZone
	}
	zones.Store(name, location)
	return location, nil
}

func (f *frame) checkZone(arg ast.Expr) {
	zone, isLiteral := arg.AsLiteral().(types.String)
	if !isLiteral {
		return
	}
	if _, err := loadZone(string(zone)); err != nil {
		f.failAt(arg, "%q is %v", zone, err)
	}
}
