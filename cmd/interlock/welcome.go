package main

import (
	"cmp"
	"net"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/syntax"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/cli"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/transport"
)

// welcome prints commands that work against this server as it was started.
func (o *serveOptions) welcome(cmd *cobra.Command, grpcAddr, httpAddr net.Addr, db *database, policies localPolicies) {
	out, scheme := &output{cmd: cmd}, "http://"
	if o.tls.cert != "" {
		scheme = "https://"
	}
	address := reachable(grpcAddr)
	isLocal := transport.IsLoopback(address)
	var flags []string
	if o.tls.cert != "" || !isLocal {
		flags = []string{"--server", scheme + address}
	} else if address != defaultGRPCAddr {
		flags = []string{"--server", address}
	}
	out.line("")
	out.line("Interlock is ready: gRPC on %s, HTTP on %s%s.", grpcAddr, scheme, httpAddr)
	out.line("The console is at %s%s/", scheme, reachable(httpAddr))
	switch {
	case db.keyFile == "":
		out.line("Commands need a key, in --key, INTERLOCK_KEY or %s.", cli.AdminKeyVariable)
	case !isLocal:
		out.line("The admin key is in %s. Commands need it in --key or INTERLOCK_KEY.", db.keyFile)
	default:
		out.line("The admin key is in %s, where local commands find it.", db.keyFile)
		if o.database.dir != "" {
			flags = append(flags, "--data-dir", o.database.dir)
		}
	}
	out.line("In another terminal, try:")
	out.line("")
	for _, words := range append(samples(policies), []string{"get"}, []string{"audit", "list"}) {
		out.line("  %s %s", program(), shellWords(append(words, flags...)))
	}
	out.line("")
}

// reachable returns where this machine finds a listener, which is loopback for one that listens everywhere.
func reachable(listening net.Addr) string {
	host, port, _ := net.SplitHostPort(listening.String())
	if net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return net.JoinHostPort(host, port)
}

// samples takes an allowed and a denied call from a policy's tests, where they need no context.
func samples(policies localPolicies) (commands [][]string) {
	for _, p := range policies {
		for _, want := range []v1.Verdict{v1.Verdict_VERDICT_ALLOW, v1.Verdict_VERDICT_DENY} {
			i := slices.IndexFunc(p.Source.Tests, func(t *v1.PolicyTest) bool {
				return t.Want == want && t.Tool != "" && t.History == nil && t.Principal == nil && t.Session == nil && t.Now == nil && p.Source.Agent != engine.Everyone
			})
			if i < 0 {
				continue
			}
			words := []string{"eval", "--agent", p.Source.Agent, p.Source.Tests[i].Tool, cmp.Or(p.Source.Tests[i].Args, "{}")}
			if len(p.Source.Budgets) > 0 || slices.ContainsFunc(p.Source.Constraints, func(k *v1.Constraint) bool { return k.Limit != nil }) {
				words = append(words, "--session", "first")
			}
			commands = append(commands, words)
		}
		if len(commands) > 0 {
			break
		}
	}
	return commands
}

func program() string {
	if strings.Contains(os.Args[0], "go-build") {
		return "go run ./cmd/interlock"
	}
	return shellWords(os.Args[:1])
}

func shellWords(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i], _ = syntax.Quote(word, syntax.LangBash) // It fails only on a NUL, which no name holds.
	}
	return strings.Join(quoted, " ")
}
