package workflow

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

const (
	reviewOverhead    = 1500 // bytes of a review's fixed fields and notices
	reviewMargin      = 16   // the share of the budget that is kept free, as sizes are estimates
	descriptionShare  = 4
	threadsLeaveShare = 4 // of the room, for the files
	maxLinkedIssues   = 20
	maxNewCommits     = 20
	listRowOverhead   = 60 // bytes around one linked issue or commit
)

type reviewInput struct {
	Paths     []string `json:"paths"`
	SinceSHA  string   `json:"since_sha"`
	StartFile int      `json:"start_file"`
	SHA       string   `json:"sha"` // the head that start_file counts in
	NamesOnly bool     `json:"names_only"`
}

// goesOn reports whether the caller continues an earlier result.
func (in reviewInput) goesOn() bool { return in.StartFile > 0 }

// whole is false for a caller who narrows the files or goes on to further ones, and so has seen the rest.
func (in reviewInput) whole() bool { return len(in.Paths) == 0 && !in.goesOn() }

func (in reviewInput) skipped() int { return max(0, in.StartFile-1) }

// wants reports whether a file is among the caller's paths, which are files, folders or globs.
func (in reviewInput) wants(file string) bool {
	return len(in.Paths) == 0 || slices.ContainsFunc(in.Paths, func(wanted string) bool {
		wanted = cleanPath(wanted)
		whole, _ := path.Match(wanted, file)
		base, _ := path.Match(wanted, path.Base(file))
		return whole || base || strings.HasPrefix(file+"/", strings.TrimRight(wanted, "/*")+"/")
	})
}

// A review is the result of review_context. A count that could not be had is nil.
type review struct {
	IID              int64            `json:"iid"`
	Title            string           `json:"title"`
	State            string           `json:"state"`
	Author           string           `json:"author"`
	Reviewers        []string         `json:"reviewers"`
	Labels           []string         `json:"labels"`
	SourceProject    string           `json:"source_project"`
	SourceBranch     string           `json:"source_branch"`
	TargetBranch     string           `json:"target_branch"`
	SHA              string           `json:"sha"`
	SinceSHA         string           `json:"since_sha"`
	WebURL           string           `json:"web_url"`
	Blockers         []string         `json:"blockers"`
	PipelineID       int64            `json:"pipeline_id,omitempty"`
	PipelineStatus   string           `json:"pipeline_status"`
	PipelineOutdated bool             `json:"pipeline_outdated"`
	ApprovedBy       []string         `json:"approved_by"`
	ApprovalsLeft    *int64           `json:"approvals_left"`
	FilesCount       *int             `json:"files_count"`
	Added            *int             `json:"added"`
	Removed          *int             `json:"removed"`
	UnresolvedCount  *int             `json:"unresolved_count"`
	Description      string           `json:"description,omitempty"`
	Issues           []linkedIssue    `json:"issues"`
	NewCommits       []newCommit      `json:"new_commits"`
	Threads          []reviewedThread `json:"unresolved_threads"`
	Files            []reviewedFile   `json:"files"`
	OtherFiles       string           `json:"other_files,omitempty"`
}

type linkedIssue struct {
	Reference string `json:"reference"`
	Title     string `json:"title"`
	State     string `json:"state"`
	Closes    bool   `json:"closes"`
}

// reviewContext gathers what a reviewer needs. Threads get room first, then the names of the files, then their patches.
func reviewContext(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	var in reviewInput
	if err := c.Decode(&in); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	reads := startReview(ctx, c, in)
	mr, err := reads.mr.Wait()
	if err != nil {
		return nil, err
	}
	result := reviewOf(mr)
	if !strings.HasPrefix(result.SHA, in.SHA) {
		return nil, fmt.Errorf("the merge request has changed: its head is now %s. Start again without sha and "+
			"start_file", result.SHA)
	}
	result.addStatus(ctx, c, in, mr, reads)
	diff, diffErr := reads.diff.Wait()
	if diffErr != nil && in.SinceSHA != "" {
		return nil, diffErr
	}
	result.SinceSHA = diff.since
	result.NewCommits = diff.commits
	room := c.Budget() - c.Budget()/reviewMargin - reviewOverhead - result.sizeOfTexts()
	if !in.goesOn() {
		c.Notice("A patch line starts with its number in the new file, or in the old one if it was removed (-).")
		room -= result.addThreads(ctx, c, in, mr, reads, room-room/threadsLeaveShare)
	}
	result.addFiles(c, mr, diff.files, diffErr, room)
	return engine.ReplyOf(result), nil
}

// reviewReads are the reads of a review that run side by side. Those that the input makes needless are nil.
type reviewReads struct {
	mr, approvals   *engine.Task[gjson.Result]
	threads, closed *engine.Task[[]gjson.Result]
	diff            *engine.Task[reviewedDiff]
}

