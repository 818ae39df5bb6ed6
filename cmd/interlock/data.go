package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/cli"
	"github.com/interlock-pdp/interlock/internal/datafile"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/phrase"
	"github.com/interlock-pdp/interlock/internal/rules"
)

// uploadChunk is under any sensible --max-request-bytes.
const uploadChunk = 128 << 10

func dataCommand() *cobra.Command {
	return group("data", "Put, list and read the data that rules read", putDataCommand(), listDataCommand(), getDataCommand(), deleteDataCommand())
}

func putDataCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "put NAME FILE", Short: "Replace data with a file of JSON, CSV or lines", Args: cobra.ExactArgs(2),
		Long: "Replace data with a file of JSON, CSV or lines. \"-\" is standard input.\n" +
			"A CSV file names its columns in its first row. It becomes a list of objects, unless --key-column or --column is set.",
		Example: "  interlock data put blocked blocked.txt\n  interlock data put ceilings tiers.csv --key-column tier --column ceiling --number ceiling",
	}
	var table datafile.Table
	f := cmd.Flags()
	format := f.String("format", "", strings.Join(datafile.Formats, ", ")+" (default: by the file's extension)")
	f.StringVar(&table.Key, "key-column", "", "make an object, with a field for each value of this column")
	f.StringVar(&table.Column, "column", "", "take only this column of each row")
	f.StringArrayVar(&table.Numbers, "number", nil, "a column that holds numbers, and not text; repeat for more")
	f.Var(cli.Parsed(&table.Delimiter, "character", "", parseDelimiter), "delimiter", "what divides the columns, if not a comma")
	complete(cmd, "format", datafile.Formats...)
	return clientCommand(cmd, func(ctx context.Context, c *client, args []string) error {
		json, err := readData(cmd, args[1], *format, table)
		if err != nil {
			return err
		}
		reply, err := c.upload(ctx, args[0], json)
		if err != nil {
			return err
		}
		state := "unchanged at version %d"
		if reply.Changed {
			state = "version %d is in force"
		}
		return c.result(reply, "%s: "+state+", with %s", args[0], reply.Data.Version, phrase.Count(reply.Data.Entries, "entry"))
	})
}

func parseDelimiter(text string) (rune, error) {
	if r, size := utf8.DecodeRuneInString(text); size == len(text) && r != utf8.RuneError && r != '"' {
		return r, nil
	}
	return 0, errors.New("it must be one character, such as ';'; for a tab, use --format tsv")
}

// readData returns JSON that the server will take, unless it is too large.
func readData(cmd *cobra.Command, path, format string, table datafile.Table) (json []byte, err error) {
	format = cmp.Or(format, datafile.FormatOf(path))
	isTable := format == datafile.CSV || format == datafile.TSV
	switch {
	case !slices.Contains(datafile.Formats, format):
		return nil, cli.Usagef("%s: say what it holds with --format %s", path, strings.Join(datafile.Formats, ", "))
	case !isTable && (table.Key != "" || table.Column != "" || table.Numbers != nil || table.Delimiter != 0):
		return nil, cli.Usagef("--key-column, --column, --number and --delimiter are for csv and tsv")
	}
	var content []byte
	if path == "-" {
		content, err = io.ReadAll(cmd.InOrStdin())
	} else {
		content, err = os.ReadFile(path) //nolint:gosec // The user names the file.
	}
	if err != nil {
		return nil, err
	}
	if json, err = datafile.Convert(content, format, table); err == nil {
		_, err = rules.CheckValue(json)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return json, nil
}

func (c *client) upload(ctx context.Context, name string, json []byte) (*v1.UploadDataResponse, error) {
	stream, err := c.UploadData(ctx)
	if err != nil {
		return nil, err
	}
	for chunk := range slices.Chunk(json, uploadChunk) {
		if stream.Send(&v1.UploadDataRequest{Name: name, Json: chunk}) != nil {
			break // The reply says why.
		}
		name = ""
	}
	return stream.CloseAndRecv()
}

func listDataCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the data in force", Args: cobra.NoArgs}
	return clientCommand(cmd, func(ctx context.Context, c *client, _ []string) error {
		return listing[*v1.DataVersion]{
			noun: "data", headings: []any{"NAME", "VERSION", "ENTRIES", "BYTES", "PUT", "KEY"},
			row: func(v *v1.DataVersion) []any {
				return []any{v.Name, v.Version, v.Entries, v.Bytes, when(v.CreateTime), v.KeyId}
			},
			fetch: func(int32, string) ([]*v1.DataVersion, string, error) {
				reply, err := c.ListData(ctx, &v1.ListDataRequest{})
				return reply.GetData(), "", err
			},
		}.print(c)
	})
}

func getDataCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "get NAME", Short: "Print data as JSON", Args: cobra.ExactArgs(1)}
	version := cmd.Flags().Int64("version", 0, "print this version, and not the one in force")
	return clientCommand(cmd, func(ctx context.Context, c *client, args []string) error {
		stream, err := c.GetData(ctx, &v1.GetDataRequest{Name: args[0], Version: *version})
		var json strings.Builder
		for err == nil {
			var chunk *v1.GetDataResponse
			chunk, err = stream.Recv()
			json.Write(chunk.GetJson())
		}
		if !errors.Is(err, io.EOF) {
			return err
		}
		text := json.String()
		if isTerminal(cmd.OutOrStdout()) { // In a file it must be put again unchanged.
			text = cli.VisibleLines(strings.ReplaceAll(text, "\r\n", "\n")) + "\n"
		}
		_, err = fmt.Fprint(cmd.OutOrStdout(), text)
		return err
	})
}

func deleteDataCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "delete NAME", Short: "Remove data that no policy lists", Args: cobra.ExactArgs(1)}
	return clientCommand(cmd, func(ctx context.Context, c *client, args []string) error {
		reply, err := c.DeleteData(ctx, &v1.DeleteDataRequest{Name: args[0]})
		if err != nil {
			return err
		}
		return c.result(reply, "%s: deleted", args[0])
	})
}

// localData is what a command with no server is given in files.
type localData map[string]*engine.Datum

func (d localData) Datum(name string) *engine.Datum { return d[name] }

// readLocalData takes NAME=FILE for all that the agent's policies list.
func readLocalData(cmd *cobra.Command, pairs []string, agent engine.Agent) (localData, error) {
	all := localData{}
	for _, pair := range pairs {
		name, path, _ := strings.Cut(pair, "=")
		if format := datafile.FormatOf(path); format != datafile.JSON && format != datafile.Lines {
			return nil, cli.Usagef("--data takes NAME=FILE, with a .json or .txt file; `interlock data get` writes the first")
		}
		json, err := readData(cmd, path, "", datafile.Table{})
		if err != nil {
			return nil, err
		}
		value, _ := rules.ParseValue(json) // It has been checked.
		all[name] = &engine.Datum{Version: 1, Value: value}
	}
	for _, p := range agent.Policies() {
		for _, name := range p.Source.Data {
			if all[name] == nil {
				return nil, cli.Usagef("the policy reads data: give it with --data %s=FILE", name)
			}
		}
	}
	return all, nil
}
