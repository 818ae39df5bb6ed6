package server

import (
	"context"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/encoding"
	protocodec "google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/health"
	healthv1 "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/reflection"
)

// A stream buffers no more than its window until its request is read. Fixed windows also spare the pings that size them.
const streamWindow, connectionWindow = 128 << 10, 16 << 20

func (s *Server) grpcServer(checks *health.Server) *grpc.Server {
	options := []grpc.ServerOption{
		grpc.MaxRecvMsgSize(s.config.Limits.RequestBytes), grpc.StreamInterceptor(s.stream), grpc.ForceServerCodecV2(codec{encoding.GetCodecV2(protocodec.Name)}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: 5 * time.Second, PermitWithoutStream: true}),
		grpc.StaticStreamWindowSize(streamWindow), grpc.StaticConnWindowSize(connectionWindow), grpc.NumStreamWorkers(128), grpc.WaitForHandlers(true),
	}
	if s.config.TLS != nil {
		options = append(options, grpc.Creds(credentials.NewTLS(s.config.TLS)))
	}
	rpc := grpc.NewServer(options...)
	for _, service := range s.services {
		rpc.RegisterService(s.guarded(*service.ServiceDesc), service.handler)
	}
	s.setHealth(checks, healthv1.HealthCheckResponse_SERVING)
	healthv1.RegisterHealthServer(rpc, checks)
	reflection.Register(rpc)
	return rpc
}

// guarded checks the key of a unary call before its request is read, which an interceptor cannot.
func (s *Server) guarded(service grpc.ServiceDesc) *grpc.ServiceDesc {
	service.Methods = slices.Clone(service.Methods)
	for i, m := range service.Methods {
		method := "/" + service.ServiceName + "/" + m.MethodName
		service.Methods[i].Handler = func(handler any, ctx context.Context, read func(any) error, _ grpc.UnaryServerInterceptor) (reply any, err error) {
			err = s.guard(ctx, method, metadataOf(ctx), func(ctx context.Context) (err error) {
				reply, err = s.call(ctx, handler, m, func(in *incoming) error { return read(in) })
				return err
			})
			return reply, err
		}
	}
	return &service
}

func metadataOf(ctx context.Context) func(string) []string {
	return func(name string) []string { return metadata.ValueFromIncomingContext(ctx, name) }
}

func (s *Server) stream(handler any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
	ctx := stream.Context()
	if strings.HasPrefix(info.FullMethod, "/grpc.") { // Health checks and reflection are public.
		ctx, cancel := s.untilDraining(ctx) // A health watch never ends by itself.
		defer cancel()
		return handle(handler, streamIn{stream, ctx, stream.RecvMsg})
	}
	return s.guard(ctx, info.FullMethod, metadataOf(ctx), func(ctx context.Context) error {
		return handle(handler, s.receiving(ctx, stream, func(in *incoming) error { return stream.RecvMsg(in) }))
	})
}

// A keyedStream sends nothing once its caller's key has been revoked.
type keyedStream struct {
	grpc.ServerStream
	stillValid func() error
}

func (s keyedStream) SendMsg(m any) error {
	if err := s.stillValid(); err != nil {
		return err
	}
	return s.ServerStream.SendMsg(m)
}

func (s *Server) receiving(ctx context.Context, stream grpc.ServerStream, read transport) streamIn {
	keyed := keyedStream{stream, func() error { return s.stillValid(ctx) }}
	return streamIn{keyed, ctx, func(into any) error {
		_, err := s.receive(ctx, read, into)
		return err
	}}
}

// A streamIn is a stream with another context and way to receive.
type streamIn struct {
	grpc.ServerStream
	ctx     context.Context
	receive func(any) error
}

func (s streamIn) Context() context.Context { return s.ctx }
func (s streamIn) RecvMsg(into any) error   { return s.receive(into) }

// codec leaves a fault in the request, since gRPC would answer one of its own with INTERNAL.
type codec struct{ encoding.CodecV2 }

func (c codec) Unmarshal(data mem.BufferSlice, into any) error {
	in, isOurs := into.(*incoming)
	if !isOurs {
		return c.CodecV2.Unmarshal(data, into)
	}
	in.accept(data.Len(), func() {
		whole := data.MaterializeToBuffer(mem.DefaultBufferPool())
		defer whole.Free()
		in.fromWire(whole.ReadOnlyData())
	})
	return nil
}
