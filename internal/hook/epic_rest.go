package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// These hooks turn the arguments of a work item row into those of the REST route that stands in for it before 18.1.

// epicID looks up the id by which the routes of comments and events know an epic. An iid there reaches another epic.
func epicID(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	if !c.Args.Has("epic_iid") {
		return c.Send(ctx)
	}
	args := c.Args.Pick("group_id", "epic_iid")
	id, err := engine.Once(c, "id of epic "+string(args.JSON()), func() (int64, error) {
		epic, err := c.Get(ctx, "group.rest_epic_get", args)
		return epic.Get("id").Int(), err
	})
	if err != nil {
		return nil, err
	}
	c.Args.Set("epic_id", id)
	return c.Send(ctx)
}

// olderOrders are the work item orders that the REST lists of epics and issues both have.
var olderOrders = map[string]string{"CREATED": "created_at", "UPDATED": "updated_at", "TITLE": "title"}

func olderOrder(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	if !c.Args.Has("sort") {
		return c.Send(ctx)
	}
	field, direction, _ := strings.Cut(c.Args.String("sort"), "_")
	if olderOrders[field] == "" {
		return nil, fmt.Errorf("%s: sort=%s needs GitLab 18.1 or later; sort_by orders by any field here",
			c.Action.ID, c.Args.String("sort"))
	}
	c.Args.Set("order_by", olderOrders[field])
	c.Args.Set("sort", strings.ToLower(direction))
	return c.Send(ctx)
}

// olderWorkItems lists a project's issues, a group's, or a group's epics.
func olderWorkItems(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	types := c.Args.Strings("types")
	switch {
	case slices.Contains(types, "EPIC"):
		return nil, errors.New(c.Action.ID + " lists epics from GitLab 18.1; on this instance use group.epic_list")
	case len(types) > 1:
		return nil, errors.New(
			c.Action.ID + " takes several types from GitLab 18.1; on this instance give one, or none",
		)
	case len(types) == 1:
		c.Args.Set("issue_type", strings.ToLower(types[0]))
	}
	if c.Args.Has("in") {
		c.Args.Set("in", strings.ToLower(strings.Join(c.Args.Strings("in"), ",")))
	}
	titles := c.Args.Strings("milestone")
	if len(titles) > 1 {
		return nil, errors.New(c.Action.ID + " takes several milestones from GitLab 18.1; on this instance give one")
	}
	if titles != nil {
		c.Args.Set("milestone", titles[0])
	}

	original := maps.Clone(c.Args)
	c.Args["project_id"] = c.Args["full_path"]
	reply, err := c.Send(ctx)
	if gitlab.StatusOf(err) != http.StatusNotFound {
		return reply, err
	}
	c.Args = original
	c.Args["group_id"] = c.Args["full_path"]
	c.Notice("Before GitLab 18.1, a group's list has the items of all its projects, and no epics.")
	return c.Send(ctx)
}

func olderEpicFields(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	if c.Args.Has("state_event") {
		c.Args.Set("state_event", strings.ToLower(c.Args.String("state_event")))
	}
	// GitLab keeps a date that is not marked as fixed, but goes on showing that of the milestones.
	for _, date := range [...]string{"start_date", "due_date"} {
		switch {
		case c.Args.Has("dates_fixed"):
			c.Args[date+"_is_fixed"] = c.Args["dates_fixed"]
		case c.Args.Has(date), clears(c, date):
			c.Args.Set(date+"_is_fixed", true)
		}
	}
	switch {
	case c.Args.Has("parent_iid"):
		group := cmp.Or(c.Args["parent_path"], c.Args["group_id"])
		parent, err := c.Get(ctx, "group.rest_epic_get",
			jsonobj.Object{"group_id": group, "epic_iid": c.Args["parent_iid"]})
		if err != nil {
			return nil, err
		}
		c.Args.Set("parent_id", parent.Get("id"))
	case clears(c, "parent_iid"):
		c.Args.Set("parent_id", nil)
	case c.Args.Has("parent_path"):
		return nil, errParentWithoutIID
	}
	return c.Send(ctx)
}

func olderEpicIssues(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	c.Notice("Before GitLab 18.1 this lists issues only; group.epic_get_links lists the child epics.")
	return c.Send(ctx)
}

func issueID(ctx context.Context, c *engine.Call, project, iid string) (int64, error) {
	issue, err := c.Get(ctx, "issue.get", jsonobj.Object{"project_id": project, "issue_iid": iid})
	return issue.Get("id").Int(), err
}

func olderEpicAdopt(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	id, err := issueID(ctx, c, c.Args["project_id"], c.Args["issue_iid"])
	if err != nil {
		return nil, err
	}
	c.Args.Set("issue_id", id)
	return c.Send(ctx)
}

// olderEpicLink finds the link between an epic and its issue, which is what GitLab removes or moves.
func olderEpicLink(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	issue, err := issueInEpic(ctx, c, c.Args["project_id"], c.Args["issue_iid"])
	if err != nil {
		return nil, err
	}
	c.Args.Set("epic_issue_id", issue.Get("epic_issue_id"))
	if !c.Args.Has("adjacent_iid") {
		return c.Send(ctx)
	}
	neighbour, err := issueInEpic(ctx, c, cmp.Or(c.Args["adjacent_path"], c.Args["project_id"]), c.Args["adjacent_iid"])
	if err != nil {
		return nil, err
	}
	// GitLab's names say where the neighbour goes.
	place := "move_before_id"
	if c.Args.String("relative_position") == "BEFORE" {
		place = "move_after_id"
	}
	c.Args.Set(place, neighbour.Get("epic_issue_id"))
	reply, err := c.Send(ctx)
	if err == nil {
		reply.JSON = issue // GitLab answers with a page of the epic's issues
	}
	return reply, err
}

func issueInEpic(ctx context.Context, c *engine.Call, project, iid string) (gjson.Result, error) {
	id, err := issueID(ctx, c, project, iid)
	if err != nil {
		return gjson.Result{}, err
	}
	for issue, err := range c.Items(ctx, "group.rest_epic_issues", c.Args.Pick("group_id", "epic_iid")) {
		if err != nil || issue.Get("id").Int() == id {
			return jsonobj.Clone(issue), err
		}
	}
	return gjson.Result{}, notInEpic(iid)
}

// olderEpicNotes applies filter, which keeps what people wrote unless the caller says otherwise.
func olderEpicNotes(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	filter := c.Args.String("filter")
	reply, err := c.Send(ctx)
	if err != nil || filter == "ALL_NOTES" {
		return reply, err
	}
	reply.JSON = jsonobj.List(slices.DeleteFunc(reply.JSON.Array(), func(item gjson.Result) bool {
		system := item.Get("system").Bool() || item.Get("notes.0.system").Bool()
		return system != (filter == "ONLY_ACTIVITY")
	}))
	return reply, nil
}
