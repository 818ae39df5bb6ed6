package e2e

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/interlock-pdp/interlock/internal/notify"
	"github.com/interlock-pdp/interlock/internal/testenv/oidctest"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
	"github.com/interlock-pdp/interlock/server"
)

const slackSecret = "the app's signing secret"

// A workspace answers as Slack's Web API does. A user's ID is their name, and a stranger's starts with x.
type workspace struct {
	t *testing.T
	*httptest.Server
	mu sync.Mutex
	// messages has the blocks of each by its channel and timestamp, and whispers those that one user alone was shown.
	messages map[string]string
	whispers []string
	// refusals is how many more posts are over the rate limit.
	refusals int
}

func newWorkspace(t *testing.T) *workspace {
	w := &workspace{t: t, messages: map[string]string{}}
	w.Server = httptest.NewServer(w)
	t.Cleanup(w.Close)
	return w
}

func (w *workspace) install(c *server.Config) {
	c.Slack = must(notify.NewSlack(notify.SlackConfig{
		Token: "xoxb-test", SigningSecret: slackSecret, Channels: []string{"finance=CFIN", "sales=CGONE", "*=CREST"}, Console: "https://interlock.example", API: w.URL,
	}))
}

func (w *workspace) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	w.mu.Lock()
	defer w.mu.Unlock()
	reply, channel, blocks := map[string]any{"ok": true}, r.FormValue("channel"), r.FormValue("blocks")
	if r.FormValue("token") != "xoxb-test" && r.Header.Get("Authorization") != "Bearer xoxb-test" || blocks != "" && r.FormValue("text") != "An approval in Interlock" {
		w.t.Errorf("got %s with %v", r.URL, r.Form)
	}
	switch user := r.FormValue("user"); r.URL.Path {
	case "/auth.test":
		reply["team_id"] = "TOWN"
	case "/users.info":
		name, isStranger := strings.CutPrefix(user, "x")
		reply["user"] = map[string]any{"id": user, "team_id": map[bool]string{false: "TOWN", true: "TOTHER"}[isStranger], "profile": map[string]any{"email": name + "@example.com"}}
	case "/chat.postEphemeral":
		w.whispers = append(w.whispers, user+blocks)
	case "/chat.postMessage":
		if w.refusals--; w.refusals >= 0 {
			out.Header().Set("Retry-After", "1")
			out.WriteHeader(http.StatusTooManyRequests)
			return
		}
		if channel == "CGONE" {
			reply = map[string]any{"ok": false, "error": "not_in_channel"}
			break
		}
		reply["channel"], reply["ts"] = channel, fmt.Sprint(len(w.messages), ".000100")
		w.messages[fmt.Sprint(channel, " ", reply["ts"])] = blocks
	case "/chat.update":
		if place := channel + " " + r.FormValue("ts"); w.messages[place] != "" {
			w.messages[place] = blocks
			break
		}
		fallthrough
	default:
		w.t.Errorf("got %s with %v", r.URL, r.Form)
	}
	out.Header().Set("Content-Type", "application/json")
	check(json.NewEncoder(out).Encode(reply))
}

// await returns an approval's one message in a channel, once that has some texts.
func (w *workspace) await(channel, id string, parts ...string) (found string) {
	w.t.Helper()
	eventually(w.t, fmt.Sprint(channel, " shows ", parts), func() bool {
		w.mu.Lock()
		defer w.mu.Unlock()
		found = ""
		for place, blocks := range w.messages {
			if strings.HasPrefix(place, channel) && strings.Contains(blocks, id) {
				if found != "" {
					w.t.Fatalf("%s was posted twice", id)
				}
				found = blocks
			}
		}
		return found != "" && !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(found, part) })
	})
	return found
}

func (w *workspace) awaitWhisper(user, part string) {
	w.t.Helper()
	eventually(w.t, user+" is told "+part, func() bool {
		w.mu.Lock()
		defer w.mu.Unlock()
		return slices.ContainsFunc(w.whispers, func(text string) bool { return strings.HasPrefix(text, user+"[") && strings.Contains(text, part) })
	})
}

