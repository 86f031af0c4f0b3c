package workflow

import (
	"cmp"
	"context"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

type inboxResult struct {
	Shown           inboxCounts   `json:"shown"`
	ReviewRequests  []inboxReview `json:"review_requests"`
	MyMergeRequests []inboxOwn    `json:"my_merge_requests"`
	AssignedIssues  []inboxIssue  `json:"assigned_issues"`
	Todos           []inboxTodo   `json:"todos"`
}

// inboxCounts has nil for a list that could not be read.
type inboxCounts struct {
	ReviewRequests  *int `json:"review_requests,omitempty"`
	MyMergeRequests *int `json:"my_merge_requests,omitempty"`
	AssignedIssues  *int `json:"assigned_issues,omitempty"`
	Todos           *int `json:"todos,omitempty"`
}

type inboxItem struct {
	ProjectID int64  `json:"project_id"`
	Project   string `json:"project"`
	IID       int64  `json:"iid"`
	Title     string `json:"title"`
	UpdatedAt string `json:"updated_at"`
	WebURL    string `json:"web_url"`
}

type inboxReview struct {
	inboxItem
	Author string `json:"author"`
	Draft  bool   `json:"draft"`
}

type inboxOwn struct {
	inboxItem
	Reviewers []string `json:"reviewers"`
	Blockers  []string `json:"blockers"`
}

type inboxIssue struct {
	inboxItem
	Labels  []string `json:"labels"`
	DueDate string   `json:"due_date"`
}

type inboxTodo struct {
	ID        int64  `json:"id"`
	Action    string `json:"action"`
	Title     string `json:"title"`
	Author    string `json:"author"`
	CreatedAt string `json:"created_at"`
	TargetURL string `json:"target_url"`
}

// An inboxList is the first page of one of the inbox's lists.
type inboxList struct {
	name string
	rest string // the call that has all of it
	page *engine.Task[*engine.Reply]
}

// inbox lists what waits for the caller, across projects.
func inbox(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	page := jsonobj.Object{}.With("per_page", c.Args.Int("limit"))
	open := page.With("state", "opened").With("order_by", "updated_at")
	start := func(name, id string, args jsonobj.Object) inboxList {
		list := inboxList{name: name, rest: id}
		if args.Has("scope") {
			list.rest += " with scope=" + args.String("scope")
		}
		list.page = engine.Start(func() (*engine.Reply, error) { return c.Do(ctx, id, args) })
		return list
	}
	reviews := start("review_requests", "merge_request.list_global", open.With("scope", "reviews_for_me"))
	mine := start("my_merge_requests", "merge_request.list_global", open.With("scope", "created_by_me"))
	issues := start("assigned_issues", "issue.list_all", open.With("scope", "assigned_to_me"))
	todos := start("todos", "user.todo_list", page)

	var result inboxResult
	result.ReviewRequests, result.Shown.ReviewRequests = inboxRows(c, reviews, func(mr gjson.Result) inboxReview {
		return inboxReview{inboxItemOf(mr), mr.Get("author.username").Str, mr.Get("draft").Bool()}
	})
	result.MyMergeRequests, result.Shown.MyMergeRequests = inboxRows(c, mine, func(mr gjson.Result) inboxOwn {
		return inboxOwn{inboxItemOf(mr), textsAt(mr, "reviewers.#.username"), causes(mr)}
	})
	result.AssignedIssues, result.Shown.AssignedIssues = inboxRows(c, issues, func(issue gjson.Result) inboxIssue {
		return inboxIssue{inboxItemOf(issue), textsAt(issue, "labels"), issue.Get("due_date").Str}
	})
	result.Todos, result.Shown.Todos = inboxRows(c, todos, inboxTodoOf)
	if result.Shown == (inboxCounts{}) {
		_, err := mine.page.Wait()
		return nil, err
	}
	return engine.ReplyOf(result), nil
}

func inboxRows[Row any](c *engine.Call, list inboxList, rowOf func(gjson.Result) Row) (rows []Row, count *int) {
	reply, err := list.page.Wait()
	if err != nil {
		c.Gap(list.name, err)
		return nil, nil
	}
	for _, item := range reply.JSON.Array() {
		rows = append(rows, rowOf(item))
	}
	if reply.Paging != nil && reply.Paging.Next != nil {
		c.Notice("There are more %s: raise limit, or use %s.", list.name, list.rest)
	}
	return rows, new(len(rows))
}

func inboxItemOf(item gjson.Result) inboxItem {
	project := item.Get("references.full").Str
	end := strings.LastIndexAny(project, "#!")
	if end >= 0 {
		project = project[:end]
	}
	return inboxItem{
		ProjectID: item.Get("project_id").Int(),
		Project:   project,
		IID:       item.Get("iid").Int(),
		Title:     item.Get("title").Str,
		UpdatedAt: item.Get("updated_at").Str,
		WebURL:    item.Get("web_url").Str,
	}
}

func inboxTodoOf(todo gjson.Result) inboxTodo {
	return inboxTodo{
		ID:        todo.Get("id").Int(),
		Action:    todo.Get("action_name").Str,
		Title:     cmp.Or(todo.Get("target.title").Str, todo.Get("body").Str),
		Author:    todo.Get("author.username").Str,
		CreatedAt: todo.Get("created_at").Str,
		TargetURL: todo.Get("target_url").Str,
	}
}
