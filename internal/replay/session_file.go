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

const longestFirstLine = 1 << 20

// writerOf tells by its first line which coding agent wrote a file, if any did. It returns the file from its start.
func writerOf(file io.Reader, maxBytes int) (host hook.Host, whole io.Reader) {
	var start bytes.Buffer
	lines := bufio.NewScanner(io.TeeReader(io.LimitReader(file, int64(min(maxBytes, longestFirstLine))), &start))
	lines.Buffer(nil, longestFirstLine)
	for lines.Scan() { // Whoever reads on meets any error again.
		if line := bytes.TrimSpace(lines.Bytes()); len(line) > 0 {
			host = hook.WriterOf(line)
			break
		}
	}
	return host, io.MultiReader(&start, file)
}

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
