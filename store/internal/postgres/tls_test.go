package postgres

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

// attemptsOf says how each host would be tried, in order. It connects to none.
func attemptsOf(url string) string {
	config, _, err := parseURL(url)
	if err != nil {
		return err.Error()
	}
	c := config.ConnConfig
	var attempts []string
	for _, a := range append([]*pgconn.FallbackConfig{{Host: c.Host, TLSConfig: c.TLSConfig}}, c.Fallbacks...) {
		how := "unverified"
		if a.TLSConfig == nil {
			how = "plain"
		} else if !a.TLSConfig.InsecureSkipVerify && a.TLSConfig.ServerName == a.Host {
			how = "verified"
		}
		attempts = append(attempts, a.Host+" "+how)
	}
	return strings.Join(attempts, ", ")
}

func TestBeyondLoopbackTLSIsVerifiedUnlessAModeIsGiven(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	must(t, os.WriteFile(filepath.Join(home, ".pg_service.conf"), []byte("[silent]\nhost=db.example\n[lax]\nhost=db.example\nsslmode=prefer\n"), 0o600))
	for _, tc := range []struct{ url, env, want string }{
		{"postgres://u@db.example/d", "", "db.example verified"},
		{"postgres://u:sslmode=disable@db.example/d?application_name=sslmode", "", "db.example verified"},
		{"host=192.0.2.1", "", "192.0.2.1 verified"},
		{"postgres://[2001:db8::1]/d", "", "2001:db8::1 verified"},
		{"host=localhost.example", "", "localhost.example verified"},
		{"host=db.example sslnegotiation=direct", "", "db.example verified"},
		{"host=db.example sslsni=0", "", "db.example verified"},
		{"host=db.example sslrootcert=system", "", "db.example verified"},
		{"postgres://localhost/d?host=db.example", "", "db.example verified"},
		{"dbname=d", "PGHOST=db.example", "db.example verified"},
		{"service=silent", "", "db.example verified"},
		{"postgres://a.example,localhost,b.example/d", "", "a.example verified, localhost unverified, localhost plain, b.example verified"},
		{"host=/run/postgresql,db.example", "", "/run/postgresql plain, db.example verified"},

		{"host=127.0.0.2", "", "127.0.0.2 unverified, 127.0.0.2 plain"},
		{"host=::1", "", "::1 unverified, ::1 plain"},

		{"postgres://db.example/d?sslmode=disable", "", "db.example plain"},
		{"postgres://db.example/d?ssl%6dode=require", "", "db.example unverified"},
		{"host=db.example sslmode = 'prefer'", "", "db.example unverified, db.example plain"},
		{"host=db.example", "PGSSLMODE=disable", "db.example plain"},
		{"service=lax", "", "db.example unverified, db.example plain"},
		{"dbname=d", "PGSERVICE=lax", "db.example unverified, db.example plain"},

		{"postgres://db.example/d?sslmode=", "", "the database's URL has an empty sslmode: remove it, or give it a value"},
		{"sslmode='' host=db.example", "PGSSLMODE=verify-full", "the database's URL has an empty sslmode: remove it, or give it a value"},
	} {
		t.Run(tc.url, func(t *testing.T) {
			t.Setenv("PGSSLMODE", "")
			if name, value, given := strings.Cut(tc.env, "="); given {
				t.Setenv(name, value)
			}
			for range 2 { // The first leaves nothing that the second takes for a choice.
				if got := attemptsOf(tc.url); got != tc.want {
					t.Errorf("got %s, want %s", got, tc.want)
				}
			}
		})
	}
}