// A reviewedDiff is the part of a merge request's change that the caller asked for.
type reviewedDiff struct {
	files   *changes
	code    map[string]string // around each unresolved thread that a patch shows, by the thread's id
	since   string
	commits []newCommit
}

func startReview(ctx context.Context, c *engine.Call, in reviewInput) reviewReads {
	args := mergeRequestOf(c)
	reads := reviewReads{mr: startGet(ctx, c, "merge_request.get", args)}
	if in.whole() {
		reads.approvals = startGet(ctx, c, "merge_request.approval_config", args)
		reads.closed = startList(ctx, c, "merge_request.issues_closed", args)
	}
	if !in.goesOn() || namesLastReview(in.SinceSHA) {
		reads.threads = startList(ctx, c, "mr_review.discussion_list", args)
	}
	files := &changes{reviewInput: in, budget: c.Budget()}
	started := reads
	reads.diff = engine.Start(func() (reviewedDiff, error) {
		if in.SinceSHA != "" {
			return readDiffSince(ctx, c, files, started)
		}
		return readWholeDiff(ctx, c, files, started)
	})
	return reads
}

func readWholeDiff(ctx context.Context, c *engine.Call, files *changes, reads reviewReads) (reviewedDiff, error) {
	diff := reviewedDiff{files: files, code: map[string]string{}}
	threadsByPath := sync.OnceValue(func() map[string][]gjson.Result {
		if reads.threads == nil {
			return nil
		}
		threads, _ := reads.threads.Wait() // addThreads reports a failure
		mr, _ := reads.mr.Wait()
		return currentThreadsByPath(threads, mr)
	})
	for entry, err := range c.Items(ctx, "mr_review.changes_get", mergeRequestOf(c)) {
		if err != nil {
			return diff, err
		}
		files.add(entry)
		for _, thread := range threadsByPath()[entry.Get("new_path").Str] {
			diff.code[thread.Get("id").Str] = placeOf(thread).inPatch(changeOf(entry).File)
		}
	}
	return diff, nil
}

func reviewOf(mr gjson.Result) *review {
	return &review{
		IID:            mr.Get("iid").Int(),
		Title:          mr.Get("title").Str,
		State:          mr.Get("state").Str,
		Author:         mr.Get("author.username").Str,
		Reviewers:      textsAt(mr, "reviewers.#.username"),
		Labels:         textsAt(mr, "labels"),
		SourceBranch:   mr.Get("source_branch").Str,
		TargetBranch:   mr.Get("target_branch").Str,
		SHA:            mr.Get("sha").Str,
		WebURL:         mr.Get("web_url").Str,
		PipelineID:     mr.Get("head_pipeline.id").Int(),
		PipelineStatus: mr.Get("head_pipeline.status").Str,
	}
}

// addStatus adds all but the threads and files.
func (r *review) addStatus(ctx context.Context, c *engine.Call, in reviewInput, mr gjson.Result, reads reviewReads) {
	if r.PipelineID != 0 {
		current, err := ranFor(ctx, c, mr, r.SHA)
		c.Gap("whether the pipeline is for the head commit", err)
		r.PipelineOutdated = err == nil && !current
	}
	if r.PipelineOutdated {
		c.Warn("The pipeline is outdated: it ran for an earlier commit. pipeline.wait waits for the head's.")
		mr = jsonobj.Of(mr).Without("head_pipeline").Parsed()
	}
	settled := engine.Start(func() ([]string, error) { return settledCauses(ctx, c, mr), nil })
	defer func() { r.Blockers, _ = settled.Wait() }()
	r.SourceProject = forkOf(ctx, c, mr)
	if !in.whole() {
		return
	}
	description := mr.Get("description").Str
	r.Description = excerpt(description, c.Budget()/descriptionShare)
	if cost(description) > c.Budget()/descriptionShare {
		c.Notice("The description is cut: merge_request.get has all of it.")
	}
	r.Issues = linkedIssues(ctx, c, mr, reads)
	approvals, err := reads.approvals.Wait()
	c.Gap("the approvals", err)
	r.ApprovedBy = textsAt(approvals, "approved_by.#.user.username")
	left := approvals.Get("approvals_left")
	if left.Type == gjson.Number {
		r.ApprovalsLeft = new(left.Int())
	}
}

// forkOf names the project that has the source branch, if that is not the merge request's own.
func forkOf(ctx context.Context, c *engine.Call, mr gjson.Result) string {
	id := forkID(mr)
	if id == 0 {
		return ""
	}
	// A private fork cannot be read, and then its id has to do.
	fork, _ := c.Get(ctx, "project.get", jsonobj.Object{}.With("project_id", id))
	return cmp.Or(fork.Get("path_with_namespace").Str, fmt.Sprint(id))
}

