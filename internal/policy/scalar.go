package policy

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock-pdp/interlock/internal/phrase"
)

// scalar reads a value that is not a message. After a problem the result is not valid.
func (r *reader) scalar(n *node, field protoreflect.FieldDescriptor) protoreflect.Value {
	switch field.Kind() {
	case protoreflect.StringKind:
		return r.text(n, field)
	case protoreflect.EnumKind:
		return r.enum(n, field.Enum())
	case protoreflect.BoolKind:
		if n.kind == kindBool {
			return protoreflect.ValueOfBool(strings.EqualFold(n.text, "true"))
		}
		r.mismatch(n, "true or false")
	case protoreflect.Int32Kind:
		return protoreflect.ValueOfInt32(int32(r.integer(n, 32))) //nolint:gosec // integer checks the range.
	case protoreflect.Int64Kind:
		return protoreflect.ValueOfInt64(r.integer(n, 64))
	default:
		r.errorf(n, "%s cannot be set in a document", r.subject())
	}
	return protoreflect.Value{}
}

func (r *reader) text(n *node, field protoreflect.FieldDescriptor) protoreflect.Value {
	switch {
	case jsonFields[field.FullName()] && n.kind != kindString:
		return protoreflect.ValueOfString(string(r.appendJSON(nil, n)))
	case n.isText():
		if field.Name() == "judge" && n.cutByHash() {
			r.warnf(n, "YAML ends this text at the #; put the text in quotes, or a space after a # that starts a comment")
		}
		return protoreflect.ValueOfString(n.text)
	case n.kind == kindList || n.kind == kindMapping:
		r.errorf(n, `%s must be text; put it in quotes if it starts with [ or { or contains ": "`, r.subject())
	default:
		r.mismatch(n, "text")
	}
	return protoreflect.Value{}
}

// cutByHash reports whether n is followed by what looks less like a comment than like more of
// its text, as in "Post only in #general".
func (n *node) cutByHash() bool {
	after, cut := strings.CutPrefix(n.at.rest, n.text+" #")
	return cut && after != "" && !strings.ContainsAny(after[:1], blanks+"#")
}

func (r *reader) enum(n *node, enum protoreflect.EnumDescriptor) protoreflect.Value {
	var words []string
	for i := 1; i < enum.Values().Len(); i++ {
		value := enum.Values().Get(i)
		word := phrase.WordOf(enum, value.Number())
		if n.isText() && n.text == word {
			return protoreflect.ValueOfEnum(value.Number())
		}
		words = append(words, word)
	}
	r.mismatch(n, "one of "+strings.Join(words, ", "))
	return protoreflect.Value{}
}

func (r *reader) integer(n *node, bits int) int64 {
	if n.kind == kindNumber {
		digits, _ := jsonNumber(n.text) // On an error it is empty, and refused below.
		if whole, err := strconv.ParseInt(digits, 10, bits); err == nil {
			return whole
		}
	}
	r.mismatch(n, fmt.Sprintf("a whole number in plain digits, at most %d", uint64(1)<<(bits-1)-1))
	return 0
}

// wellKnown reads a Duration, a Timestamp or a Struct.
func (r *reader) wellKnown(n *node, into proto.Message) {
	switch into.(type) {
	case *durationpb.Duration:
		if d, ok := ParseDuration(n.text); ok {
			proto.Merge(into, durationpb.New(d))
		} else {
			r.mismatch(n, "a duration such as 30s, 10m, 24h, 7d or forever")
		}
	case *timestamppb.Timestamp:
		if protojson.Unmarshal(appendString(nil, strings.Replace(n.text, " ", "T", 1)), into) != nil {
			r.mismatch(n, "a time with an offset, such as 2030-01-31T09:00:00Z")
		}
	default:
		if r.expect(n, kindMapping) && protojson.Unmarshal(r.appendJSON(nil, n), into) != nil {
			r.errorf(n, "%s holds a number that is too large for a 64-bit float", r.subject())
		}
	}
}

const day = 24 * time.Hour

var wholeDays = regexp.MustCompile(`^([0-9]{1,5})d([0-9].*)?$`)

// Forever is the duration that a document calls `forever`.
const Forever = 36500 * day

// ParseDuration reads Go's durations, with whole days allowed in front: 7d, 1d12h. It also reads `forever`.
func ParseDuration(text string) (time.Duration, bool) {
	if text == "forever" {
		return Forever, true
	}
	if m := wholeDays.FindStringSubmatch(text); m != nil {
		days, _ := strconv.Atoi(m[1]) // The pattern allows five digits only.
		text = strconv.Itoa(days*24) + "h" + m[2]
	}
	d, err := time.ParseDuration(text)
	return d, err == nil
}

// formatDuration leaves out the units that are zero: 10m, not 10m0s.
func formatDuration(d time.Duration) string {
	if d == Forever {
		return "forever"
	}
	if d > day && d%day == 0 && d/day < 100_000 {
		return fmt.Sprintf("%dd", int64(d/day))
	}
	text := d.String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}
