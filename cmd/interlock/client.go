package main

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	pdp "github.com/interlock-pdp/interlock/clients/go"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/cli"
)

// A client is what a command that talks to a server is given.
type client struct {
	*output
	v1.DecisionServiceClient
	v1.AdminServiceClient
	v1.ApprovalServiceClient
	v1.AuditServiceClient
	v1.ReviewServiceClient
	// agents is the client that an agent would use.
	agents *pdp.Client

	connection *cli.Connection
}

func clientFlags(cmd *cobra.Command, out *output) *client {
	c := &client{output: out, connection: cli.ConnectionFlags(cmd)}
	c.connection.MayUseLogin = cmd.Name() != "mcp" && cmd.Name() != "proxy"
	return c
}

// clientCommand completes cmd, so that it calls run with a connection.
func clientCommand(cmd *cobra.Command, run func(ctx context.Context, c *client, args []string) error) *cobra.Command {
	c := clientFlags(cmd, newOutput(cmd))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := c.connect(); err != nil {
			return err
		}
		defer c.agents.Close()
		return c.connection.Explain(run(cmd.Context(), c, args))
	}
	return cmd
}

func (c *client) connect() (err error) {
	if c.agents, err = c.connection.Open(); err != nil {
		return err
	}
	conn := c.agents.Conn()
	c.DecisionServiceClient, c.AdminServiceClient = v1.NewDecisionServiceClient(conn), v1.NewAdminServiceClient(conn)
	c.ApprovalServiceClient, c.AuditServiceClient = v1.NewApprovalServiceClient(conn), v1.NewAuditServiceClient(conn)
	c.ReviewServiceClient = v1.NewReviewServiceClient(conn)
	return nil
}

// A listing prints the items of a List call as a table, or with --json one a line.
type listing[T proto.Message] struct {
	// noun names one item, and most is 0 for all of them.
	noun     string
	most     int
	headings []any
	row      func(T) []any
	fetch    func(pageSize int32, token string) (items []T, next string, err error)
}

func (l listing[T]) print(c *client) error {
	var t table
	shown, token := 0, ""
	for more := true; more; more = token != "" && shown != l.most {
		items, next, err := l.fetch(int32(min(cmp.Or(l.most, math.MaxInt)-shown, 1000)), token) //nolint:gosec // It is at most 1,000.
		if err != nil {
			return err
		}
		token = next
		for _, item := range items {
			shown++
			if c.json {
				if err := c.object(item); err != nil {
					return err
				}
				continue
			}
			if shown == 1 {
				t = c.table(l.headings...)
			}
			t.row(l.row(item)...)
		}
	}
	if token != "" {
		defer c.cmd.PrintErrln("There are more; raise --limit.")
	}
	switch {
	case c.json:
	case shown == 0:
		c.line("No %s found.", l.noun)
	default:
		return t.Flush()
	}
	return nil
}

func limitFlag(cmd *cobra.Command) *int {
	most := 50
	cli.PositiveFlag(cmd, &most, "limit", "the most to list")
	return &most
}

// timestampFlag leaves into nil unless the flag is given.
func timestampFlag(cmd *cobra.Command, into **timestamppb.Timestamp, name, usage string) {
	cmd.Flags().Var(cli.Parsed(into, "time", "", func(text string) (*timestamppb.Timestamp, error) {
		t, err := parseTime(text)
		return timestamppb.New(t), err
	}), name, usage)
}

// expiryFlag leaves into nil unless the flag is given.
func expiryFlag(cmd *cobra.Command, into **timestamppb.Timestamp) {
	cmd.Flags().Var(cli.Parsed(into, "time", "", func(text string) (*timestamppb.Timestamp, error) {
		if span, err := parseAge(text); err == nil {
			return timestamppb.New(time.Now().Add(span)), nil
		}
		if t, err := time.Parse(time.RFC3339, text); err == nil {
			return timestamppb.New(t), nil
		}
		return nil, errors.New("write how long it lasts, such as 30m or 90d, or a time such as 2030-01-31T09:00:00Z")
	}), "expires", "when it ends, or after how long (default: never)")
}

func periodFlags(cmd *cobra.Command, start, end **timestamppb.Timestamp) {
	timestampFlag(cmd, start, "since", "from this time on, or from this long ago, such as 24h")
	timestampFlag(cmd, end, "until", "before this time, or before this long ago")
}

func when(t *timestamppb.Timestamp) string {
	if t == nil {
		return ""
	}
	return t.AsTime().Local().Format(time.RFC3339)
}
