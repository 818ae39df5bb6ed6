package main

import (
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
)

const key = "a-key-for-one-benchmark"

// interlock runs with no setting but its addresses, on its embedded Postgres, which flushes each commit.
func interlock(tools int, command ...string) contender {
	return contender{name: "Interlock", logs: true, encode: asEvaluate, start: func(ctx context.Context, dir string) (*process, dialer, error) {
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

// echo reads the same requests over the same transport, and does nothing with them.
func echo() contender {
	return contender{name: "gRPC echo", echoes: true, encode: asEvaluate, start: func(ctx context.Context, dir string) (*process, dialer, error) {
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
	dial, err := overGRPC(metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+key), address, v1.DecisionService_Evaluate_FullMethodName, func(reply []byte) (bool, error) {
		verdict, _ := protowire.ConsumeVarint(field(reply, 1))
		if len(field(reply, 3)) == 0 {
			return false, errors.New("the reply has no audit ID")
		}
		return verdict == uint64(v1.Verdict_VERDICT_ALLOW), nil
	})
	return p, dial, err
}

func asEvaluate(r request) []byte {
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
