package main

import (
	"cmp"
	"context"
	"errors"
	"net"
	"os"
	"slices"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/continuation"
)

const key = "a-key-for-one-benchmark"

// The contenders that the ratios are of.
const (
	current   = "Interlock"
	resending = "Interlock, all resent"
	released  = "Interlock 0.1"
)

// interlock runs with no setting but its addresses, on its embedded Postgres, which flushes each commit.
func interlock(tools int, command ...string) contender {
	return contender{name: current, logs: true, encode: asClientsSend, start: func(ctx context.Context, dir string) (*process, dialer, error) {
		web, err := freeAddress()
		if err := errors.Join(err, writeFiles(dir, map[string]string{"policy.yaml": interlockPolicy(tools)})); err != nil {
			return nil, nil, err
		}
		p, dial, err := servingEvaluate(ctx, dir, slices.Concat(command, []string{"serve", "--policy", "policy.yaml", "--data-dir", dir + "/data", "--http-addr", web, "--grpc-addr"})...)
		if err == nil {
			p.httpAddr = web
		}
		return p, dial, err
	}}
}

// interlockResending has a caller that sends the whole history each time, as the peers' callers must.
func interlockResending(program string) contender {
	c := interlock(tools, program)
	c.name, c.encode, c.only = resending, eachAlone(asEvaluate), "history"
	return c
}

// release cannot continue a history.
func release(program string) contender {
	c := interlock(tools, program)
	c.name, c.encode = released, eachAlone(asEvaluate)
	return c
}

// echo reads the same requests over the same transport, and does nothing with them.
func echo() contender {
	return contender{name: "gRPC echo", echoes: true, encode: eachAlone(asEvaluate), start: func(ctx context.Context, dir string) (*process, dialer, error) {
		self, err := os.Executable()
		if err != nil {
			return nil, nil, err
		}
		return servingEvaluate(ctx, dir, self, "echo")
	}}
}

// servingEvaluate adds an address to the command.
func servingEvaluate(ctx context.Context, dir string, command ...string) (*process, dialer, error) {
	address, err := freeAddress()
	if err != nil {
		return nil, nil, err
	}
	p, err := launch(ctx, dir, []string{"INTERLOCK_ADMIN_KEY=" + key}, command[0], append(command[1:], address)...)
	if err != nil {
		return nil, nil, err
	}
	p.grpcAddr = address
	dial, err := overGRPC(metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+key), address, v1.DecisionService_Evaluate_FullMethodName, func(reply []byte) (answer, error) {
		const verdictField, auditIDField, historyIDField = 1, 3, 12
		verdict, _ := protowire.ConsumeVarint(field(reply, verdictField))
		if len(field(reply, auditIDField)) == 0 {
			return answer{}, errors.New("the reply has no audit ID")
		}
		return answer{verdict == uint64(v1.Verdict_VERDICT_ALLOW), field(reply, historyIDField)}, nil
	})
	return p, dial, err
}

// historyMark stands for the ID of the history before in an encoded request, and has its length.
const historyMark = "######################"

// asClientsSend leaves out what the server has, by the Go client's own code.
func asClientsSend(session []request) (calls [][]byte) {
	var sent *continuation.Sent
	for _, r := range session {
		plan := continuation.NewPlan(historyOf(r), sent)
		calls = append(calls, evaluateWith(r, cmp.Or(plan.Short, plan.Whole())))
		if sent = plan.Next; sent != nil {
			sent.ID = historyMark
		}
	}
	return calls
}

func asEvaluate(r request) []byte { return evaluateWith(r, historyOf(r)) }

func historyOf(r request) *v1.SessionHistory {
	history := &v1.SessionHistory{Agent: "bench", SessionId: r.Session, Principal: &v1.Principal{Id: r.Principal.ID, Roles: r.Principal.Roles}}
	if r.Session != "" {
		history.Route = "chat"
	}
	for _, m := range r.Messages {
		converted := &v1.Message{Role: v1.Role(v1.Role_value["ROLE_"+strings.ToUpper(m.Role)]), Text: m.Text, CallId: m.CallID}
		if m.Tool != "" {
			converted.CallId, converted.ToolCalls = "", []*v1.ToolCallProposal{{Tool: m.Tool, Arguments: m.Arguments, CallId: m.CallID}}
		}
		history.Messages = append(history.Messages, converted)
	}
	return history
}

func evaluateWith(r request, history *v1.SessionHistory) []byte {
	encoded, _ := proto.Marshal(&v1.EvaluateRequest{Proposal: &v1.ToolCallProposal{Tool: r.Tool, Arguments: asJSON(r.Args)}, History: history}) // The text is ASCII.
	return encoded
}

type echoService struct {
	v1.UnimplementedDecisionServiceServer
}

func (echoService) Evaluate(context.Context, *v1.EvaluateRequest) (*v1.EvaluateResponse, error) {
	return &v1.EvaluateResponse{AuditId: "none"}, nil
}

func serveEcho(address string) error {
	l, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	s := grpc.NewServer(grpc.NumStreamWorkers(128), grpc.StaticStreamWindowSize(1<<20), grpc.StaticConnWindowSize(16<<20))
	v1.RegisterDecisionServiceServer(s, echoService{})
	return s.Serve(l)
}
