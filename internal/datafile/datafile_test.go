package datafile

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const tiers = "tier,ceiling\ngold,500.10\n007,5\n"
	for _, c := range []struct {
		format, text string
		table        Table
		want         string
	}{
		{Lines, "\ufeff A-1\u00a0\r\n\r\n#1001\rMüller\u200b", Table{}, `["A-1","#1001","Müller"]`},
		{Lines, "\xff\xfeA\x00\n\x00", Table{}, `["A"]`},
		{Lines, "M\xfcller", Table{}, "save the file as UTF-8"}, {Lines, "A\x00\n\x00", Table{}, "save the file as UTF-8"},
		{Lines, " \n", Table{}, "no entries"}, {Lines, "a\tb", Table{}, "columns"},
		{CSV, tiers, Table{}, `[{"tier":"gold","ceiling":"500.10"},{"tier":"007","ceiling":"5"}]`},
		{CSV, tiers, Table{Column: "tier"}, `["gold","007"]`},
		{CSV, tiers + "gold,500.10", Table{Key: "tier", Column: "ceiling", Numbers: []string{"ceiling"}}, `{"gold":500.10,"007":5}`},
		{CSV, "\ufefftier, ceiling,,\r\n,,,\r\ngold, \"1\",,\r\n", Table{Key: "tier"}, `{"gold":{"tier":"gold","ceiling":"1"}}`},
		{CSV, "a,b\r1,2\r", Table{Column: "b"}, `["2"]`}, {TSV, "a\tb\n\t2\n", Table{}, `[{"a":"","b":"2"}]`},
		{CSV, "a;b\n1;2", Table{Delimiter: ';', Column: "b"}, `["2"]`}, {CSV, "a;b\n1;2", Table{Column: "b"}, "--delimiter"},
		{CSV, "A-1\nA-2", Table{}, "--format lines"}, {CSV, "id\nA-2", Table{Column: "id"}, `["A-2"]`}, {CSV, "id\n", Table{Column: "id"}, "no entries"},
		{CSV, tiers + "gold,1", Table{Key: "tier"}, "line 4: the key \"gold\" has other values on line 2"},
		{CSV, tiers + "a,1,000", Table{}, "line 4: it has 3 cells"}, {CSV, tiers + "a,\"1,000\"", Table{Numbers: []string{"ceiling"}}, "no plain number"},
		{CSV, tiers, Table{Key: "Tier"}, `no column "Tier"`}, {CSV, "a,a\n1,2", Table{}, "a name of its own"}, {CSV, tiers + "\"a,1\nb,2", Table{}, "line 4"},
	} {
		got, err := Convert([]byte(c.text), c.format, c.table)
		if string(got) != c.want && !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%q with %+v: got %s, %v; want %s", c.text, c.table, got, err, c.want)
		}
	}
}

func TestATableLosesNoRow(t *testing.T) {
	cell := rapid.StringMatching(`[a-cé"0,]([a-c ,"\n\\]{0,3}[b"])?`)
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.MapOfN(cell, cell, 1, 10).Draw(t, "rows")
		var file bytes.Buffer
		w := csv.NewWriter(&file)
		w.UseCRLF = rapid.Bool().Draw(t, "crlf")
		_ = w.Write([]string{"k", "v"})
		for key, value := range want {
			_ = w.Write([]string{key, value})
		}
		w.Flush()
		text, err := Convert(file.Bytes(), CSV, Table{Key: "k", Column: "v"})
		var got map[string]string
		if err != nil || json.Unmarshal(text, &got) != nil || !maps.Equal(got, want) {
			t.Fatalf("got %s, %v", text, err)
		}
	})
}
