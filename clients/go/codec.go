package interlock

import (
	"google.golang.org/grpc/encoding"
	grpcproto "google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/proto"
)

// exactCodec gives a request only the memory that it needs. gRPC's own takes 1 MiB for any above 32 KiB, as most histories are.
type exactCodec struct{ encoding.CodecV2 }

func newExactCodec() exactCodec { return exactCodec{encoding.GetCodecV2(grpcproto.Name)} }

func (c exactCodec) Marshal(v any) (mem.BufferSlice, error) {
	m, isMessage := v.(proto.Message)
	if !isMessage {
		return c.CodecV2.Marshal(v)
	}
	data, err := proto.Marshal(m)
	return mem.BufferSlice{mem.SliceBuffer(data)}, err
}
