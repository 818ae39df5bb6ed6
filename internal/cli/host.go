package cli

import (
	"github.com/spf13/cobra"

	pdp "github.com/interlock-pdp/interlock/clients/go"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// SessionFlags say who makes the calls.
func SessionFlags(cmd *cobra.Command) *v1.SessionHistory {
	who, f := &v1.SessionHistory{Principal: &v1.Principal{}}, cmd.Flags()
	f.StringVar(&who.Principal.Id, "principal", "", "the ID of the person that the agent acts for")
	f.StringSliceVar(&who.Principal.Roles, "roles", nil, "the principal's roles")
	f.StringVar(&who.Route, "route", "", "the session's route")
	f.StringSliceVar(&who.Scopes, "scopes", nil, "the session's scopes")
	f.Var(&attributesFlag{who: who}, "attribute", "a fact that rules read in session.attributes; repeat it for more")
	return who
}

// HostOptions are shared by the commands that stand in for an orchestrator.
type HostOptions struct {
	Agent        string
	Who          *v1.SessionHistory
	HistoryBytes int
}

// HostFlags requires --agent.
func HostFlags(cmd *cobra.Command) *HostOptions {
	o := &HostOptions{Who: SessionFlags(cmd), HistoryBytes: 2 << 20}
	cmd.Flags().StringVar(&o.Agent, "agent", "", "the agent whose policy decides")
	cmd.Flags().StringVar(&o.Who.SessionId, "session", "", "a session to share with other processes, in place of one of its own")
	cmd.Flags().StringVar(&o.Who.TaskId, "task", "", "a task to join, whose sessions share what they have read")
	PositiveFlag(cmd, &o.HistoryBytes, "max-history-bytes", "how much of a session's latest history goes with a call")
	Require(cmd, "agent")
	return o
}

// Session returns what the flags say of one.
func (o *HostOptions) Session() pdp.SessionOptions {
	return pdp.SessionOptions{
		ID: o.Who.SessionId, TaskID: o.Who.TaskId, Route: o.Who.Route, Scopes: o.Who.Scopes, Attributes: o.Who.Attributes.AsMap(),
		Principal: pdp.Principal{ID: o.Who.Principal.Id, Roles: o.Who.Principal.Roles},
	}
}
