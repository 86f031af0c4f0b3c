package hook

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
)

// epicNote refuses a comment that is elsewhere: its id alone would reach any namespace.
func epicNote(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	epic, err := locateOwn(ctx, c)
	if err != nil {
		return nil, err
	}
	note, err := c.Send(ctx)
	if err == nil && placeOf(note.JSON.Get("url").Str) != placeOf(epic.Get("web_url").Str) {
		return nil, fmt.Errorf("note %s is not on that epic; group.epic_note_list shows its comments",
			c.Args["note_id"])
	}
	return note, err
}

// placeOf reduces a URL to its namespace and iid, since an epic is under both epics/ and work_items/.
func placeOf(url string) string {
	page, _, _ := strings.Cut(url, "#")
	namespace, _, _ := strings.Cut(page, "/-/")
	return namespace + " " + path.Base(page)
}

func epicThread(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	id := path.Base(c.Args.String("discussion_id"))
	args := c.Args.Pick("group_id", "epic_iid").With("filter", "ALL_NOTES")
	for thread, err := range c.Items(ctx, "group.epic_discussion_list", args) {
		if err != nil {
			return nil, err
		}
		if thread.Get("id").String() == id {
			return engine.ReplyOf(thread), nil
		}
	}
	return nil, fmt.Errorf("thread %q is not on that epic; group.epic_discussion_list shows its threads", id)
}

// afterFinding sends the call only once the read of the same object of the epic has succeeded.
func afterFinding(read, id string) engine.Hook {
	return func(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
		if _, err := c.Do(ctx, read, c.Args.Pick("group_id", "epic_iid", id)); err != nil {
			return nil, err
		}
		return c.Send(ctx)
	}
}

// A placement is what an epic does with an issue.
type placement uint8

const (
	adopt placement = iota
	release
	reorder
)

// placeIssue changes an issue's parent. Unless it is adopted, the issue must be in the epic already.
func placeIssue(how placement) engine.Hook {
	return func(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
		epic, err := locateOwn(ctx, c)
		if err != nil {
			return nil, err
		}
		issue, err := locate(ctx, c, c.Args["project_id"], c.Args["issue_iid"])
		if err != nil {
			return nil, err
		}
		if how != adopt && issue.Get("parent.gid").Str != epic.Get("gid").Str {
			return nil, notInEpic(c.Args["issue_iid"])
		}
		c.Args.Set("work_item_gid", issue.Get("gid"))
		c.Args.Set("parent_gid", epic.Get("gid"))
		if how == release {
			c.Args.Set("parent_gid", nil)
		}
		if how == reorder {
			project := cmp.Or(c.Args["adjacent_path"], c.Args["project_id"])
			neighbour, err := locate(ctx, c, project, c.Args["adjacent_iid"])
			if err != nil {
				return nil, err
			}
			c.Args.Set("adjacent_gid", neighbour.Get("gid"))
		}
		return c.Send(ctx)
	}
}

func notInEpic(iid string) error {
	return fmt.Errorf("issue %s is not in that epic; group.epic_issue_list shows its issues", iid)
}
