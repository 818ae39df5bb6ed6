package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/cli"
)

// A follower writes the entries before a cursor, and only then keeps that. So a crash may repeat some, and loses none.
type follower struct {
	*client
	request *v1.ExportLogRequest
	// out and cursor are files' names, and either may be empty.
	out, cursor string
	pending     bytes.Buffer
}

// follow ends without an error when it is interrupted.
func (c *client) follow(ctx context.Context, r *v1.ExportLogRequest, out, cursor string) (err error) {
	const rest = time.Second
	if r.Cursor, err = cli.ReadSecret(cursor); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	f, hasTold := &follower{client: c, request: r, out: out, cursor: cursor}, false
	for {
		before := r.Cursor
		err := f.receive(ctx)
		if ctx.Err() != nil {
			return nil
		}
		if !slices.Contains([]codes.Code{codes.Unavailable, codes.DeadlineExceeded, codes.ResourceExhausted}, status.Code(err)) {
			return err
		}
		if !hasTold || r.Cursor != before {
			c.cmd.PrintErrf("The export waits for the server: %s\n", cli.VisibleLines(c.connection.Explain(err).Error()))
		}
		hasTold = true
		select {
		case <-ctx.Done():
		case <-time.After(rest):
		}
	}
}

// receive returns only with an error.
func (f *follower) receive(ctx context.Context) error {
	const mostPending = 16 << 20
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	f.pending.Reset() // They come again.
	stream, err := f.ExportLog(ctx, f.request)
	for err == nil {
		var reply *v1.ExportLogResponse
		switch reply, err = stream.Recv(); {
		case err != nil:
		case reply.Entry == nil:
			err = f.keep(reply.Cursor)
		case f.pending.Len() > mostPending:
			err = cmp.Or(writeObject(&f.pending, reply.Entry), f.flush())
		default:
			err = writeObject(&f.pending, reply.Entry)
		}
	}
	if errors.Is(err, io.EOF) {
		return errors.New("the server is too old to follow its log")
	}
	return err
}

// flush opens the file each time, so that it can be rotated by renaming it.
func (f *follower) flush() error {
	if f.out == "" {
		_, err := f.pending.WriteTo(f.cmd.OutOrStdout())
		return err
	}
	file, err := os.OpenFile(f.out, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	if endsInMidLine(file) { // After a crash. That entry comes again.
		fmt.Fprintln(file)
	}
	_, err = f.pending.WriteTo(file)
	return cmp.Or(err, file.Sync(), file.Close())
}

func endsInMidLine(file *os.File) bool {
	last := []byte{'\n'}
	if size, _ := file.Seek(0, io.SeekEnd); size > 0 {
		_, _ = file.ReadAt(last, size-1) // The write then fails too.
	}
	return last[0] != '\n'
}

func (f *follower) keep(cursor string) error {
	if err := f.flush(); err != nil {
		return err
	}
	if f.request.Cursor = cursor; f.cursor == "" {
		return nil
	}
	fresh := f.cursor + ".new"
	if err := os.WriteFile(fresh, []byte(cursor+"\n"), 0o600); err != nil {
		return err
	}
	return os.Rename(fresh, f.cursor)
}
