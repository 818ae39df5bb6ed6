package main

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"net"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	pdp "github.com/interlock-pdp/interlock/clients/go"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/console"
	"github.com/interlock-pdp/interlock/internal/demo"
	"github.com/interlock-pdp/interlock/internal/policy"
	"github.com/interlock-pdp/interlock/judge"
	"github.com/interlock-pdp/interlock/server"
	"github.com/interlock-pdp/interlock/store"
	"github.com/interlock-pdp/interlock/store/embedded"
)

func demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Play scripted agents against a throwaway server, and serve its console",
		Long: "Start a throwaway server and play scripted agents through its API: an honest refund, a runaway\n" +
			"loop, an injected email and a payment that waits for your approval. It needs no model and no key,\n" +
			"reads none of your data, and deletes its own when it stops.",
		Args: cobra.NoArgs,
	}
	// It is not --http-addr, whose variable may be set for a real server.
	cmd.Flags().String("console-addr", "127.0.0.1:0", "where to serve the console; port 0 takes a free one")
	var allowPlaintext bool
	plaintextFlag(cmd, &allowPlaintext)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		dir, err := os.MkdirTemp("", "interlock-demo-")
		if err != nil {
			return err
		}
		if err = runDemo(cmd, dir, allowPlaintext); cmd.Context().Err() != nil {
			err = nil // Ctrl-C is how it ends.
		}
		return errors.Join(err, os.RemoveAll(dir))
	}
	return cmd
}

func runDemo(cmd *cobra.Command, dir string, allowPlaintext bool) error {
	ctx, key := cmd.Context(), server.NewSecret()
	config := server.Config{
		Limits: server.DefaultLimits, JudgeTimeout: judge.DefaultTimeout, Console: console.Handler(policy.JSONSchema),
		// The runaway agent would fill the screen with warnings.
		Log: slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelError})),
	}
	web, err := listen(cmd, "console-addr", allowPlaintext)
	if err != nil {
		return err
	}
	defer web.Close()
	rpc, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer rpc.Close()

	out := &output{cmd: cmd}
	out.line("Starting a throwaway server. The agents are scripted and no model runs; the verdicts are real.")
	out.line("")
	db := &database{}
	defer db.close(config.Log)
	if db.postgres, err = embedded.StartDisposable(ctx, dir, config.Log); err != nil {
		return err
	}
	keys, err := audit.Derive(rand.Text() + rand.Text())
	if err != nil {
		return err
	}
	if db.Store, err = store.Open(ctx, db.postgres.URL(), keys, config.Log); err != nil {
		return err
	}
	config.Store = db.Store
	s, err := server.New(ctx, config)
	if err == nil {
		err = s.AdmitAdmin(ctx, store.StartKey{Secret: key})
	}
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return s.Serve(ctx, rpc, web) })
	group.Go(func() error { return playDemo(ctx, out, rpc.Addr().String(), "http://"+reachable(web.Addr()), key) })
	return group.Wait()
}

func playDemo(ctx context.Context, out *output, grpcAddr, consoleURL, key string) error {
	plain := grpc.WithTransportCredentials(insecure.NewCredentials()) // The environment may hold a real server's TLS settings.
	client, err := pdp.New(pdp.Config{Server: grpcAddr, Key: key, DialOptions: []grpc.DialOption{plain}})
	if err != nil {
		return err
	}
	defer client.Close()
	d := &demo.Demo{Client: client, Say: out.line}
	if err := d.Open(ctx); err != nil {
		return err
	}
	out.line("Approve or reject the payment in the console. This link signs you in:")
	out.line("")
	out.line("  %s/#key=%s", consoleURL, key)
	out.line("")
	out.line("Other commands reach this server with --server %s --key %s", grpcAddr, key)
	out.line("More scripted sessions play in the background. Ctrl-C stops the demo and deletes its data.")
	d.Continue(ctx, 3*time.Second)
	return nil
}
