package mcp

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/interlock-pdp/interlock/internal/rawjson"
)

func TestAnOutlineFindsTheIDWhateverSurroundsIt(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var noise func(depth int) string
	noise = func(depth int) string {
		switch kind := random.IntN(5); {
		case kind == 0 && depth > 0:
			return `{"id":` + noise(depth-1) + `,"method":` + noise(depth-1) + `}`
		case kind == 1 && depth > 0:
			return `[` + noise(depth-1) + `,` + noise(depth-1) + `]`
		case kind == 2:
			return "NaN"
		}
		parts := []string{`"`, `\`, `}`, `]`, `{`, `,"id":7,`, strings.Repeat("x", longestMember)}
		return string(rawjson.Encode(parts[random.IntN(len(parts))] + parts[random.IntN(len(parts))]))
	}
	for range 2000 {
		id := []string{"3", `"a,}\"b"`}[random.IntN(2)]
		members := []string{` "id" : ` + id, `"result":` + noise(4), `"other":` + noise(4)}
		random.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
		text := fmt.Sprintf(" {%s}", strings.Join(members, ","))
		o, cut := new(outline), random.IntN(len(text))
		o.read([]byte(text[:cut]))
		o.read([]byte(text[cut:]))
		if m := o.message(); string(m.id) != id || !m.isResponse || m.isRequest {
			t.Fatalf("got %+v from %s", m, text)
		}
	}
}
