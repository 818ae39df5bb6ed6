package notify

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/store"
)

const (
	slackTimeout = 10 * time.Second
	// Postings are taken one at a time, for slackLease. One that fails is tried again after slackRest, or longer as it ages.
	slackLease, slackRest = 2 * time.Minute, 5 * time.Second
	// anyGroup has the channel for an approval whose groups have none.
	anyGroup = "*"
)

// SlackConfig has the operator's settings.
type SlackConfig struct {
	Token, SigningSecret string
	// Channels are each GROUP=CHANNEL_ID.
	Channels []string
	// Console is where people open it. API is empty for Slack's own.
	Console, API string
}

// Slack posts approvals to channels, keeps those messages up to date, and takes the presses of their buttons.
type Slack struct {
	SlackConfig
	api      *slack.Client
	channels map[string][]string
}

// NewSlack repeats no secret in an error.
func NewSlack(c SlackConfig) (*Slack, error) {
	options := []slack.Option{slack.OptionHTTPClient(&http.Client{Timeout: slackTimeout})}
	if c.API != "" {
		options = append(options, slack.OptionAPIURL(strings.TrimSuffix(c.API, "/")+"/"))
	}
	s := &Slack{SlackConfig: c, api: slack.New(c.Token, options...), channels: map[string][]string{}}
	for _, text := range c.Channels {
		at := strings.LastIndexByte(text, '=')
		if at < 1 || at == len(text)-1 || text[at+1:] != strings.ToUpper(text[at+1:]) {
			return nil, fmt.Errorf("%q is not GROUP=CHANNEL, with a channel's ID such as C0123456789", text)
		}
		s.channels[text[:at]] = append(s.channels[text[:at]], text[at+1:])
	}
	if c.Token == "" || c.SigningSecret == "" || c.Console == "" || len(s.channels) == 0 {
		return nil, errors.New("--slack-token, --slack-signing-secret, --slack-channel and --console-url go together")
	}
	return s, nil
}

func (s *Slack) channelsOf(p *store.Posting) (channels []string) {
	for _, group := range session.GroupsOf(p.Approval.Approval) {
		if own := s.channels[group]; own != nil {
			channels = append(channels, own...)
		} else {
			channels = append(channels, s.channels[anyGroup]...)
		}
	}
	if p.Approval.Approval.Quorums == nil {
		channels = slices.Clone(s.channels[anyGroup])
	}
	channels = slices.AppendSeq(channels, maps.Keys(p.Posted)) // An erased approval no longer names its groups.
	slices.Sort(channels)
	return slices.Compact(channels)
}

// Post brings the messages that are due up to date. The database says which, so none is lost in a restart.
func (s *Slack) Post(ctx context.Context, db *store.Store, desk Desk, log *slog.Logger) {
	for ctx.Err() == nil {
		due, _ := db.DuePostings(ctx, time.Now(), slackLease, 1)
		if len(due) == 0 {
			return
		}
		p, ctx, retry := due[0], context.WithoutCancel(ctx), time.Now()
		err := s.post(ctx, desk, p)
		limited, isLimited := errors.AsType[*slack.RateLimitedError](err)
		if isLimited {
			retry = time.Now().Add(limited.RetryAfter)
		} else if err != nil {
			retry = time.Now().Add(min(slackRest+time.Since(p.Approval.Approval.CreateTime.AsTime())/4, slackLease))
		}
		// A message that was deleted, or whose channel is gone, would be tried for ever.
		isHopeless := time.Since(p.Approval.Approval.ExpireTime.AsTime()) > time.Hour
		if err = errors.Join(err, db.Posted(ctx, p, err == nil || isHopeless, retry)); err != nil {
			log.Warn("an approval will be sent to Slack again", "approval_id", p.Approval.Approval.Id, "error", err)
		}
		if isLimited {
			return
		}
	}
}

func (s *Slack) post(ctx context.Context, desk Desk, p *store.Posting) (failures error) {
	channels := s.channelsOf(p)
	if channels == nil {
		return nil
	}
	held, err := desk.Describe(ctx, p.Approval, true)
	if err != nil {
		return err
	}
	message := messageOf(p.Approval.Approval, held, linkTo(s.Console, p.Approval.Approval.Id))
	for _, channel := range channels {
		if timestamp := p.Posted[channel]; timestamp != "" {
			_, _, _, err = s.api.UpdateMessageContext(ctx, channel, timestamp, message...)
		} else if p.Approval.Approval.Status == session.Pending {
			_, p.Posted[channel], err = s.api.PostMessageContext(ctx, channel, message...)
		}
		failures = errors.Join(failures, err)
	}
	return failures
}

// Handler takes Slack's requests for interactivity.
func (s *Slack) Handler(desk Desk, log *slog.Logger) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		press, err := s.readPress(w, r)
		if err != nil {
			http.Error(w, "This is no signed, recent request from Slack.", http.StatusUnauthorized)
			return
		}
		// Slack waits only three seconds.
		w.Header().Set("Content-Length", "0")
		_ = http.NewResponseController(w).Flush()
		ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), 3*slackTimeout)
		defer cancel()
		for _, action := range press.ActionCallback.BlockActions {
			if action.ActionID != approveAction && action.ActionID != rejectAction {
				continue
			}
			if refused := s.answer(ctx, desk, press, action); refused != nil {
				_, err := s.api.PostEphemeralContext(ctx, press.Channel.ID, press.User.ID, asPlainText("Your answer was not recorded: "+refused.Error()+".")...)
				log.Info("an answer from Slack was refused", "approval_id", action.Value, "cause", errors.Join(refused, err))
			}
		}
	}
}

func (s *Slack) readPress(w http.ResponseWriter, r *http.Request) (press slack.InteractionCallback, _ error) {
	verifier, err := slack.NewSecretsVerifier(r.Header, s.SigningSecret)
	if err != nil {
		return press, err
	}
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(slackTimeout))
	body, err := io.ReadAll(io.TeeReader(http.MaxBytesReader(w, r.Body, 1<<20), &verifier))
	if err := errors.Join(err, verifier.Ensure()); err != nil {
		return press, err
	}
	form, _ := url.ParseQuery(string(body)) // What it cannot read is missing.
	return press, json.Unmarshal([]byte(form.Get("payload")), &press)
}

// answer knows a person by the address that the bot's own workspace has for them. Another's admin could give any.
func (s *Slack) answer(ctx context.Context, desk Desk, press slack.InteractionCallback, action *slack.BlockAction) error {
	user, err := s.api.GetUserInfoContext(ctx, press.User.ID)
	if err != nil {
		return errors.New("who you are could not be learnt from Slack; try again")
	}
	own, err := s.api.AuthTestContext(ctx)
	if err != nil {
		return errors.New("who you are could not be learnt from Slack; try again")
	}
	isMember := user.TeamID == own.TeamID || own.EnterpriseID != "" && user.Enterprise.EnterpriseID == own.EnterpriseID
	if !isMember || user.Deleted || user.IsBot || user.IsStranger || user.Profile.Email == "" {
		return errors.New("you are no member of this workspace with a mail address")
	}
	return desk.Answer(ctx, user.Profile.Email, action.Value, action.ActionID == approveAction)
}
