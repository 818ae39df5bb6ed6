package main

import (
	"net/url"

	"github.com/spf13/cobra"

	"github.com/interlock-pdp/interlock/internal/cli"
	"github.com/interlock-pdp/interlock/internal/notify"
	"github.com/interlock-pdp/interlock/server"
)

// notifyOptions say where a server tells of approvals.
type notifyOptions struct {
	webhookURL, webhookSecret string
	slack                     notify.SlackConfig
}

func notifyFlags(cmd *cobra.Command) *notifyOptions {
	o, f := &notifyOptions{}, cmd.Flags()
	f.StringVar(&o.slack.Console, "console-url", "", "where people open the console, for links to approvals")
	f.StringVar(&o.webhookURL, "approval-webhook", "", "a URL to which each new approval is announced")
	f.StringVar(&o.webhookSecret, "approval-webhook-secret", "", "the base64 key that signs those announcements")
	f.StringVar(&o.slack.Token, "slack-token", "", "the bot token of a Slack app that posts approvals")
	f.StringVar(&o.slack.SigningSecret, "slack-signing-secret", "", "that app's signing secret")
	f.StringArrayVar(&o.slack.Channels, "slack-channel", nil, "GROUP=CHANNEL_ID: where a group's approvals go, with * for any others; repeat for more")
	f.StringVar(&o.slack.API, "slack-api", "", "the address of Slack's API, if it is not the usual one")
	cmd.MarkFlagsRequiredTogether("approval-webhook", "approval-webhook-secret")
	return o
}

func (o *notifyOptions) addTo(c *server.Config) (err error) {
	console := o.slack.Console
	if u, err := url.Parse(console); console != "" && (err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http") {
		return cli.Usagef("--console-url must be an http or https URL")
	}
	if o.webhookURL != "" {
		if c.Webhook, err = notify.NewWebhook(o.webhookURL, o.webhookSecret, console); err != nil {
			return cli.UsageError{Cause: err}
		}
	}
	if o.slack.Token != "" || o.slack.SigningSecret != "" || o.slack.Channels != nil {
		if c.Slack, err = notify.NewSlack(o.slack); err != nil {
			return cli.UsageError{Cause: err}
		}
	}
	return nil
}
