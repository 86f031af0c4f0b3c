package demo

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

type repository struct {
	commits  []*commit
	branches map[string]*commit
}

func repositoryOf(project object) *repository { return project[".repository"].(*repository) }

func (c *call) repository() *repository { return repositoryOf(c.project) }

// apply carries the changes between two commits over to a third. It works on
// whole files: one that both sides changed is a conflict.
func apply(from, to, onto *commit) (files map[string]string, ok bool) {
	files = maps.Clone(onto.tree())
	for _, name := range changedPaths(from.tree(), to.tree()) {
		content, kept := to.tree()[name]
		if files[name] != from.tree()[name] && files[name] != content {
			return nil, false
		}
		files[name] = content
		if !kept {
			delete(files, name)
		}
	}
	return files, true
}

func (c *call) newCommit(message string, files map[string]string, parents ...*commit) *commit {
	k := c.commits.add(files, parents)
	k.sha = hash(k.order, message)
	title, _, _ := strings.Cut(message, "\n")
	k.fields = object{
		"id":              k.sha,
		"short_id":        k.sha[:8],
		"title":           title,
		"message":         message,
		"created_at":      c.timestamp(),
		"trailers":        object{},
		"web_url":         c.link("commit", k.sha),
		"author_name":     c.actor["name"],
		"author_email":    email(c.actor),
		"authored_date":   c.timestamp(),
		"committer_name":  c.actor["name"],
		"committer_email": email(c.actor),
		"committed_date":  c.timestamp(),
		"parent_ids":      each(k.parents, func(p *commit) string { return p.sha }),
	}
	c.repository().commits = append(c.repository().commits, k)
	return k
}

// push moves a branch, with all that follows from it: an event, a pipeline and new versions of merge requests.
func (c *call) push(branch string, head *commit) {
	c.repository().branches[branch] = head
	c.event("pushed to", nil)["push_data"] = object{
		"action":       "pushed",
		"ref_type":     "branch",
		"ref":          branch,
		"commit_count": 1,
		"commit_to":    head.sha,
		"commit_title": head.fields["title"],
	}
	if _, ok := head.files[".gitlab-ci.yml"]; ok && !c.generating {
		c.queuePipeline(branch, head)
	}
	c.refreshMergeRequests(branch)
}

// lookup finds the commit of a branch, tag or abbreviated id; "" is the default branch.
func (c *call) lookup(ref string) *commit {
	if ref == "" || ref == "HEAD" {
		ref = c.project.str("default_branch")
	}
	head := c.repository().branches[strings.TrimPrefix(ref, "refs/heads/")]
	if head != nil {
		return head
	}
	tag := find(c.project.list(".tags"), "name", strings.TrimPrefix(ref, "refs/tags/"))
	if tag != nil {
		ref = tag.str("target")
	}
	for _, k := range slices.Backward(c.repository().commits) {
		if len(ref) >= 7 && strings.HasPrefix(k.sha, ref) {
			return k
		}
	}
	return nil
}

func (c *call) commit(ref string) *commit {
	k := c.lookup(ref)
	if k == nil {
		panic(notFound("Commit"))
	}
	return k
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

func binary(content string) bool { return strings.Contains(content, "\x00") }

func blobID(content string) string { return hash(fmt.Sprintf("blob %d\x00%s", len(content), content)) }
