// Bench runs Interlock beside its release, OPA and Cerbos, on the same rules and requests. `make bench` installs them and runs it.
// With `growth` or `limits` it runs Interlock alone, on larger inputs or on ones that it must refuse.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"time"
)

const callers = 64

type settings struct {
	repeats, rate int
	length        time.Duration
	// only picks trials by "workload/contender", or by their names.
	only *regexp.Regexp
}

func main() {
	s := settings{only: regexp.MustCompile("")}
	program := func(name string) *string { return flag.String(name, "bin/"+name, "the path of "+name) }
	ours, releasePath, opaPath, cerbosPath := program("interlock"), program("release"), program("opa"), program("cerbos")
	flag.IntVar(&s.repeats, "repeats", 3, "how often each trial is made")
	flag.IntVar(&s.rate, "rate", 500, "the calls a second of the paced run")
	flag.DurationVar(&s.length, "time", 4*time.Second, "the length of the run with 64 callers; the two for latency take a quarter of it each")
	flag.TextVar(s.only, "only", s.only, "a pattern for the rows to run, such as plain/OPA")
	flag.Parse()
	debug.SetGCPercent(400)

	for _, path := range []*string{ours, releasePath, opaPath, cerbosPath} {
		*path, _ = filepath.Abs(*path) // Each runs in a folder of its own.
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	var err error
	switch flag.Arg(0) {
	case "":
		err = s.compare(ctx, os.Stdout, []contender{
			interlock(tools, *ours), interlockResending(*ours), release(*releasePath),
			opa(*opaPath, true), opa(*opaPath, false), cerbos(*cerbosPath, true), cerbos(*cerbosPath, false), echo(),
		})
	case "growth":
		err = s.growth(ctx, os.Stdout, *ours)
	case "limits":
		err = s.limits(ctx, os.Stdout, *ours)
	case "echo":
		stop()
		err = serveEcho(flag.Arg(1))
	default:
		err = errors.New("name growth or limits, or nothing to compare with the peers")
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}
