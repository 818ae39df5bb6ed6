package server

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"google.golang.org/grpc"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/refusal"
	"github.com/interlock-pdp/interlock/internal/rules"
)

// dataChunk is the most that one reply of GetData holds.
const dataChunk = 1 << 20

func (c caller) isGranted(data string) bool {
	return len(c.Agents) == 0 && len(c.Data) == 0 || slices.Contains(c.Data, data)
}

// reachData checks that a request names data, and such as the key is granted.
func (c caller) reachData(name string) error {
	if name == "" {
		return refusal.Invalid("name is required")
	}
	if err := rules.CheckFactName(name); err != nil {
		return refusal.Invalid("%v", err)
	}
	if !c.isGranted(name) {
		return refusal.Forbidden("this key is not granted the data %q", name)
	}
	return nil
}

func (s adminService) PutData(ctx context.Context, r *v1.PutDataRequest) (*v1.PutDataResponse, error) {
	c := callerOf(ctx)
	if err := c.reachData(r.Name); err != nil {
		return nil, err
	}
	return s.catalog.PutData(ctx, r.Name, []byte(r.Json), c.Id)
}

func (s adminService) UploadData(stream grpc.ClientStreamingServer[v1.UploadDataRequest, v1.UploadDataResponse]) error {
	ctx := stream.Context()
	r, err := stream.Recv()
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	c, name := callerOf(ctx), r.GetName()
	if err := c.reachData(name); err != nil {
		return err
	}
	var json []byte
	for ; err == nil; r, err = stream.Recv() {
		if size, limit := len(json)+len(r.Json), s.config.Limits.DataBytes; size > limit {
			return refusal.OverLimit("bytes in all data together", size, limit)
		}
		json = append(json, r.Json...)
	}
	if !errors.Is(err, io.EOF) {
		return err
	}
	if err := s.stillValid(ctx); err != nil {
		return err
	}
	reply, err := s.catalog.PutData(ctx, name, json, c.Id)
	if err != nil {
		return err
	}
	return stream.SendAndClose(&v1.UploadDataResponse{Data: reply.Data, Changed: reply.Changed})
}

func (s adminService) GetData(r *v1.GetDataRequest, stream grpc.ServerStreamingServer[v1.GetDataResponse]) error {
	ctx := stream.Context()
	if err := callerOf(ctx).reachData(r.Name); err != nil {
		return err
	}
	current, err := s.catalog.Fresh(ctx)
	if err != nil {
		return err
	}
	json, err := s.store.DataText(ctx, r.Name, cmp.Or(r.Version, current.DataVersion(r.Name).GetVersion()))
	if err != nil && r.Version != 0 {
		return named(err, "the data %q has no version %d, or that has been pruned", r.Name, r.Version)
	} else if err != nil {
		return named(err, "there is no data %q", r.Name)
	}
	for chunk := range slices.Chunk(json, dataChunk) {
		if err := stream.Send(&v1.GetDataResponse{Json: chunk}); err != nil {
			return err
		}
	}
	return nil
}

func (s adminService) ListData(ctx context.Context, _ *v1.ListDataRequest) (*v1.ListDataResponse, error) {
	current, err := s.catalog.Fresh(ctx)
	if err != nil {
		return nil, err
	}
	isHidden := func(v *v1.DataVersion) bool { return !callerOf(ctx).isGranted(v.Name) }
	return &v1.ListDataResponse{Data: slices.DeleteFunc(current.DataInForce(), isHidden)}, nil
}

func (s adminService) DeleteData(ctx context.Context, r *v1.DeleteDataRequest) (*v1.DeleteDataResponse, error) {
	c := callerOf(ctx)
	if err := c.reachData(r.Name); err != nil {
		return nil, err
	}
	return &v1.DeleteDataResponse{}, s.catalog.DeleteData(ctx, r.Name, c.Id)
}
