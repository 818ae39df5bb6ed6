package author

import (
	"testing"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/schema"
)

func TestGuessEffect(t *testing.T) {
	for want, names := range map[v1.Effect][]string{
		v1.Effect_EFFECT_READ:        {"get_post", "listIssues", "mcp__shop__search-orders", "issue_read", "check_hours", "GetURL"},
		v1.Effect_EFFECT_WRITE:       {"frobnicate", "get_or_create_user", "mark_as_read", "check_in", "search_and_replace", "query", "支払う"},
		v1.Effect_EFFECT_DESTRUCTIVE: {"deleteFile", "find_and_remove", "orders.cancel"},
	} {
		for _, name := range names {
			if got, _ := guessEffect(name); got != want {
				t.Errorf("%s: got %v", name, got)
			}
		}
	}
}

func TestRole(t *testing.T) {
	for want, names := range map[role][]string{
		link:        {"url", "callbackURL", "start_url", "imageURLs"},
		destination: {"to", "reply_to", "account_id", "toRecipients", "emailAddresses", "end_user", "phone_number"},
		prose:       {"body", "user_message", "notes"},
		choice:      {"hotel", "message_id", "password"},
		noRole:      {"start_time", "date_to"},
	} {
		for _, name := range names {
			if got := (node{shape: &schema.Shape{Kind: schema.String}}).role(name); got != want {
				t.Errorf("%s: got role %d, want %d", name, got, want)
			}
		}
	}
	for value, want := range map[string]role{"kim@example.com": destination, "https://example.com": link, "2030-01-31": noRole, "notes.md": choice} {
		if got := (node{values: []any{value}}).role("ziel"); got != want {
			t.Errorf("%s: got role %d, want %d", value, got, want)
		}
	}
}
