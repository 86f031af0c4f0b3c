package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

var errParentWithoutIID = errors.New("parent_path needs parent_iid, the parent's number there")

// namespaceOf returns, as JSON, the path of the call's work item or epic.
func namespaceOf(c *engine.Call) string { return cmp.Or(c.Args["full_path"], c.Args["group_id"]) }

func locate(ctx context.Context, c *engine.Call, path, iid string) (gjson.Result, error) {
	return c.Get(ctx, "issue.work_item_locate", jsonobj.Object{"full_path": path, "work_item_iid": iid})
}

// locateOwn finds the work item or epic that the call names, and makes it the one that is changed.
func locateOwn(ctx context.Context, c *engine.Call) (gjson.Result, error) {
	item, err := locate(ctx, c, namespaceOf(c), cmp.Or(c.Args["work_item_iid"], c.Args["epic_iid"]))
	if err != nil {
		return item, err
	}
	kind := item.Get("work_item_type.name").Str
	if c.Args.Has("epic_iid") && kind != "Epic" {
		return item, fmt.Errorf("item %s of %s is of type %s, not an epic; use the issue.work_item actions",
			c.Args["epic_iid"], namespaceOf(c), kind)
	}
	c.Args.Set("work_item_gid", item.Get("gid"))
	return item, nil
}

func workItem(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	if _, err := locateOwn(ctx, c); err != nil {
		return nil, err
	}
	return c.Send(ctx)
}

// workItemFields turns the type, parent, status and labels of a new or changed item into global ids.
func workItemFields(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	var item gjson.Result
	var err error
	if c.Action.Updates() {
		item, err = locateOwn(ctx, c)
	} else {
		item, err = chooseType(ctx, c)
	}
	if err != nil {
		return nil, err
	}
	for _, set := range []func(context.Context, *engine.Call, gjson.Result) error{setParent, setStatus, setLabels} {
		if err := set(ctx, c, item); err != nil {
			return nil, err
		}
	}
	return c.Send(ctx)
}

// chooseType returns all that is known of the item before it exists.
func chooseType(ctx context.Context, c *engine.Call) (gjson.Result, error) {
	types, err := c.Do(ctx, "issue.work_item_type_list", jsonobj.Object{"full_path": namespaceOf(c)})
	if err != nil {
		return gjson.Result{}, err
	}
	name := "Issue"
	if c.Args.Has("group_id") { // as the epic rows call the namespace
		name = "Epic"
	}
	kind, err := choose(types.JSON, "type", cmp.Or(c.Args.String("type"), name))
	c.Args.Set("type_gid", kind.Get("gid"))
	return gjson.Parse(`{"work_item_type":` + kind.Raw + `}`), err
}

func setParent(ctx context.Context, c *engine.Call, _ gjson.Result) error {
	switch {
	case c.Args.Has("parent_iid"):
		parent, err := locate(ctx, c, cmp.Or(c.Args["parent_path"], namespaceOf(c)), c.Args["parent_iid"])
		c.Args.Set("parent_gid", parent.Get("gid"))
		return err
	case clears(c, "parent_iid"):
		c.Args.Set("parent_gid", nil)
	case c.Args.Has("parent_path"):
		return errParentWithoutIID
	}
	return nil
}

func clears(c *engine.Call, name string) bool { return slices.Contains(c.Args.Strings("clear"), name) }

func setStatus(ctx context.Context, c *engine.Call, item gjson.Result) error {
	if !c.Args.Has("status") {
		return nil
	}
	types, err := c.Do(ctx, "issue.work_item_statuses", jsonobj.Object{"full_path": namespaceOf(c)})
	if err != nil {
		return err
	}
	kind, err := choose(types.JSON, "type", item.Get("work_item_type.name").Str)
	if err != nil {
		return err
	}
	allowed := kind.Get("widget_definitions.#(allowed_statuses).allowed_statuses")
	status, err := choose(allowed, "status for the type "+kind.Get("name").Str, c.Args.String("status"))
	c.Args.Set("status_gid", status.Get("gid"))
	return err
}

// setLabels works out the difference, since GitLab can only add and remove a work item's labels.
func setLabels(ctx context.Context, c *engine.Call, item gjson.Result) error {
	wanted := append(c.Args.Strings("labels"), c.Args.Strings("add_labels")...)
	unwanted := c.Args.Strings("remove_labels")
	replaces := c.Args.Has("labels") || clears(c, "labels")
	var remove []string
	for _, label := range item.Get("labels").Array() {
		same := func(name string) bool { return strings.EqualFold(name, label.Get("name").Str) }
		if slices.ContainsFunc(unwanted, same) || replaces && !slices.ContainsFunc(wanted, same) {
			remove = append(remove, label.Get("gid").Str)
		}
		wanted = slices.DeleteFunc(wanted, same)
	}
	if remove != nil {
		c.Args.Set("remove_label_gids", remove)
	}

	found := engine.Each(ctx, c, wanted, func(ctx context.Context, name string) (gjson.Result, error) {
		args := jsonobj.Object{"full_path": namespaceOf(c)}.With("search", name)
		labels, err := c.Get(ctx, "issue.work_item_labels", args)
		if err != nil {
			return labels, err
		}
		return choose(labels, "label", name)
	})
	var add []string
	for _, label := range found {
		if label.Err != nil {
			return label.Err
		}
		add = append(add, label.Value.Get("gid").Str)
	}
	if add != nil {
		c.Args.Set("label_gids", add) // of a new item
		c.Args.Set("add_label_gids", add)
	}
	return nil
}

// choose picks a candidate by its id or its name, preferring the exact spelling.
func choose(candidates gjson.Result, what, name string) (gjson.Result, error) {
	loose := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", " ")) }
	var near gjson.Result
	for _, candidate := range candidates.Array() {
		own := candidate.Get("name").Str
		switch {
		case own == name:
			return candidate, nil
		case loose(own) == loose(name), candidate.Get("gid").Str == name, candidate.Get("id").Raw == name && name != "":
			near = candidate
		}
	}
	if !near.Exists() {
		return near, fmt.Errorf("there is no %s named %q here, so nothing was changed; candidates: %s",
			what, name, cmp.Or(candidates.Get("#.name").Raw, "[]"))
	}
	return near, nil
}
