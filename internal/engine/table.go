package engine

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/render"
)

// A summary stands before the rows of a result.
type summary struct {
	Scan     *scanSummary `json:"scan,omitempty"`
	Outcomes *outcomes    `json:"outcomes,omitempty"`
}

type scanSummary struct {
	Scanned  int  `json:"scanned"`
	Matched  int  `json:"matched"`
	Complete bool `json:"complete"`
	Groups   int  `json:"groups,omitempty"` // before top
}

func (in *inquiry) summary() *scanSummary {
	return &scanSummary{Scanned: in.scan.Scanned, Matched: in.scan.Matched, Complete: in.complete}
}

// A table is how a question's answer differs from a plain list.
type table struct {
	summary      string
	targets      []string
	also         []string
	sent         jsonobj.Object // by any target
	listed       int
	knownTargets bool // the caller listed them, or has seen their plan
	figures      bool // its rows are keys and statistics
}

var figuresView = &catalog.View{Name: "row"}

// hint tells the caller where the question may not say what they meant.
func (in *inquiry) hint(s *step) {
	for _, hint := range in.scan.Hints() {
		s.notice("%s", hint)
	}
}

// explain says what the figures of an answer do not show by themselves.
func (in *inquiry) explain(s *step) {
	if in.scan.InHours {
		s.notice("Differences of times are in hours.")
	}
	if in.passed {
		s.notice("Older items cannot match, so the scan left them out.")
	}
	if in.query.Totals() && len(s.targetLabels) > 1 {
		s.notice("This is over all targets together; group_by=target gives it for each.")
	}
}

func (in *inquiry) reply(s *step, head summary) *Reply {
	in.hint(s)
	in.explain(s)
	reply := &Reply{View: cmp.Or(in.view, s.viewOf(&Reply{})), table: &table{listed: in.listed}}
	if in.query.Aggregates() {
		rows, groups := in.scan.Rows()
		if groups > len(rows) {
			head.Scan.Groups = groups
		}
		reply.JSON = jsonobj.List(rows)
		reply.View = figuresView
		reply.table = &table{figures: true}
	} else {
		var items []gjson.Result
		for _, row := range in.scan.Items() {
			items = append(items, row.item)
			if row.target != "" {
				reply.table.targets = append(reply.table.targets, row.target)
			}
		}
		reply.JSON = jsonobj.List(items)
		reply.table.also = slices.DeleteFunc(slices.Clone(in.query.Shown()), func(path string) bool {
			return path == "target" && head.Outcomes != nil
		})
		reply.table.also = append(reply.table.also, in.set...)
		reply.table.sent = in.sent
	}
	reply.NextSteps = []NextStep{}
	reply.table.summary = jsonobj.Encode(head)
	return reply
}

// apply adds a table's particulars to what is shown.
func (t *table) apply(source *render.Doc) {
	source.Summary = t.summary
	source.Targets = t.targets
	source.KnownTargets = t.knownTargets
	source.MaxItems = t.listed
	source.Also = append(source.Also, t.also...)
	if t.sent != nil {
		source.Sent = source.Sent.Merged(t.sent)
	}
	if t.figures { // they are made of masked values
		source.Fields = []string{catalog.Rest}
		source.PlainValues = true
	}
}
