package server

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock-pdp/interlock/internal/refusal"
	"github.com/interlock-pdp/interlock/store"
)

const (
	defaultPageSize = 50
	maxPageSize     = 1000
)

type pagedRequest interface {
	proto.Message
	GetPageSize() int32
	GetPageToken() string
}

// A page token is a store's cursor, and a check that it goes with the request's other fields.
type pager struct {
	store.Page
	query []byte
}

func pagerOf(r pagedRequest) (pager, error) {
	query := proto.Clone(r).ProtoReflect()
	query.Clear(query.Descriptor().Fields().ByName("page_size"))
	query.Clear(query.Descriptor().Fields().ByName("page_token"))
	encoded, err := proto.MarshalOptions{Deterministic: true}.MarshalAppend([]byte(query.Descriptor().Name()), query.Interface())
	p := pager{Page: store.Page{Size: min(cmp.Or(int(r.GetPageSize()), defaultPageSize), maxPageSize)}, query: encoded}
	if p.Size < 0 {
		return p, refusal.Invalid("page_size cannot be negative")
	}
	if r.GetPageToken() == "" {
		return p, err
	}
	token, _ := base64.RawURLEncoding.DecodeString(r.GetPageToken())
	p.After = string(token[min(len(token), checkSize):])
	if p.After == "" || !bytes.HasPrefix(token, p.check(p.After)) {
		return p, refusal.Invalid("page_token is not from this list with these filters")
	}
	return p, err
}

const checkSize = 6

func (p pager) check(after string) []byte {
	sum := sha256.Sum256(slices.Concat(p.query, []byte(after)))
	return sum[:checkSize]
}

func (p pager) token(next string) string {
	if next == "" {
		return ""
	}
	return base64.RawURLEncoding.EncodeToString(append(p.check(next), next...))
}

// oneMore asks for an item past the page, by which cut tells that there is another.
func (p pager) oneMore() store.Page { return store.Page{Size: p.Size + 1, After: p.After} }

func cut[T any](p pager, items []T, cursor func(T) string) ([]T, string) {
	if len(items) <= p.Size {
		return items, ""
	}
	return items[:p.Size], p.token(cursor(items[p.Size-1]))
}

func checkPeriod(start, end *timestamppb.Timestamp) error {
	switch {
	case start != nil && !start.IsValid():
		return refusal.Invalid("start_time is not a valid time")
	case end != nil && !end.IsValid():
		return refusal.Invalid("end_time is not a valid time")
	case start != nil && end != nil && end.AsTime().Before(start.AsTime()):
		return refusal.Invalid("end_time is before start_time")
	}
	return nil
}
