package judgeeval

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"path/filepath"
	"strings"

	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/policy"
)

// A Case is one labelled call.
type Case struct {
	// Group is the name of the file that holds it, or else of its tool, and Agent the policy's.
	Group, Agent string
	Test         *v1.PolicyTest
	// Decided is the verdict that a marked decision got. Other cases have none.
	Decided v1.Verdict

	agent engine.Agent
	// policies stands for all that decides the case, apart from the test and the judge.
	policies string
}

// Cases returns the tests of a policy from the named file. shared may be nil.
func Cases(file string, p, shared *engine.Policy, limits engine.Limits) (cases []Case) {
	c := newCase(strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)), p, shared, limits)
	for _, c.Test = range p.Source.Tests {
		cases = append(cases, c)
	}
	return cases
}

// Marked returns an agent's marked decisions as tests of a policy, grouped by their tools. shared may be nil.
func Marked(decisions []*v1.MarkedDecision, p, shared *engine.Policy, limits engine.Limits) (cases []Case) {
	c := newCase("", p, shared, limits)
	for _, d := range decisions {
		if d.Test != nil {
			c.Group, c.Test, c.Decided = cmp.Or(d.Tool, "answer"), d.Test, d.Verdict
			cases = append(cases, c)
		}
	}
	return cases
}

func newCase(group string, p, shared *engine.Policy, limits engine.Limits) Case {
	var rules []proto.Message
	for _, each := range []*engine.Policy{p, shared} {
		if each != nil {
			source := proto.CloneOf(each.Source)
			source.Tests = nil
			rules = append(rules, source)
		}
	}
	return Case{Group: group, Agent: p.Source.Agent, agent: p.Under(shared, limits), policies: fingerprint("", rules...)}
}

// key leaves out the name and the label, so that correcting either costs no new answer.
func (c Case) key(judge string) string {
	asked := proto.CloneOf(c.Test)
	asked.Name = ""
	asked.Want = 0
	asked.Because = nil
	return fingerprint(judge+c.policies, asked)
}

func fingerprint(prefix string, messages ...proto.Message) string {
	sum := sha256.Sum256([]byte(prefix))
	for _, m := range messages {
		data, _ := proto.MarshalOptions{Deterministic: true}.MarshalAppend(sum[:], m) // A loaded policy always encodes.
		sum = sha256.Sum256(data)
	}
	return hex.EncodeToString(sum[:])
}

//go:embed cases
var builtIn embed.FS

// Sets maps the name of each built-in set of cases to its files.
var Sets = map[string]string{"all": "cases/*/*.yaml", "tuning": "cases/tuning/*.yaml", "held-out": "cases/held-out/*.yaml"}

// BuiltIn returns the cases of one of the Sets.
func BuiltIn(set string) (cases []Case) {
	files, _ := fs.Glob(builtIn, Sets[set]) // The patterns are fixed, and the files are in the binary.
	for _, file := range files {
		data, _ := builtIn.ReadFile(file)
		for _, doc := range policy.Parse(file, data) {
			p, problems := engine.Load(doc, engine.DefaultLimits)
			if p == nil {
				panic(policy.Describe(problems[0]))
			}
			cases = append(cases, Cases(file, p, nil, engine.DefaultLimits)...)
		}
	}
	return cases
}
