// Package embedded runs a real Postgres server as a child process, so that Interlock needs no
// database to be set up.
//
// The server has no TCP port. It listens on a Unix socket in a directory that is closed to other
// users, stops when its parent does, and is started again if it dies. Everything is kept in the
// folder "postgres" of the data directory, and a cluster is never deleted.
package embedded

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"
)

// A Server is a running Postgres.
type Server struct {
	url  string
	stop func() error
}

// Start runs the cluster kept in dir, which it creates if need be, and returns once it accepts
// connections. The context bounds only the start. A directory serves one Server at a time.
//
// It unsets the PG* variables of this process. They describe another server, and the driver heeds
// some of them whatever a URL says.
//
// Under root, Postgres runs as an unprivileged user who cannot change the other files in dir.
func Start(ctx context.Context, dir string, log *slog.Logger) (*Server, error) {
	return start(ctx, dir, log, true)
}

// StartDisposable is Start without fsync. It is for tests: a power cut can corrupt the cluster.
func StartDisposable(ctx context.Context, dir string, log *slog.Logger) (*Server, error) {
	return start(ctx, dir, log, false)
}

func start(ctx context.Context, dir string, log *slog.Logger, durable bool) (*Server, error) {
	if log == nil {
		log = slog.New(slog.DiscardHandler)
	}
	if err := unsetPostgresVariables(); err != nil {
		return nil, err
	}
	url, stop, err := serve(ctx, dir, log, durable)
	if err != nil {
		return nil, fmt.Errorf("embedded Postgres: %w", err)
	}
	return &Server{url: url, stop: sync.OnceValue(stop)}, nil
}

func unsetPostgresVariables() error {
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if !strings.HasPrefix(name, "PG") {
			continue
		}
		if err := os.Unsetenv(name); err != nil {
			return err
		}
	}
	return nil
}

// URL returns a connection string for pgx or psql. It holds no secret, and stays valid until Stop.
func (s *Server) URL() string { return s.url }

// Stop closes all connections, shuts Postgres down and frees the directory. Later calls return the
// first one's result.
func (s *Server) Stop() error { return s.stop() }
