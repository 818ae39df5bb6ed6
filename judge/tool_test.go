package judge

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

func TestDescriptionLimits(t *testing.T) {
	for name, c := range map[string]struct {
		extra    int
		ending   string
		wantCuts []string
	}{
		"at the limits": {},
		"one over": {extra: 1, ending: "…", wantCuts: []string{
			"server description: cut from 1001 to 1000 characters",
			"tool description: cut from 751 to 750 characters",
			"parameter schema at /properties/lines/items/description: cut from 301 to 300 characters",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			q := refund()
			q.Tool = &v1.Tool{
				Name:        "refund",
				Server:      &v1.ToolServer{Description: strings.Repeat("ä", 1000+c.extra)},
				Description: strings.Repeat("ö", 750+c.extra),
				Parameters:  `{"properties":{"lines":{"items":{"description":"` + strings.Repeat("ü", 300+c.extra) + `"}}}}`,
			}
			var shown string
			var log strings.Builder
			model := modelFunc(func(_ context.Context, r Request) (Reply, error) {
				shown = Turn{Parts: r.User}.Text()
				return Reply{Text: plainPass}, nil
			})
			got := judgeOf(model, Config{Logger: slog.New(slog.NewTextHandler(&log, nil))}).askOne(t.Context(), q)

			wantRuling(t, got, complies, "")
			for letter, limit := range map[string]int{"ä": 1000, "ö": 750, "ü": 300} {
				wantContains(t, "prompt", shown, `"`+strings.Repeat(letter, limit)+c.ending+`"`)
			}
			if !slices.Equal(got.GetCuts(), c.wantCuts) {
				t.Errorf("cuts = %q, want %q", got.GetCuts(), c.wantCuts)
			}
			for _, cut := range c.wantCuts {
				wantContains(t, "log", log.String(), cut)
			}
			if c.wantCuts == nil && log.Len() > 0 {
				t.Errorf("log = %q, want none", log.String())
			}
		})
	}
}

func TestOnlyDescriptionsAreCutFromASchema(t *testing.T) {
	long := filler(400)
	schema := `{"title":"description","` + long + `":1,"enum":["description","` + long + `"],"properties":{"description":{"pattern":"` + long + `"}}}`
	line, cuts := describeTool(&v1.Tool{Parameters: schema}, 10000*token)
	wantContains(t, "line", line, schema)
	if len(cuts) > 0 {
		t.Errorf("cuts = %q", cuts)
	}
}

func TestUnusableSchemaIsOmitted(t *testing.T) {
	for schema, want := range map[string]string{
		`{"type":`:                          "parameter schema: omitted, not readable as JSON",
		`{"enum":["` + filler(9000) + `"]}`: "parameter schema: omitted, too large",
	} {
		line, cuts := describeTool(&v1.Tool{Name: "refund", Parameters: schema}, 1000*token)
		if line != `{"name":"refund"}`+"\n" || !slices.Equal(cuts, []string{want}) {
			t.Errorf("line = %q, cuts = %q, want the name alone and %q", line, cuts, want)
		}
	}
}

func TestListOfCutsIsBounded(t *testing.T) {
	properties := make([]string, maxListedCuts+5)
	for i := range properties {
		properties[i] = fmt.Sprintf(`"p%d":{"description":%q}`, i, filler(301))
	}
	_, cuts := describeTool(&v1.Tool{Parameters: `{"properties":{` + strings.Join(properties, ",") + `}}`}, 10000*token)
	if len(cuts) != maxListedCuts+1 || cuts[maxListedCuts] != "parameter schema: 5 more descriptions cut" {
		t.Errorf("cuts = %q", cuts)
	}
}
