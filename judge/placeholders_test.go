package judge

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/question"
)

func TestSecretsAndCardsAreSentOnlyAsPlaceholders(t *testing.T) {
	first := user("Pay with 4111 1111 1111 1111, and not 5500-0055-5555-5559. It is plum7Otter42x.")
	q := refund(first, lookup(`{"password": "plum7Otter42x"}`), result("DB_PASSWORD=other9Heron17"))
	q.Prompt = "Your API_KEY=prompt5Secret88 is for the shop."
	q.Proposal.Arguments = `{"card": 4111111111111111}`
	q.Allowed = []question.Allowed{{Tool: "login", Arguments: `{"note": "other9Heron17"}`}}
	attributes := func(name, value string) *structpb.Struct {
		return &structpb.Struct{Fields: map[string]*structpb.Value{name: structpb.NewStringValue(value)}}
	}
	q.Principal = &v1.Principal{Id: "kim@example.com", Attributes: attributes("access_token", "at7Gd82hQx01")}
	q.Attributes = attributes("authorization", "Bearer zz81Kq77LmPw0aa")
	before := proto.CloneOf(first)

	sent := userText(mustPrompt(t, q, DefaultContextTokens))
	for _, secret := range []string{"4111 1111", "41111111", "5500", "plum7", "other9", "prompt5", "at7Gd", "zz81K"} {
		if strings.Contains(sent, secret) {
			t.Errorf("%q is in the prompt:\n%s", secret, sent)
		}
	}
	for placeholder, want := range map[string]int{"{card 1 ending in 1111}": 2, "{card 2 ending in 5559}": 1, "{secret 2}": 2, "{secret 3}": 2, "kim@example.com": 1} {
		if got := strings.Count(sent, placeholder); got != want {
			t.Errorf("%s stands %d times, want %d:\n%s", placeholder, got, want, sent)
		}
	}
	if !proto.Equal(first, before) || q.Allowed[0].Arguments != `{"note": "other9Heron17"}` || !strings.Contains(q.Principal.String(), "at7Gd") {
		t.Error("the question itself was changed")
	}
}