// pressAt returns the HTTP status of a press that is signed with a secret at some time.
func (r *replica) pressAt(at time.Time, secret, user, action, id string) int {
	const payload = `{"type":"block_actions","user":{"id":%q},"team":{"id":"TOWN"},"channel":{"id":"CFIN"},"actions":[{"type":"button","block_id":"b","action_id":%q,"value":%q}]}`
	body, mac := "payload="+url.QueryEscape(fmt.Sprintf(payload, user, action, id)), hmac.New(sha256.New, []byte(secret))
	fmt.Fprintf(mac, "v0:%d:%s", at.Unix(), body)
	request := must(http.NewRequest(http.MethodPost, "http://"+r.httpAddr+"/slack/actions", strings.NewReader(body)))
	request.Header = http.Header{
		"Content-Type": {"application/x-www-form-urlencoded"}, "X-Slack-Request-Timestamp": {fmt.Sprint(at.Unix())}, "X-Slack-Signature": {fmt.Sprintf("v0=%x", mac.Sum(nil))},
	}
	reply := must(http.DefaultClient.Do(request))
	defer reply.Body.Close()
	return reply.StatusCode
}

func (r *replica) press(user, action, id string) {
	if got := r.pressAt(time.Now(), slackSecret, user, action, id); got != http.StatusOK {
		r.t.Errorf("a press got %d", got)
	}
}

func TestTwoPeopleApproveInSlackAndNobodyElseCan(t *testing.T) {
	t.Parallel()
	w, p, url := newWorkspace(t), oidctest.Start(t), pgtest.URL(t)
	w.refusals = 1
	a, b := start(t, url, w.install, p.Install("finance=approve")), start(t, url, w.install, p.Install("finance=approve"))
	apply(twoSigners, a, b)
	a.signIn(p, "ann")
	a.person("Bo@example.com", "finance")
	a.person("kim@example.com", "finance")
	payment := callBy("kim@example.com", "s", "pay", `{"to": "<!channel> <@U1> *now*", "amount": 50}`, user("Pay 50."))
	id := a.want(ask, payment).ApprovalId
	shown := w.await("CFIN", id, "shop asks to call pay", "*now*", "amount: from the user", "Awaits 2 of finance", `"approve"`, "https://interlock.example/#/approvals/"+id)
	if strings.Contains(shown, "mrkdwn") || strings.Contains(shown, `"broadcast"`) {
		t.Errorf("got %s", shown)
	}

	if a.pressAt(time.Now(), "another secret", "ann", "approve", id) != 401 || a.pressAt(time.Now().Add(-time.Hour), slackSecret, "ann", "approve", id) != 401 {
		t.Error("a forged or an old press was taken")
	}
	for user, cause := range map[string]string{"xann": "no member", "nobody": "no approver with your mail address", "kim": "your own"} {
		a.press(user, "approve", id)
		w.awaitWhisper(user, cause)
	}
	a.press("ann", "approve", id)
	w.await("CFIN", id, "Approved so far by ann@example.com", "1 more of finance")
	b.press("ann", "approve", id)
	w.awaitWhisper("ann", "already")
	a.want(ask, payment)
	b.press("bo", "approve", id)
	if shown := w.await("CFIN", id, "Approved by ann@example.com, Bo@example.com."); strings.Contains(shown, `"reject"`) {
		t.Errorf("got %s", shown)
	}
	a.want(allow, payment)
}

func TestACallThatSlackCannotShowWholeIsApprovedOnlyInTheConsole(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	r := start(t, pgtest.URL(t), w.install)
	apply(twoSigners, r)
	r.person("cy@example.com", "legal")
	for _, to := range []string{"lee@example.org", strings.Repeat("long ", 1000)} {
		id := r.want(ask, call("s", "pay", `{"amount": 5000, "to": "`+to+`"}`)).ApprovalId
		w.await("CFIN", id)
		if shown := w.await("CREST", id, "approve it in the console"); strings.Contains(shown, `"approve"`) || strings.Contains(shown, to) {
			t.Errorf("got %s", shown)
		}
		r.press("cy", "approve", id)
		w.awaitWhisper("cy", "only in the console")
		r.press("cy", "reject", id)
		w.await("CFIN", id, "Rejected by cy@example.com")
	}
	apply(twoSigners+"approval_expiry: 3s", r)
	w.await("CREST", r.want(ask, call("s", "look", "")).ApprovalId, "Expired.")
}

func TestABrokenChannelHoldsUpNoOtherAndAnErasureReachesSlack(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	r := start(t, pgtest.URL(t), w.install)
	apply(twoSigners+`  - {id: selling, tools: [look], require: "false", otherwise: ask, approvers: {groups: [sales]}}`, r)
	for i := range 60 {
		r.want(ask, call(fmt.Sprint(i), "look", ""))
	}
	id := r.want(ask, payBy("u-1", "s", 1)).ApprovalId
	w.await("CFIN", id, "for u-1")
	r.erase("u-1", true)
	if shown := w.await("CFIN", id, "Expired."); strings.Contains(shown, "u-1") {
		t.Errorf("got %s", shown)
	}
}
