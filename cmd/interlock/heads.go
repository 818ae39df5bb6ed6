package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/cli"
	"github.com/interlock-pdp/interlock/internal/text"
)

// A headLine is a head as a server logs it in JSON.
type headLine struct {
	Msg       string `json:"msg"`
	Writer    string `json:"writer"`
	Sequence  int64  `json:"sequence"`
	Hash      string `json:"hash"`
	Signature string `json:"signature"`
}

func headsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "heads", Short: "Print the signed end of each chain, to keep outside the database", Args: cobra.NoArgs,
		Example: "  interlock audit heads >> heads.jsonl\n  interlock audit verify --heads heads.jsonl",
	}
	return clientCommand(cmd, func(ctx context.Context, c *client, _ []string) error {
		for r := (&v1.ListHeadsRequest{PageSize: 1000}); ; {
			page, err := c.ListHeads(ctx, r)
			for i := 0; err == nil && i < len(page.Heads); i++ {
				h := page.Heads[i]
				err = c.object(headLine{audit.HeadMessage, h.Writer, h.Sequence, h.Hash, h.Signature})
			}
			r.PageToken = page.GetNextPageToken()
			if err != nil || r.PageToken == "" {
				return err
			}
		}
	})
}

// A headSet keeps the latest head of each writer, which vouches for the earlier ones. Of the chain
// of changes it keeps all, since a restored database goes on from an earlier change.
type headSet map[uuid.UUID][]audit.Link

func (s headSet) add(l audit.Link) {
	kept := s[l.Writer]
	if l.Writer != audit.Changes && len(kept) > 0 {
		if l.Sequence < kept[0].Sequence {
			return
		}
		if l.Sequence > kept[0].Sequence {
			kept = nil
		}
	}
	if !slices.ContainsFunc(kept, func(k audit.Link) bool { return k.Sequence == l.Sequence && slices.Equal(k.Hash, l.Hash) }) {
		s[l.Writer] = append(kept, l)
	}
}

// readHeads refuses files with no head among them, or a mistaken path would pass for a check.
func readHeads(cmd *cobra.Command, names []string) (heads []*v1.Head, err error) {
	set := headSet{}
	for _, name := range names {
		if err := set.read(cmd, name); err != nil {
			return nil, err
		}
	}
	for _, links := range set {
		for _, l := range links {
			heads = append(heads, l.Head())
		}
	}
	if len(names) > 0 && heads == nil {
		return nil, fmt.Errorf("there is no %q line in %s; a server logs them at the level info", audit.HeadMessage, strings.Join(names, " or "))
	}
	return heads, nil
}

func (s headSet) read(cmd *cobra.Command, name string) error {
	file, err := cli.OpenInput(cmd, name)
	if err != nil {
		return err
	}
	defer file.Close()
	log, err := text.NewLogReader(file)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	lines := bufio.NewScanner(log)
	lines.Buffer(nil, cli.MaxTextBytes)
	for n := 1; lines.Scan(); n++ {
		if h := headIn(lines.Text()); h != nil {
			l, err := audit.LinkOf(h)
			if err != nil {
				return fmt.Errorf("%s:%d: the head cannot be read: %w", name, n, err)
			}
			s.add(l)
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// These match the message only where a server puts it. Within a value its quotes would be escaped.
var (
	textHead = regexp.MustCompile(`(?:^|\s)msg="` + audit.HeadMessage + `"(?: writer=(\S*))?(?: sequence=(\S*))?(?: hash=(\S*))?(?: signature=(\S*))?`)
	jsonHead = regexp.MustCompile(`[{,]\s*"msg":\s*"` + audit.HeadMessage + `"`)
)

// headIn returns the head of a line of a text or JSON log, or nil. The line may have a prefix, or
// be wrapped in the JSON of Docker or journald. The head's fields may be incomplete.
func headIn(line string) *v1.Head {
	if !strings.Contains(line, audit.HeadMessage) {
		return nil
	}
	var fields struct {
		headLine
		Log, Message string
	}
	if start := strings.IndexByte(line, '{'); start >= 0 {
		_ = json.NewDecoder(strings.NewReader(line[start:])).Decode(&fields) // What is not read stays empty.
		if fields.Msg == "" && fields.Log+fields.Message != "" {
			return headIn(fields.Log + fields.Message)
		}
	}
	if jsonHead.MatchString(line) {
		return &v1.Head{Writer: fields.Writer, Sequence: fields.Sequence, Hash: fields.Hash, Signature: fields.Signature}
	}
	m := textHead.FindStringSubmatch(line)
	if m == nil {
		return nil
	}
	sequence, _ := strconv.ParseInt(m[2], 10, 64)
	return &v1.Head{Writer: m[1], Sequence: sequence, Hash: m[3], Signature: m[4]}
}
