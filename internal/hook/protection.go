package hook

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

const noAccess = 0

// branchRights are what a protected branch gives to a role on every tier.
var branchRights = []string{"push", "merge"}

// newProtection names the way to change a branch's rule that exists, and tells of grants that GitLab left out.
func newProtection(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	reply, err := c.Send(ctx)
	if gitlab.StatusOf(err) == http.StatusConflict && c.Args.Has("branch_name") {
		return nil, fmt.Errorf("%w\nbranch.update_protected changes push_access_level and merge_access_level on every "+
			"tier, without lifting the protection", err)
	}
	if err != nil {
		return nil, err
	}
	for _, right := range []string{"push", "merge", "create"} {
		if !allGranted(reply.JSON, right, c.Args.Get("allowed_to_"+right).Array()) {
			c.Warn("The rule was made, but without all of allowed_to_%s. Free ignores it, and takes one role "+
				"in %[1]s_access_level; deploy keys need GitLab 17.5, or 18.10 on Free.", right)
		}
	}
	return reply, nil
}

// A grant is an entry of allowed_to_push or allowed_to_merge.
type grant struct {
	ID          int64 `json:"id,omitempty"`
	AccessLevel *int  `json:"access_level,omitempty"`
	Destroy     bool  `json:"_destroy,omitempty"`
}

// protectionRoles changes which role may push or merge. Premium does that in place. Free accepts the
// same request and ignores it (lib/api/protected_branches.rb), so there the rule is made anew.
func protectionRoles(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	levels := map[string]int{}
	for _, right := range branchRights {
		if !c.Args.Has(right + "_access_level") {
			continue
		}
		if c.Args.Has("allowed_to_" + right) {
			return nil, fmt.Errorf("give %s_access_level or allowed_to_%[1]s, not both", right)
		}
		levels[right] = c.Args.Int(right + "_access_level")
	}
	if len(levels) > 0 {
		if err := grantLevels(ctx, c, levels); err != nil {
			return nil, err
		}
	}
	reply, err := c.Send(ctx)
	if err != nil {
		return nil, err
	}
	for _, right := range branchRights {
		grants := c.Args.Get("allowed_to_" + right).Array()
		_, isLevel := levels[right]
		if isLevel || allGranted(reply.JSON, right, grants) {
			continue
		}
		// The one role that is to stay can still be had.
		grants = slices.DeleteFunc(grants, func(g gjson.Result) bool { return g.Get("_destroy").Bool() })
		if len(grants) != 1 || !isRole(grants[0]) {
			return nil, fmt.Errorf("GitLab ignored allowed_to_%s, which needs Premium. "+
				"On Free one role has the right: set it with %[1]s_access_level", right)
		}
		levels[right] = int(grants[0].Get("access_level").Int())
	}
	for right, level := range levels {
		if !slices.Equal(rolesOf(reply.JSON, right), []int{level}) {
			return replaceRule(ctx, c, reply.JSON, levels)
		}
	}
	return reply, nil
}

// grantLevels puts each level in place of the rule's present roles. Grants to people, groups and keys stay.
func grantLevels(ctx context.Context, c *engine.Call, levels map[string]int) error {
	rule, err := c.Get(ctx, "branch.get_protected", c.Args.Pick("project_id", "branch_name"))
	if err != nil {
		return err
	}
	for right, level := range levels {
		var grants []grant
		for _, entry := range rule.Get(right + "_access_levels").Array() {
			if isRole(entry) && int(entry.Get("access_level").Int()) != level {
				grants = append(grants, grant{ID: entry.Get("id").Int(), Destroy: true})
			}
		}
		if !slices.Contains(rolesOf(rule, right), level) {
			grants = append(grants, grant{AccessLevel: &level})
		}
		if grants != nil {
			c.Args.Set("allowed_to_"+right, grants)
		}
	}
	return nil
}

var grantees = []string{"user_id", "group_id", "deploy_key_id", "member_role_id"}

func isRole(entry gjson.Result) bool {
	hasGrantee := slices.ContainsFunc(grantees, func(field string) bool { return entry.Get(field).Int() != 0 })
	return entry.Get("access_level").Type == gjson.Number && !hasGrantee
}

