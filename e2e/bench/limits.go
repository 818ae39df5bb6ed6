package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// capMegabytes is enforced by the kernel. Past it the server would crash.
const capMegabytes = 2048

// An excess is a request past one limit, and as far past it as the limit on bytes allows.
type excess struct {
	name, method string
	body         []byte
	// refusal matches the error, or the reply that denies.
	refusal  string
	overHTTP bool
}

func excesses() []excess {
	const most, evaluate, apply = 16<<20 - 1000, v1.DecisionService_Evaluate_FullMethodName, v1.AdminService_ApplyPolicy_FullMethodName
	fill := func(unit string) string { return strings.Repeat(unit, most/len(unit)) }
	wire := func(m proto.Message) []byte { encoded, _ := proto.Marshal(m); return encoded } // The text is ASCII.
	call := func(arguments string, h *v1.SessionHistory) []byte {
		h.Agent = "bench"
		h.Principal = &v1.Principal{Roles: []string{roleOf(0)}}
		return wire(&v1.EvaluateRequest{Proposal: &v1.ToolCallProposal{Tool: toolName(0), Arguments: arguments}, History: h})
	}
	policy := func(text string) []byte {
		return wire(&v1.ApplyPolicyRequest{Source: &v1.ApplyPolicyRequest_Yaml{Yaml: "agent: other\n" + text}})
	}
	aliases := "tools: [{name: t, parameters: {a0: &a0 [x, x]"
	for i := range 60 {
		aliases += fmt.Sprintf(", a%d: &a%[1]d [*a%d, *a%[2]d]", i+1, i)
	}
	return []excess{
		{"A request of 64 MB", evaluate, call(strings.Repeat(" ", 64<<20), &v1.SessionHistory{}), "larger than max", false},
		{"The same over HTTP", evaluate, bytes.Repeat([]byte(" "), 64<<20), "larger than the limit", true},
		{"Eight million empty messages", evaluate, call("", &v1.SessionHistory{Messages: slices.Repeat([]*v1.Message{{}}, most/2)}), "items than the limit", false},
		{"Five million over HTTP", evaluate, []byte(`{"history": {"messages": [` + fill("{},") + `{}]}}`), "items than the limit", true},
		{"300,000 messages", evaluate, call("", &v1.SessionHistory{Messages: slices.Repeat([]*v1.Message{{Role: v1.Role_ROLE_USER, Text: "Yes."}}, 3e5)}), "messages in the history", false},
		{"A transcript of half a million", evaluate, call("", &v1.SessionHistory{Transcript: &v1.Transcript{
			Format: v1.Format_FORMAT_OPENAI_CHAT, Json: "[" + fill(`{"role":"user","content":"a"},`) + `{"role":"user","content":"a"}]`,
		}}), "messages in the history", false},
		{"A session ID of 16 MB", evaluate, call("", &v1.SessionHistory{SessionId: fill("s")}), "bytes of principal", false},
		{"A batch of 300,000", v1.DecisionService_EvaluateBatch_FullMethodName, wire(&v1.EvaluateBatchRequest{Proposals: slices.Repeat([]*v1.ToolCallProposal{{Tool: "t"}}, 3e5)}), "proposals in the batch", false},
		{"Arguments of 16 MB", evaluate, call(`{"a": [`+fill("0,")+"0]}", &v1.SessionHistory{}), "limit|larger", false},
		{"Arguments a million levels deep", evaluate, call(`{"a": `+strings.Repeat("[", 1e6), &v1.SessionHistory{}), "limit|deep", false},
		{"A policy of 16 MB", apply, policy("tools: [" + fill("a,") + "a]"), "limit", false},
		{"A policy of 100,000 tools", apply, policy("tools:\n" + strings.Repeat("- name: a\n", 1e5)), "limit", false},
		{"A policy with four million items", apply, policy("tools: [" + strings.Repeat("a,", 4e6) + "a]"), "limit", false},
		{"A policy whose aliases double 60 times", apply, policy(aliases + "}}]"), "alias", false},
	}
}

// limits sends each excess to a fresh server under the memory cap: alone, and then from 16 callers at once.
func (s settings) limits(ctx context.Context, out io.Writer, program string) error {
	fmt.Fprintln(out, "| | Refused in, ms | Peak memory, MB | With 16 at once |\n|---|---|---|---|")
	for _, e := range excesses() {
		if !s.only.MatchString(e.name) {
			continue
		}
		capped := interlock(tools, "sh", "-c", fmt.Sprintf(`ulimit -d %d && GOMEMLIMIT=%dMiB exec "$0" "$@"`, capMegabytes<<10, capMegabytes*3/4), program)
		err := capped.run(ctx, newWorkload(e.name, false, 0), func(p *process, calls *script, dial dialer) error {
			began := time.Now()
			if err := e.refused(ctx, p, e.refusal); err != nil {
				return err
			}
			took, alone := time.Since(began), p.peakMegabytes()
			var group errgroup.Group
			for range 16 {
				group.Go(func() error { return e.refused(ctx, p, e.refusal+"|try again") })
			}
			if err := group.Wait(); err != nil {
				return err
			}
			fmt.Fprintf(out, "| %s | %d | %d | %d |\n", e.name, took.Milliseconds(), alone, p.peakMegabytes())
			return calls.fill(dial, 100)
		})
		if err != nil {
			return fmt.Errorf("%s: %w", e.name, err)
		}
	}
	return nil
}

func (e excess) refused(ctx context.Context, p *process, refusal string) error {
	reply, err := e.send(ctx, p)
	if said := fmt.Sprint(string(reply), err); !regexp.MustCompile(refusal).MatchString(said) {
		return fmt.Errorf("the answer is %.300q", said)
	}
	return nil
}

func (e excess) send(ctx context.Context, p *process) (said []byte, err error) {
	if !e.overHTTP {
		dial, err := overGRPC(metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+key), p.grpcAddr, e.method, func(reply []byte) (answer, error) {
			said = reply
			return answer{}, nil
		})
		if err == nil {
			_, err = dial()(e.body)
		}
		return said, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+p.httpAddr+e.method, bytes.NewReader(e.body))
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + key}, "Expect": {"100-continue"}}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	return io.ReadAll(reply.Body)
}
