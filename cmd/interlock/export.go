package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/cli"
	"github.com/interlock-pdp/interlock/internal/phrase"
)

func exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Write the log as JSON Lines, oldest first",
		Long: "Write decisions, reports, answers to approvals, late judgements and changes as JSON Lines, oldest first.\n" +
			"With --out and --resume, each run adds what the file lacks. Give it the same filters each time.\n" +
			"With --follow it does not end, and with --cursor it goes on after a restart with no entry lost.",
		Example: "  interlock audit export --agent support --since 7d > week.jsonl\n  interlock audit export --out audit.jsonl --resume\n" +
			"  interlock audit export --follow --cursor audit.cursor --out audit.jsonl",
		Args: cobra.NoArgs,
	}
	r, f := &v1.ExportLogRequest{}, cmd.Flags()
	f.StringVar(&r.Agent, "agent", "", "only this agent's")
	f.StringVar(&r.SessionId, "session", "", "only this session's")
	enumsFlag(cmd, &r.Kinds, "kind", "only these kinds")
	periodFlags(cmd, &r.StartTime, &r.EndTime)
	f.StringVar(&r.AfterId, "after", "", "only what follows the entry with this ID")
	f.BoolVar(&r.OmitMessages, "no-messages", false, "leave out each decision's conversation")
	f.BoolVar(&r.Unredacted, "unredacted", false, "leave personal data in; it needs an admin key, and is logged")
	out := f.String("out", "", "a new file to write, in place of standard output")
	resume := f.Bool("resume", false, "add to --out if it exists")
	f.BoolVar(&r.Follow, "follow", false, "go on with each entry as it is committed, also after an outage")
	cursor := f.String("cursor", "", "with --follow, a file that keeps its place")
	for _, other := range []string{"resume", "after", "until"} {
		cmd.MarkFlagsMutuallyExclusive("follow", other)
	}
	return clientCommand(cmd, func(ctx context.Context, c *client, _ []string) error {
		if r.Follow {
			return c.follow(ctx, r, *out, *cursor)
		}
		if *cursor != "" {
			return cli.Usagef("--cursor needs --follow")
		}
		if *out == "" {
			if *resume {
				return cli.Usagef("--resume needs --out")
			}
			_, err := c.export(ctx, r, cmd.OutOrStdout(), nil)
			return err
		}
		file, err := openArchive(*out, *resume)
		if err != nil {
			return err
		}
		if from := file.latest.Add(-overlap); !file.latest.IsZero() && (r.StartTime == nil || r.StartTime.AsTime().Before(from)) {
			r.StartTime = timestamppb.New(from)
			if r.EndTime != nil && r.EndTime.AsTime().Before(from) {
				r.StartTime = r.EndTime
			}
		}
		n, err := c.export(ctx, r, file, file.recent)
		if err = cmp.Or(file.finish(n == 0 && err != nil), err); err == nil {
			cmd.PrintErrf("Wrote %s to %s.\n", phrase.Count(n, "entry"), *out)
		} else if n > 0 {
			cmd.PrintErrf("Wrote %s to %s; --resume goes on from there.\n", phrase.Count(n, "entry"), *out)
		}
		return err
	})
}

// export writes whole lines, leaves out the entries whose IDs are in had, and counts the rest.
func (c *client) export(ctx context.Context, r *v1.ExportLogRequest, to io.Writer, had map[string]bool) (written int, err error) {
	lines, damaged := bufio.NewWriterSize(to, 64<<10), 0
	stream, err := c.ExportLog(ctx, r)
	for err == nil {
		var reply *v1.ExportLogResponse
		reply, err = stream.Recv()
		if err != nil || had[reply.Entry.Id] {
			continue
		}
		written++
		if reply.Entry.GetDamage() != "" {
			damaged++
		}
		err = writeObject(lines, reply.Entry)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	if err = cmp.Or(lines.Flush(), err); err == nil && damaged > 0 {
		err = fmt.Errorf("%s could not be read, and each says why in `damage`; run `interlock audit verify`", phrase.Count(damaged, "entry"))
	}
	return written, err
}
