package cli

import (
	"errors"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/types/known/structpb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// attributesFlag sets a session's attributes, each to a text.
type attributesFlag struct {
	who   *v1.SessionHistory
	given []string
}

func (f *attributesFlag) Set(text string) error {
	key, value, hasValue := strings.Cut(text, "=")
	if key == "" || !hasValue || !utf8.ValidString(text) {
		return errors.New("write KEY=VALUE, in UTF-8")
	}
	if f.who.Attributes == nil {
		f.who.Attributes = &structpb.Struct{Fields: map[string]*structpb.Value{}}
	}
	f.who.Attributes.Fields[key], f.given = structpb.NewStringValue(value), append(f.given, text)
	return nil
}

func (f *attributesFlag) String() string     { return strings.Join(f.given, " ") }
func (f *attributesFlag) Type() string       { return "key=value" }
func (f *attributesFlag) GetSlice() []string { return f.given }
