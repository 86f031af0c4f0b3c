package demo

import (
	"cmp"
	"net/http"
	"path"
	"strings"
)

func (g *GitLab) reviewerRoutes() {
	g.list(inMR+"/reviewers", func(c *call) []object {
		return each(c.owner.list("reviewers"), func(user object) object {
			state := cmp.Or(c.owner.obj(".review_states").str(user.str("id")), "unreviewed")
			return object{"user": user, "state": state, "created_at": c.owner["created_at"]}
		})
	})
	g.handle("GET "+inMR+"/approvals", approvals)
	g.handle("POST "+inMR+"/approve", func(c *call) any {
		c.checkSHA()
		if c.hasApproved(c.owner) || c.owner.str("state") == "merged" { // lib/api/merge_request_approvals.rb
			panic(refuse(http.StatusUnauthorized, "401 Unauthorized"))
		}
		c.owner.add(".approvers", c.actor)
		c.setReviewState(c.owner, "approved")
		c.systemNote(c.owner, "approved this merge request")
		c.event("approved", c.owner)
		return approvals(c)
	})
	g.handle("POST "+inMR+"/unapprove", func(c *call) any {
		if !c.hasApproved(c.owner) {
			panic(refuse(http.StatusNotFound, "404 Not Found"))
		}
		c.owner.remove(".approvers", "id", c.actor.str("id"))
		c.setReviewState(c.owner, "unapproved")
		c.systemNote(c.owner, "unapproved this merge request")
		return approvals(c)
	})
}

func (c *call) hasApproved(mr object) bool {
	return find(mr.list(".approvers"), "id", c.actor.str("id")) != nil
}

func (c *call) setReviewState(mr object, state string) {
	mr.obj(".review_states")[c.actor.str("id")] = state
}

func approvals(c *call) any {
	approvers := c.owner.list(".approvers")
	return object{
		"approved":          len(approvers) > 0,
		"user_has_approved": c.hasApproved(c.owner),
		"user_can_approve":  !c.hasApproved(c.owner),
		"approved_by":       each(approvers, func(user object) object { return object{"user": user} }),
	}
}

func (c *call) requestReview(mr, reviewer object) {
	delete(mr.obj(".review_states"), reviewer.str("id"))
	c.systemNote(mr, "requested review from @"+reviewer.str("username"))
}

// requestChanges follows app/services/merge_requests/update_reviewer_state_service.rb: only a reviewer can.
func (c *call) requestChanges(mr object) bool {
	if find(mr.list("reviewers"), "id", c.actor.str("id")) == nil {
		return false
	}
	mr.remove(".approvers", "id", c.actor.str("id"))
	c.setReviewState(mr, "requested_changes")
	c.systemNote(mr, "requested changes")
	return true
}

// reviewFields returns the GraphQL mutations about reviews.
func (c *call) reviewFields() object {
	mergeRequestOf := func(input object) object {
		c.signedIn()
		project := find(c.root.list(".projects"), "path_with_namespace", input.str("projectPath"))
		mr := find(project.list(".merge_requests"), "iid", input.str("iid"))
		if mr == nil {
			panic(queryError("The resource does not exist or you don't have permission to perform this action"))
		}
		return mr
	}
	outcome := func(done bool) object {
		if done {
			return object{"errors": []string{}}
		}
		return object{"errors": []string{"Reviewer not found"}}
	}
	return object{
		"mergeRequestReviewerRereview": resolver(func(args object) any {
			mr := mergeRequestOf(args.obj("input"))
			reviewer := find(mr.list("reviewers"), "id", path.Base(args.obj("input").str("userId")))
			if reviewer != nil {
				c.requestReview(mr, reviewer)
			}
			return outcome(reviewer != nil)
		}),
		"mergeRequestRequestChanges": resolver(func(args object) any {
			if !c.since("18.10") {
				panic(queryError("Field 'mergeRequestRequestChanges' doesn't exist on type 'Mutation'"))
			}
			return outcome(c.requestChanges(mergeRequestOf(args.obj("input"))))
		}),
	}
}

func mergeRequestNode(mr object) object {
	node := object{
		"iid":          mr.str("iid"),
		"commitCount":  len(latestVersion(mr).list(".commits")),
		"approvedBy":   object{"nodes": mr.list(".approvers")},
		"createdAt":    graphQLTime(mr.str("created_at")),
		"mergedAt":     graphQLTime(mr.str("merged_at")),
		"headPipeline": nil,
	}
	pipeline := mr.obj(".head_pipeline")
	if pipeline != nil {
		node["headPipeline"] = object{
			"id":                    pipelineGlobalID(pipeline),
			"status":                strings.ToUpper(pipeline.str("status")),
			"sha":                   pipeline["sha"],
			"mergeRequestEventType": nil,
		}
	}
	return node
}
