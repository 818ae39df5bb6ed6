package notify

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/store"
)

const (
	webhookTimeout = 10 * time.Second
	// webhookLease keeps other replicas off an announcement that is being delivered.
	webhookLease      = 2 * webhookTimeout
	webhookDeliveries = 16
)

// A Webhook is where new approvals are announced, signed as Standard Webhooks are.
type Webhook struct {
	url, console string
	signer       *standardwebhooks.Webhook
	client       http.Client
	sending      chan struct{}
}

// NewWebhook checks the operator's settings. Its errors repeat neither, as a URL may hold a token. console may be empty.
func NewWebhook(address, secret, console string) (*Webhook, error) {
	if u, err := url.Parse(address); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("the webhook's address must be an http or https URL")
	}
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, "whsec_"))
	if err != nil || len(key) < 24 {
		return nil, errors.New("the webhook's secret must be at least 24 bytes in base64; `openssl rand -base64 32` makes one")
	}
	signer, err := standardwebhooks.NewWebhookRaw(key)
	if err != nil {
		return nil, err
	}
	return &Webhook{url: address, console: console, signer: signer, sending: make(chan struct{}, webhookDeliveries), client: http.Client{
		Timeout: webhookTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// Announce starts the deliveries that are due. The database says which, so none is lost in a restart.
func (w *Webhook) Announce(ctx context.Context, db *store.Store, desk Desk, log *slog.Logger, deliveries *sync.WaitGroup) {
	due, _ := db.Unannounced(ctx, time.Now(), webhookLease, cap(w.sending)-len(w.sending))
	for _, a := range due {
		w.sending <- struct{}{}
		deliveries.Go(func() {
			defer func() { <-w.sending }()
			ctx := context.WithoutCancel(ctx)
			err := w.deliver(ctx, desk, a)
			err = errors.Join(err, db.Announced(ctx, a.Approval.Id, webhookLease, err == nil))
			if err != nil {
				log.Warn("an approval will be announced again", "approval_id", a.Approval.Id, "error", err)
			}
		})
	}
}

// deliver sends no arguments and no conversation: those are for an approver's key.
func (w *Webhook) deliver(ctx context.Context, desk Desk, a *storagev1.Approval) error {
	held, err := desk.Describe(ctx, a, false)
	if err != nil {
		return err
	}
	d := held.Decision
	var constraints []string
	for _, f := range d.Response.Findings {
		if !f.Test {
			constraints = append(constraints, f.ConstraintId)
		}
	}
	body, err := json.Marshal(map[string]any{"type": "approval.opened", "timestamp": a.Approval.CreateTime.AsTime(), "data": map[string]any{
		"approval_id": a.Approval.Id, "audit_id": a.AuditId, "agent": a.Agent, "session_id": a.SessionId,
		"tool": d.Tool, "constraint_ids": constraints, "expire_time": a.Approval.ExpireTime.AsTime(),
		"reason": d.Response.Reason, "groups": session.GroupsOf(a.Approval), "link": linkTo(w.console, a.Approval.Id),
	}})
	if err != nil {
		return err
	}
	return w.post(ctx, a.Approval.Id, body)
}

func (w *Webhook) post(ctx context.Context, id string, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	sent := time.Now()
	signature, err := w.signer.Sign(id, sent, body)
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set(standardwebhooks.HeaderWebhookID, id)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(sent.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	reply, err := w.client.Do(request)
	if err != nil {
		return errors.Unwrap(err) // The wrapper repeats the URL.
	}
	defer reply.Body.Close()
	if reply.StatusCode/100 != 2 {
		return fmt.Errorf("the webhook answered with status %d", reply.StatusCode)
	}
	return nil
}
