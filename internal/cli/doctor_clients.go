package cli

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/setup"
)

// checkClients is the part of doctor that starts each registered entry as its client would.
func (a *app) checkClients(ctx context.Context, add report) {
	const check = "client"
	if a.config.Demo {
		return // an entry would reach its own instance
	}
	own, _ := ownPath() // without it, entries are known by the program's name
	entries, err := setup.FindRegistered(own)
	if err != nil {
		add(check, "warn", "not checked: %v", err)
	} else if entries == nil {
		add(check, "ok", "none starts this program; gitlab-mcp setup registers it")
	}

	answers := make([]setup.Answer, len(entries))
	failures := make([]error, len(entries))
	var probes sync.WaitGroup
	for i, entry := range entries {
		probes.Go(func() { answers[i], failures[i] = entry.Probe(ctx) })
	}
	probes.Wait()

	for i, entry := range entries {
		answer := answers[i]
		who := fmt.Sprintf("%s: %q", entry.Client.Name, entry.Name)
		remedy := "run gitlab-mcp setup " + entry.Client.Name
		answered := fmt.Sprintf("answers in %v with %d tools", answer.Elapsed.Round(time.Millisecond), answer.Tools)
		switch {
		case failures[i] != nil:
			add(check, "fail", "%s does not answer (%v); %s, or edit %s", who, failures[i], remedy, entry.Path)
		case answer.LoginErr != nil:
			const format = "%s %s, but not as a GitLab user (%.300v); run gitlab-mcp login, then %s"
			add(check, "warn", format, who, answered, answer.LoginErr, remedy)
		case answer.LoggedIn:
			add(check, "ok", "%s %s, and is logged in", who, answered)
		default:
			add(check, "ok", "%s %s; its login was not tried", who, answered)
		}
	}
}
