package replay

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"maps"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/interlock-pdp/interlock/internal/host/hook"
)

// writerOf tells by its first line which coding agent wrote a file, if any did. It returns the file from its start.
func writerOf(file io.Reader, maxBytes int) (hook.Host, io.Reader) {
	const longestFirstLine = 1 << 20
	lines := bufio.NewReaderSize(file, min(maxBytes, longestFirstLine))
	start, err := lines.Peek(lines.Size())
	first, _, _ := bytes.Cut(bytes.TrimSpace(start), []byte("\n"))
	if err != nil && err != io.EOF { // Peek has taken the error from the reader.
		return hook.WriterOf(first), io.MultiReader(bytes.NewReader(start), failingReader{err})
	}
	return hook.WriterOf(first), lines
}

type failingReader struct{ err error }

func (r failingReader) Read([]byte) (int, error) { return 0, r.err }

func readSession(file io.Reader, name string, host hook.Host, maxBytes int) (Transcript, error) {
	r, err := hook.ReadRecording(file, host, maxBytes)
	if err != nil {
		return Transcript{}, fmt.Errorf("%s: %w", name, err)
	}
	return Transcript{ID: name, Messages: r.Messages, Project: r.Project, Dirs: r.Dirs}, nil
}

// attributesAt returns those that the hook would have sent with a call of a session file, under the player's own.
func (p Player) attributesAt(t Transcript, callID string) *structpb.Struct {
	fields := map[string]*structpb.Value{
		"project_dir": structpb.NewStringValue(t.Project), "cwd": structpb.NewStringValue(t.Dirs[callID]), "home": structpb.NewStringValue(p.Home),
	}
	maps.Copy(fields, p.Who.Attributes.GetFields())
	return &structpb.Struct{Fields: fields}
}