func rolesOf(rule gjson.Result, right string) (levels []int) {
	for _, entry := range rule.Get(right + "_access_levels").Array() {
		if isRole(entry) {
			levels = append(levels, int(entry.Get("access_level").Int()))
		}
	}
	return levels
}

func allGranted(rule gjson.Result, right string, grants []gjson.Result) bool {
	return !slices.ContainsFunc(grants, func(asked gjson.Result) bool { return !isGranted(rule, right, asked) })
}

// isGranted reports whether the rule shows what an entry of allowed_to_push or allowed_to_merge asked for.
func isGranted(rule gjson.Result, right string, asked gjson.Result) bool {
	entries := rule.Get(right + "_access_levels")
	has := func(field string) bool {
		same := func(entry gjson.Result) bool { return entry.Get(field).Raw == asked.Get(field).Raw }
		return slices.ContainsFunc(entries.Array(), same)
	}
	switch {
	case !entries.Exists():
		return true // nothing can be told
	case asked.Get("_destroy").Bool():
		return !has("id")
	case isRole(asked):
		return slices.Contains(rolesOf(rule, right), int(asked.Get("access_level").Int()))
	}
	return !slices.ContainsFunc(grantees, func(field string) bool { return asked.Get(field).Exists() && !has(field) })
}

// replaceRule deletes a rule and makes it again. Meanwhile a second rule, which gives nobody a right,
// covers the same branches, so that no failure leaves them open.
func replaceRule(ctx context.Context, c *engine.Call, rule gjson.Result, levels map[string]int) (*engine.Reply, error) {
	named := c.Args.Pick("project_id", "branch_name")
	old := named.With("allow_force_push", rule.Get("allow_force_push").Bool())
	wanted := old.Merged(nil)
	for _, right := range branchRights {
		roles := rolesOf(rule, right)
		if len(roles) != 1 || len(rule.Get(right+"_access_levels").Array()) != 1 {
			return nil, fmt.Errorf("the roles were not changed: on Free the rule must be made anew, which would lose "+
				"its further entries for who may %s. Change it in the project's Settings > Repository", right)
		}
		old.Set(right+"_access_level", roles[0])
		wanted.Set(right+"_access_level", roles[0])
	}
	for right, level := range levels {
		wanted.Set(right+"_access_level", level)
	}

	cover := named.With("branch_name", named.String("branch_name")+"*")
	closed := cover.With("push_access_level", noAccess).With("merge_access_level", noAccess)
	_, err := c.Do(ctx, "branch.protect", closed)
	coverIsOurs := err == nil
	if !coverIsOurs && gitlab.StatusOf(err) != http.StatusConflict {
		return nil, fmt.Errorf("the roles were not changed, and the branch is protected as before: %w", err)
	}
	reply, protected, err := swapRule(ctx, c, old, wanted)
	if !protected {
		const remedy = "Make the rule again with branch.protect %s, then lift the other with branch.unprotect: %w"
		return nil, fmt.Errorf("the rule may be gone, so the rule %s stays and keeps the branch protected. "+remedy,
			cover.String("branch_name"), wanted.JSON(), err)
	}
	if coverIsOurs {
		if err := c.Undo(ctx, "branch.unprotect", cover); err != nil {
			c.Warn("The temporary rule %s is still there; lift it with branch.unprotect: %v",
				cover.String("branch_name"), err)
		}
	}
	return reply, err
}

// swapRule puts the old rule back if the new one fails, and reports whether one of them is known to be in place.
func swapRule(
	ctx context.Context, c *engine.Call, old, wanted jsonobj.Object,
) (reply *engine.Reply, protected bool, err error) {
	_, err = c.Do(ctx, "branch.unprotect", old.Pick("project_id", "branch_name"))
	if err == nil {
		reply, err = c.Do(ctx, "branch.protect", wanted)
	}
	if err == nil {
		return reply, true, nil
	}
	undoErr := c.Undo(ctx, "branch.protect", old)
	switch {
	case undoErr != nil && gitlab.StatusOf(undoErr) != http.StatusConflict:
		return nil, false, err
	case undoErr != nil && errors.Is(err, gitlab.ErrOutcomeUnknown):
		return nil, true, fmt.Errorf("the branch is protected; branch.get_protected shows by which roles: %w", err)
	}
	return nil, true, fmt.Errorf("the roles were not changed, and the branch is protected as before: %w", err)
}