func linkedIssues(ctx context.Context, c *engine.Call, mr gjson.Result, reads reviewReads) []linkedIssue {
	var issues []linkedIssue
	add := func(found []gjson.Result, closes bool) {
		for _, issue := range found {
			reference := issueReference(issue, mr)
			if !slices.ContainsFunc(issues, func(known linkedIssue) bool { return known.Reference == reference }) {
				issues = append(issues, linkedIssue{reference, issue.Get("title").Str, issue.Get("state").Str, closes})
			}
		}
	}
	closing, err := reads.closed.Wait()
	add(closing, true)
	text := mr.Get("title").Str + "\n" + mr.Get("description").Str
	mentionsMore := len(issueMention().FindAllStringIndex(text, len(closing)+1)) > len(closing)
	if mentionsMore || gitlab.StatusOf(err) != http.StatusNotFound {
		c.Gap("the issues that it closes", err)
	}
	if mentionsMore {
		mentioned, err := mentionedIssues(ctx, c, text)
		c.Gap("the issues that it mentions", err)
		add(mentioned, false)
	}
	if len(issues) > maxLinkedIssues {
		c.Notice("%d more linked issues are left out: merge_request.related_issues has all.",
			len(issues)-maxLinkedIssues)
	}
	return issues[:min(len(issues), maxLinkedIssues)]
}

// mentionedIssues asks GitLab. Before 17.1 it has no such route, and the text's own #numbers have to do.
func mentionedIssues(ctx context.Context, c *engine.Call, text string) ([]gjson.Result, error) {
	if c.Profile(ctx).AtLeast("17.1") {
		issues, err := readList(ctx, c, "merge_request.related_issues", mergeRequestOf(c))
		if gitlab.StatusOf(err) != http.StatusNotFound { // as where the version is unknown, and older
			return issues, err
		}
	}
	var iids []string
	for _, match := range ownIssueMention().FindAllStringSubmatch(text, maxLinkedIssues) {
		iids = append(iids, match[1])
	}
	if iids == nil {
		return nil, nil
	}
	return readList(ctx, c, "issue.list", c.Args.Pick("project_id").With("iids", iids))
}

var ownIssueMention = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\B#([1-9]\d{0,8})\b`) })

var issueMention = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(#|/issues/|/work_items/)\d`) })

func issueReference(issue, mr gjson.Result) string {
	switch {
	case !issue.Get("iid").Exists(): // of an external tracker
		return issue.Get("id").String()
	case issue.Get("project_id").Int() == mr.Get("project_id").Int():
		return "#" + issue.Get("iid").String()
	}
	return issue.Get("web_url").Str
}

func (r *review) sizeOfTexts() int {
	size := cost(r.Description)
	for _, issue := range r.Issues {
		size += listRowOverhead + len(issue.Reference) + cost(issue.Title)
	}
	for _, commit := range r.NewCommits {
		size += listRowOverhead + len(commit.Author) + cost(commit.Title)
	}
	return size
}

// addThreads returns the room that the threads took.
func (r *review) addThreads(
	ctx context.Context, c *engine.Call, in reviewInput, mr gjson.Result, reads reviewReads, room int,
) int {
	all, err := reads.threads.Wait()
	c.Gap("all threads", err)
	var open []gjson.Result
	for _, thread := range all {
		if isUnresolved(thread) && in.wants(placeOf(thread).path) {
			open = append(open, thread)
		}
	}
	if err == nil {
		r.UnresolvedCount = new(len(open))
	}
	diff, _ := reads.diff.Wait() // addFiles reports a failure
	code := codeAround(ctx, c, open, diff.code)
	shown, spent := fitThreads(c, open, code, mr, room)
	r.Threads = shown
	return spent
}

func (r *review) addFiles(c *engine.Call, mr gjson.Result, files *changes, readErr error, room int) {
	c.Gap("all changed files", readErr)
	count := mr.Get("changes_count").Str
	if strings.HasSuffix(count, "+") {
		c.Warn("Incomplete: %s files changed, and GitLab leaves out those past its limit. "+
			"Only a git checkout shows them.", count)
	}
	r.Files, r.OtherFiles = files.fit(c, r.SHA, room)
	all := files.all()
	switch {
	case readErr != nil:
		return
	case len(all) == 0 && isBeingPrepared(mr):
		c.Warn("Incomplete: GitLab is still preparing the diff; try again shortly.")
		return
	case len(all) == 0 && len(files.Paths) > 0:
		c.Notice("No changed file matches paths.")
	}
	added, removed := 0, 0
	var withheld []string
	for _, f := range all {
		added += f.added
		removed += f.removed
		if f.withheld {
			withheld = append(withheld, f.NewPath)
		}
	}
	if withheld != nil {
		c.Warn("Incomplete: GitLab withheld the diff of %s as too large, so added and removed do not count it. "+
			"repository.file_get reads a file at either ref.", someNames(withheld))
	}
	r.FilesCount = new(len(all))
	r.Added = &added
	r.Removed = &removed
}

// isBeingPrepared tells a merge request so new that GitLab has not worked out its diff.
func isBeingPrepared(mr gjson.Result) bool { return mr.Get("detailed_merge_status").Str == "preparing" }
