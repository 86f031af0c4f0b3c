package hook

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
)

// These hooks serve writes that change more than their parameters name, which no receipt could tell from the answer.

// keeping sends the present values of the fields that the call leaves out, where GitLab would write its defaults.
func keeping(fields ...string) engine.Hook {
	return func(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
		cleared := c.Args.Strings("clear")
		unnamed := slices.DeleteFunc(slices.Clone(fields), func(field string) bool {
			return c.Args.Has(field) || slices.Contains(cleared, field)
		})
		if len(unnamed) == 0 {
			return c.Send(ctx)
		}
		return c.Rewrite(ctx, func(read func() (gjson.Result, error)) error {
			current, err := read()
			for _, field := range unnamed {
				value := current.Get(field)
				if value.Type != gjson.Null {
					c.Args[field] = value.Raw
				}
			}
			return err
		})
	}
}

// GitLab gives a rotated token this long, unless it is told a date, which it takes from rotationDateSince.
const (
	rotatedLifetime   = 7 * 24 * time.Hour
	rotationDateSince = "16.6"
)

// keepingExpiry gives a rotated token the date of the old one, where GitLab's default would end it sooner.
// readOld is the action that reads the old token, by the same placeholders or by none.
func keepingExpiry(readOld string) engine.Hook {
	return func(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
		if c.Args.Has("expires_at") || !c.Profile(ctx).AtLeast(rotationDateSince) {
			return c.Send(ctx)
		}
		placeholders := catalog.Get(readOld).Routes[0].Placeholders()
		old, err := c.Get(ctx, readOld, c.Args.Pick(placeholders...))
		if err != nil {
			return nil, fmt.Errorf("nothing was rotated, since the token's date could not be read; "+
				"give expires_at: %w", err)
		}
		expiry, err := time.Parse(time.DateOnly, old.Get("expires_at").Str)
		if err == nil && time.Until(expiry) > rotatedLifetime {
			c.Args.Set("expires_at", expiry.Format(time.DateOnly))
		}
		return c.Send(ctx)
	}
}

// webhookSecrets deals with what GitLab erases when a webhook's URL changes: the token unless it is given again,
// and all custom headers, even those of the same request (app/models/concerns/web_hooks/hook.rb).
// It never shows their values, so only those that the call gives can be put back.
func webhookSecrets(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	if !c.Args.Has("url") {
		return c.Send(ctx)
	}
	before, err := c.Edited(ctx)
	if err != nil {
		return nil, err
	}
	reply, err := c.Send(ctx)
	if err != nil || before.Get("url").Str == c.Args.String("url") {
		return reply, err
	}
	if c.Args.Has("custom_headers") {
		reply, err = c.Send(ctx) // the URL is no longer new
		if err != nil {
			return nil, fmt.Errorf("the URL was changed, which erased the custom headers; repeat the call: %w", err)
		}
	}
	kept := headerNames(reply.JSON)
	lost := slices.DeleteFunc(headerNames(before), func(name string) bool { return slices.Contains(kept, name) })
	if len(lost) > 0 {
		c.Warn("The new URL made GitLab erase the custom headers %s; set them again.", strings.Join(lost, ", "))
	}
	if !c.Args.Has("token") && before.Get("token_present").Type != gjson.False {
		c.Warn("The new URL made GitLab erase the secret token, if there was one; give token to set it again.")
	}
	return reply, nil
}

func headerNames(webhook gjson.Result) []string {
	var names []string
	for _, name := range webhook.Get("custom_headers.#.key").Array() {
		names = append(names, name.Str)
	}
	return names
}

// notificationEvents tells when the events that a call chose have no effect. It does not set the level itself,
// since that would also end the notifications of the present one.
func notificationEvents(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	reply, err := c.Send(ctx)
	if err != nil {
		return nil, err
	}
	choosesEvents := slices.ContainsFunc(c.Action.Params(), func(p catalog.Param) bool {
		return p.Type == catalog.Bool && c.Args.Has(p.Name)
	})
	level := reply.JSON.Get("level").Str
	if choosesEvents && level != "" && level != "custom" {
		c.Warn("The events were saved, but have no effect at the level %s; they take level=custom.", level)
	}
	return reply, nil
}
