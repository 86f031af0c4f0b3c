package setup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// startTimeout is how long Codex, the least patient client, waits for the tool list.
	startTimeout = 10 * time.Second
	loginTimeout = 30 * time.Second
	// probeProtocol is the version that most clients speak.
	probeProtocol = "2025-11-25"
)

// Registered is an entry in a client's file that starts this program.
type Registered struct {
	File
	Name   string
	server server
}

// FindRegistered returns the enabled entries of every client that start gitlab-mcp, or the program at ownPath.
// The error names the files that could not be read.
func FindRegistered(ownPath string) ([]Registered, error) {
	var found []Registered
	var failures []error
	for _, client := range clients() {
		files, err := client.Files()
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			servers, err := file.servers()
			if err != nil {
				failures = append(failures, fmt.Errorf("%s: %w", file.Path, err))
			}
			for _, name := range slices.Sorted(maps.Keys(servers)) {
				s := servers[name]
				if !s.Disabled && s.Command != "" && (s.Command == ownPath || isOurProgram(s.Command)) {
					found = append(found, Registered{file, name, s})
				}
			}
		}
	}
	return found, errors.Join(failures...)
}

func (f File) servers() (map[string]server, error) {
	data, err := os.ReadFile(f.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	text := strings.TrimPrefix(string(data), byteOrderMark)
	if f.Client.toml {
		return tomlServers(text)
	}
	return f.Client.jsonServers(withRoot(text, "\n"))
}

// Answer is what a started entry showed.
type Answer struct {
	Tools    int
	Elapsed  time.Duration // until the tool list
	LoggedIn bool
	LoginErr error // nil too if the server's settings give no way to ask
}

// Probe starts the entry with the variables that its client would give it, lists its tools and tries its login.
func (r Registered) Probe(ctx context.Context) (Answer, error) {
	var stderr strings.Builder
	command := exec.CommandContext(ctx, r.server.Command, r.server.Args...)
	command.Env = r.Client.environ(r.server)
	command.Stderr = &stderr
	command.WaitDelay = time.Second

	answer, err := converse(ctx, &mcp.CommandTransport{Command: command})
	if err == nil {
		return answer, nil
	}
	said := strings.TrimSpace(stderr.String())
	if said != "" {
		return answer, fmt.Errorf("it said: %.500s", said)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return answer, fmt.Errorf("no tool list within %v", startTimeout)
	}
	return answer, err
}

// converse returns once the server has ended.
func converse(ctx context.Context, transport mcp.Transport) (Answer, error) {
	began := time.Now()
	starting, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	client := mcp.NewClient(&mcp.Implementation{Name: "gitlab-mcp doctor"}, nil)
	session, err := client.Connect(starting, transport, &mcp.ClientSessionOptions{ProtocolVersion: probeProtocol})
	if err != nil {
		return Answer{}, err
	}
	defer session.Close()
	list, err := session.ListTools(starting, nil)
	if err != nil {
		return Answer{}, err
	}
	answer := Answer{Tools: len(list.Tools), Elapsed: time.Since(began)}

	// Unlike a tool, this resource is the same on every surface. The minimal capabilities lack it, and prompts.
	if session.InitializeResult().Capabilities.Prompts != nil {
		asking, cancel := context.WithTimeout(ctx, loginTimeout)
		defer cancel()
		_, answer.LoginErr = session.ReadResource(asking, &mcp.ReadResourceParams{URI: "gitlab://user/current"})
		answer.LoggedIn = answer.LoginErr == nil
	}
	return answer, nil
}
