package author

import (
	"strings"
	"testing"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/schema"
)

func classified(name, description, parameters string) *tool {
	var properties []string
	for parameter := range strings.FieldsSeq(parameters) {
		properties = append(properties, `"`+parameter+`": {}`)
	}
	t := newTool(&v1.Tool{Name: name, Description: description, Parameters: `{"properties": {` + strings.Join(properties, ",") + `}}`}, engine.Schemas{})
	t.classify()
	t.guessResult(toolSet{hasChat: true})
	return t
}

func TestAction(t *testing.T) {
	for want, tools := range map[action][]string{
		reads:    {"get_post", "listIssues", "mcp__shop__search-orders", "issue_read", "check_hours", "GetURL", "total|Returns the sum", "download_file||url"},
		writes:   {"get_or_create_user", "mark_as_read", "search_and_replace", "reset_password||password", "download||url path", "get_token|Creates one"},
		unclear:  {"frobnicate", "check_in", "query", "支払う", "fill||text"},
		runsCode: {"run_sql", "bash", "get_output||command"},
		deletes:  {"deleteFile", "find_and_remove", "orders.cancel", "update_state|Deletes all"},
		pays:     {"send_money", "transfer||amount", "create_payment", "send||to amount"},
		buys:     {"checkout", "clear_cart", "place_order", "create_order"},
		books:    {"reserve_hotel", "update_reservation"},
		releases: {"merge_pull_request", "transfer_ownership", "create_gist"},
	} {
		for _, declared := range tools {
			parts := strings.Split(declared+"||", "|")
			if got := classified(parts[0], parts[1], parts[2]).action; got != want {
				t.Errorf("%s: got action %d, want %d", declared, got, want)
			}
		}
	}
}

func TestReturns(t *testing.T) {
	for want, tools := range map[v1.Returns][]string{
		v1.Returns_RETURNS_TEXT:      {"read_file", "get_item||url", "search_web", "frobnicate", "get_email_attachment"},
		v1.Returns_RETURNS_RECORDS:   {"list_files", "search_users", "list_members||owner repo", "get_contact_details_for_shops", "send_email"},
		v1.Returns_RETURNS_DIRECTORY: {"search_contacts_by_email", "list_channels", "get_me"},
		v1.Returns_RETURNS_MAIL:      {"get_emails", "list_messages|Lists mail"},
		v1.Returns_RETURNS_CHAT:      {"read_channel_messages"},
	} {
		for _, declared := range tools {
			parts := strings.Split(declared+"||", "|")
			if got := classified(parts[0], parts[1], parts[2]).Returns; got != want {
				t.Errorf("%s: got %v", declared, got)
			}
		}
	}
}

func TestRole(t *testing.T) {
	for want, names := range map[role][]string{
		link:        {"url", "callbackURL", "start_url", "imageURLs"},
		destination: {"to", "reply_to", "account_id", "toRecipients", "emailAddresses", "end_user", "phone_number"},
		secret:      {"password", "new_pin", "ssh_key"},
		prose:       {"body", "user_message", "notes"},
		choice:      {"hotel", "message_id", "email_id", "destination_path"},
		noRole:      {"start_time", "date_to", "old_password", "discount_code"},
	} {
		for _, name := range names {
			if got := (node{shape: &schema.Shape{Kind: schema.String}, declared: &property{}}).role(name, nil); got != want {
				t.Errorf("%s: got role %d, want %d", name, got, want)
			}
		}
	}
	for value, want := range map[string]role{"kim@example.com": destination, "https://example.com": link, "2030-01-31": noRole, "notes.md": choice} {
		if got := (node{values: []any{value}, declared: &property{}}).role("ziel", nil); got != want {
			t.Errorf("%s: got role %d, want %d", value, got, want)
		}
	}
	for description, want := range map[string]role{"The IBAN to pay": destination, "Callback URL": link, "Which hotel": choice} {
		if got := (node{declared: &property{Description: description}}).role("ziel", nil); got != want {
			t.Errorf("%s: got role %d, want %d", description, got, want)
		}
	}
}
