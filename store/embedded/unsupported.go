//go:build !linux && !darwin

package embedded

import (
	"context"
	"fmt"
	"log/slog"
	"runtime"
)

func serve(context.Context, string, *slog.Logger, bool) (url string, stop func() error, err error) {
	return "", nil, fmt.Errorf("not available on %s: run Postgres yourself and use --database-url", runtime.GOOS)
}
