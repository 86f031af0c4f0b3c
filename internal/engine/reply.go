package engine

import (
	"io"
	"net/http"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/render"
)

// Reply is what GitLab, or a hook, answered: raw and unmasked.
type Reply struct {
	Status int
	Header http.Header
	JSON   gjson.Result
	Stream io.ReadCloser // in place of JSON, for a download that was not saved to output_path
	Length int64         // of the stream, or -1
	Paging *render.Paging
	Image  *render.Image

	View      *catalog.View // in place of the row's
	AllFields bool          // show the JSON as it is, unless the caller chose fields
	NextSteps []NextStep    // in place of the row's, unless nil; empty for none

	unfiltered *render.Paging // with GitLab's totals, if a filter of ours has taken them from Paging

	made  any          // what ReplyOf was given
	table *table       // for a question or many targets
	list  *render.List // in place of JSON, for the pages that max_items joined
}

// NextStep suggests an action. It is shown only to a caller who may use that action.
type NextStep struct {
	Action string // its id
	To     string // completes "Use action X to"; by default the action's summary
}

// ReplyOf returns a hook's own answer, usually a struct, for the row's view to shape like any other.
func ReplyOf(answer any) *Reply {
	return &Reply{Status: http.StatusOK, JSON: gjson.Parse(jsonobj.Encode(answer)), made: answer}
}
