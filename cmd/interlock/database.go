package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/cli"
	"github.com/interlock-pdp/interlock/server"
	"github.com/interlock-pdp/interlock/store"
	"github.com/interlock-pdp/interlock/store/embedded"
)

// These have no flags, since other users can read a command line.
const (
	secretVariable     = "INTERLOCK_SECRET"
	nextSecretVariable = "INTERLOCK_NEXT_SECRET" //nolint:gosec // It is a name.
)

// secretFile is in the data directory.
const secretFile = "secret"

type databaseOptions struct{ url, dir string }

func databaseFlags(cmd *cobra.Command) *databaseOptions {
	o := &databaseOptions{}
	cmd.Flags().StringVar(&o.url, "database-url", "", "your own Postgres, as a URL or keywords")
	cmd.Flags().StringVar(&o.dir, "data-dir", "", "where the embedded database, its secret and its admin key are kept (default: your data directory)")
	return o
}

type database struct {
	*store.Store
	postgres *embedded.Server
	// keyFile is where adminKey is kept, if it was generated.
	adminKey, keyFile string
}

func (o *databaseOptions) open(ctx context.Context, log *slog.Logger) (_ *database, err error) {
	db := &database{adminKey: strings.TrimSpace(os.Getenv(cli.AdminKeyVariable))}
	defer func() {
		if err != nil {
			db.close(log)
		}
	}()
	url, secret, origin := o.url, strings.TrimSpace(os.Getenv(secretVariable)), secretVariable
	fresh := rand.Text() + rand.Text()
	if url != "" && secret == "" {
		return nil, cli.Usagef("--database-url needs %s, the same on every replica; `openssl rand -hex 32` makes one", secretVariable)
	}
	if err := cli.CheckKey(db.adminKey); err != nil && db.adminKey != "" {
		return nil, cli.Usagef("%s: %w", cli.AdminKeyVariable, err)
	}
	next, err := nextSecrets()
	if err != nil {
		return nil, err
	}
	if url == "" {
		dir, err := cli.DataDir(o.dir)
		if err != nil {
			return nil, err
		}
		if db.postgres, err = embedded.Start(ctx, dir, log); err != nil {
			return nil, err
		}
		url = db.postgres.URL()
		if secret == "" {
			origin = filepath.Join(dir, secretFile)
			if secret, err = keep(origin, fresh); err != nil {
				return nil, err
			}
		}
		if db.adminKey == "" {
			db.keyFile = filepath.Join(dir, cli.AdminKeyFile)
			if db.adminKey, err = keep(db.keyFile, server.NewSecret()); err != nil {
				return nil, err
			}
			if err := cli.CheckKey(db.adminKey); err != nil {
				return nil, fmt.Errorf("%s: %w", db.keyFile, err)
			}
		}
	}
	keys, err := audit.Derive(secret, next...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", origin, err)
	}
	db.Store, err = store.Open(ctx, url, keys, log)
	if errors.Is(err, audit.ErrOtherSecret) {
		if secret == fresh {
			return nil, errors.Join(fmt.Errorf("this database was set up with a secret that is not in %s; set %s to it", origin, secretVariable), os.Remove(origin))
		}
		return nil, fmt.Errorf("this database has another secret than the one in %s; set %s to it, which after a rotation is the new one", origin, secretVariable)
	}
	if err != nil || next == nil {
		return db, err
	}
	if rotation := db.Upkeep().NextRotation(); rotation != nil {
		log.Info("ready to rotate the secret", "fingerprint", rotation.NewFingerprint)
	} else {
		log.Warn("the next secret is not new: after a rotation, put the new secret in " + origin + " and unset " + nextSecretVariable)
	}
	return db, nil
}

// nextSecrets returns the next secret, if there is one.
func nextSecrets() ([]string, error) {
	next := strings.TrimSpace(os.Getenv(nextSecretVariable))
	if next == "" {
		return nil, nil
	}
	if _, err := audit.Derive(next); err != nil {
		return nil, cli.Usagef("%s: %w", nextSecretVariable, err)
	}
	return []string{next}, nil
}

func (db *database) close(log *slog.Logger) {
	if db.Store != nil {
		db.Close()
	}
	if db.postgres == nil {
		return
	}
	if err := db.postgres.Stop(); err != nil {
		log.Error("the embedded database did not stop cleanly", "error", err)
	}
}

// keep returns the secret in a file. If there is none it stores fresh, durably, since what a lost
// secret sealed is lost too.
func keep(path, fresh string) (string, error) {
	if kept, err := cli.ReadSecret(path); !errors.Is(err, fs.ErrNotExist) {
		return kept, err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".new-") // Its mode is 0600.
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(fresh + "\n")
	if err = cmp.Or(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if dir, unopened := os.Open(filepath.Dir(path)); unopened == nil {
		_, _ = dir.Sync(), dir.Close() // Not every system can sync a folder.
	}
	return fresh, err
}
