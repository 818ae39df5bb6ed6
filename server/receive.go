package server

import (
	"bytes"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/admission"
	"github.com/interlock-pdp/interlock/internal/refusal"
	"github.com/interlock-pdp/interlock/internal/text"
)

const (
	// A request's size is not known until it has been read, so a key reads only so many at once.
	// One that stalls gives up its turn after readLease.
	readsPerKey = 32
	readLease   = time.Second
	// Requests above largeRequest are decoded a few at a time, since they are admitted only afterwards.
	largeRequest, largeDecodes = 256 << 10, 2
	// valueBytes is about what a decoded value takes, however short it was on the wire.
	valueBytes = 128
	// A request up to tinyRequest takes one place whatever it holds, so its values are not counted.
	tinyRequest = 1000
)

// values is the most messages and items of lists in one request.
func (l Limits) values() int { return l.RequestBytes/64 + 4*l.Messages }

// An incoming request is measured before it is decoded.
type incoming struct {
	proto.Message
	ctx    context.Context
	server *Server
	// memory is an estimate for the decoded request.
	memory int
	err    error
}

// A transport reads one request, and accepts it with fromWire or fromJSON.
type transport func(*incoming) error

func (s *Server) receive(ctx context.Context, read transport, into any) (memory int, err error) {
	id := callerOf(ctx).Id
	found, known := s.reads.Load(id)
	if !known {
		found, _ = s.reads.LoadOrStore(id, make(admission.Gate, readsPerKey))
	}
	reads := found.(admission.Gate)
	if err := reads.Enter(ctx, "requests with this key come faster than they can be read"); err != nil {
		return 0, err
	}
	leave := sync.OnceFunc(reads.Leave)
	defer leave()
	defer time.AfterFunc(readLease, leave).Stop()
	in := &incoming{Message: into.(proto.Message), ctx: ctx, server: s}
	if err := read(in); err != nil {
		return 0, err
	}
	return in.memory, in.err
}

// call receives and answers a unary request, within its agent's share.
func (s *Server) call(ctx context.Context, handler any, m grpc.MethodDesc, read transport) (any, error) {
	return m.Handler(handler, ctx, func(into any) error {
		memory, err := s.receive(ctx, read, into)
		agent, isDecision := agentOf(into)
		if err != nil || !isDecision {
			return err
		}
		if r, hasHistory := into.(interface{ GetHistory() *v1.SessionHistory }); hasHistory {
			if err := s.verifyPrincipal(ctx, r.GetHistory()); err != nil {
				return err
			}
		}
		c := callerOf(ctx)
		return c.ticket.Admit(s.shareOf(c, agent), memory)
	}, nil)
}

// shareOf gives one share to all the names that have no policy or that the key does not cover, so
// a caller gains nothing by making names up.
func (s *Server) shareOf(c caller, agent string) *admission.Share {
	if !c.snapshot.Has(agent) || c.reach("", agent) != nil {
		agent = ""
	}
	return s.shares.Of(agent)
}

// agentOf returns the agent of a request to the DecisionService.
func agentOf(request any) (agent string, isDecision bool) {
	switch r := request.(type) {
	case *v1.EvaluateRequest, *v1.EvaluateBatchRequest, *v1.CheckOutputRequest, *v1.ResolveToolsRequest:
		return r.(interface{ GetHistory() *v1.SessionHistory }).GetHistory().GetAgent(), true
	case *v1.ReportRequest:
		return r.Agent, true
	case *v1.FindRepliesRequest:
		return r.Agent, true
	}
	return "", false
}

func (in *incoming) maxValues() int { return in.server.config.Limits.values() }

// accept calls decode when it is the turn of a request of this size.
func (in *incoming) accept(size int, decode func()) {
	if size > largeRequest {
		in.err = in.server.largeRequests.Enter(in.ctx, "large requests come faster than they can be decoded")
		if in.err != nil {
			return
		}
		defer in.server.largeRequests.Leave()
	}
	decode()
}

func (in *incoming) fromWire(data []byte) {
	values := len(data) / 2 // Each takes a tag and a length.
	if len(data) > tinyRequest || values > in.maxValues() {
		values = wireValues(data, in.ProtoReflect().Descriptor(), in.maxValues(), protowire.DefaultRecursionLimit)
	}
	in.decode(data, values, proto.Unmarshal, "the request is not a valid %s: %.500v")
}

func (in *incoming) fromJSON(data []byte) {
	data = text.TrimBOM(data)
	if len(bytes.TrimSpace(data)) > 0 {
		in.decode(data, jsonValues(data, in.maxValues()), protojson.Unmarshal, "the body is not a valid %s in UTF-8 JSON: %.500v")
	}
}

func (in *incoming) decode(data []byte, values int, unmarshal func([]byte, proto.Message) error, fault string) {
	in.memory = len(data) + values*valueBytes
	if values > in.maxValues() {
		in.err = refusal.New(codes.InvalidArgument, "OVER_LIMIT", fmt.Sprintf("the request has more messages, calls and other items than the limit of %d", in.maxValues()))
	} else if err := unmarshal(data, in.Message); err != nil {
		in.err = refusal.Invalid(fault, in.ProtoReflect().Descriptor().Name(), err)
	}
}

// wireValues counts nested messages and items of lists, and stops once they pass limit. It leaves faults to the decoder.
func wireValues(data []byte, d protoreflect.MessageDescriptor, limit, depth int) (n int) {
	for fields := d.Fields(); len(data) > 0 && n <= limit && depth > 0; {
		number, kind, tag := protowire.ConsumeTag(data)
		size := protowire.ConsumeFieldValue(number, kind, data[max(tag, 0):])
		if tag < 0 || size < 0 {
			break
		}
		switch field := fields.ByNumber(number); {
		case field == nil || kind != protowire.BytesType:
		case field.Message() != nil:
			nested, _ := protowire.ConsumeBytes(data[tag:])
			n += 1 + wireValues(nested, field.Message(), limit-n-1, depth-1)
		case field.IsList():
			n++
		}
		data = data[tag+size:]
	}
	return n
}

// jsonValues is wireValues for JSON. It takes four tokens for a value, as a message with one field has.
func jsonValues(data []byte, limit int) int {
	tokens := 0
	for d := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true)); tokens <= 4*limit+4; tokens++ {
		if _, err := d.ReadToken(); err != nil {
			break
		}
	}
	return tokens / 4
}
