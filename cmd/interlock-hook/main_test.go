package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// Before adding a module here, see what it costs: BenchmarkHook in e2e/hosts must stay under 25 ms.
var quickModules = strings.Fields(`
	github.com/cenkalti/backoff/v5 github.com/cespare/xxhash/v2 github.com/go-json-experiment/json github.com/interlock-pdp/interlock
	github.com/spf13/cobra github.com/spf13/pflag github.com/tidwall/match go.opentelemetry.io/otel go.opentelemetry.io/otel/trace
	golang.org/x/net golang.org/x/sys golang.org/x/text google.golang.org/genproto/googleapis/rpc google.golang.org/grpc google.golang.org/protobuf
	mvdan.cc/sh/v3`)

func TestTheHookHoldsOnlyModulesThatStartQuickly(t *testing.T) {
	modules, err := exec.Command("go", "list", "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}").Output()
	if err != nil || len(modules) == 0 {
		t.Fatal("go list: ", err)
	}
	for _, module := range slices.Compact(strings.Fields(string(modules))) {
		if !slices.Contains(quickModules, module) {
			t.Errorf("each tool call would wait for %s to start", module)
		}
	}
}
