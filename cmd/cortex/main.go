// Command cortex is a private long-term memory for AI agents.
//
// Built with -tags offline, it has no model download, gateway, web server or
// cloud client.
package main

import (
	"os"

	"cortex/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
