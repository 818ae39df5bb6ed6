// Interlock-hook is `interlock hook` alone. A coding agent runs it for every tool call, and it starts in a fraction of the time.
package main

import (
	"github.com/interlock-pdp/interlock/internal/cli"
	"github.com/interlock-pdp/interlock/internal/cli/hookcmd"
)

func main() { cli.Main(hookcmd.New("interlock-hook")) }
