// Command gitlab-mcp is an MCP server and a command line for GitLab's API.
package main

import (
	"os"

	"github.com/gitlab-mcp/gitlab-mcp/internal/cli"
)

// version is set in release builds.
var version string

func main() {
	os.Exit(cli.Run(version, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
