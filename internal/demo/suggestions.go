package demo

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// maxSuggestionReach is how many lines a suggestion replaces each way: lib/gitlab/diff/suggestion.rb.
const maxSuggestionReach = 100

// addSuggestions finds the suggestion blocks of a comment on a line of the new file.
func (c *call) addSuggestions(note object) {
	note["suggestions"] = []object{}
	position := note.obj("position")
	line := position.num("new_line")
	if line == 0 || !c.owner.has(".head") {
		return
	}
	lines := splitLines(headOf(c.owner).files[position.str("new_path")])
	body := splitLines(note.str("body"))
	for start, opening := range body {
		fence, reach, isSuggestion := strings.Cut(strings.TrimSpace(opening), "suggestion")
		if !isSuggestion || !strings.HasPrefix(fence, "```") {
			continue
		}
		var above, beneath int
		_, _ = fmt.Sscanf(reach, ":-%d+%d", &above, &beneath) // without a range it is the one line
		from := max(line-min(above, maxSuggestionReach), 1)
		to := min(line+min(beneath, maxSuggestionReach), len(lines))
		block := body[start+1:]
		end := slices.IndexFunc(block, func(text string) bool { return strings.TrimSpace(text) == fence })
		if end >= 0 {
			block = block[:end]
		}
		c.root.add(".suggestions", note.add("suggestions", object{
			"id":             c.nextID("Suggestion"),
			"from_line":      from,
			"to_line":        to,
			"appliable":      true,
			"applied":        false,
			"from_content":   strings.Join(lines[from-1:to], ""),
			"to_content":     strings.Join(block, ""),
			".path":          position["new_path"],
			".merge_request": c.owner,
			".thread":        note[".thread"],
		}))
	}
}

func (g *GitLab) suggestionRoutes() {
	g.handle("PUT /suggestions/{key}/apply", applySuggestion)
}

// applySuggestion commits to the source branch and resolves the thread: app/services/suggestions/apply_service.rb.
func applySuggestion(c *call) any {
	suggestion := must(c.root.list(".suggestions"), "id", c.path("key"), "Suggestion")
	mr := suggestion.obj(".merge_request")
	head := sourceBranchOf(mr)
	path := suggestion.str(".path")
	lines := splitLines(head.tree()[path])
	from := suggestion.num("from_line") - 1
	to := suggestion.num("to_line")
	unchanged := to <= len(lines) && strings.Join(lines[from:to], "") == suggestion.str("from_content")
	if !unchanged || suggestion.is("applied") || mr.str("state") != "opened" {
		panic(refuse(http.StatusBadRequest, "Can't apply this suggestion."))
	}
	files := maps.Clone(head.files)
	files[path] = strings.Join(slices.Replace(lines, from, to, suggestion.str("to_content")), "")
	message := cmp.Or(c.param("commit_message"), "Apply 1 suggestion(s) to 1 file(s)")
	c.project = mr.obj(".source")
	c.owner = mr
	c.resolve(suggestion.obj(".thread"), true)
	c.push(mr.str("source_branch"), c.newCommit(message, files, head))
	return suggestion.set(object{"applied": true, "appliable": false})
}
