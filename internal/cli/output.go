package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/itchyny/gojq"
	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/render"
	"github.com/gitlab-mcp/gitlab-mcp/internal/screen"
)

// downloadView names the receipt of a download; a hook may answer with something else, such as a part of a log.
const downloadView = "download"

// output prints one call's result in the form that was asked for, and judges whether all was done.
type output struct {
	*app
	inv    *invocation
	filter *gojq.Code
	isRaw  bool // a download goes out as its exact bytes
}

func (o *output) isMarkdown() bool { return !o.inv.json && o.filter == nil && !isTerminal(o.out) }

func (o *output) show(ctx context.Context, document *render.Document, result *render.Result) error {
	structured := gjson.Parse(result.Structured)
	if result.Image != nil {
		o.note("gitlab-mcp: the image is not shown; add %s to save it", o.inv.spell("output_path", "FILE"))
	}
	var err error
	switch {
	case o.filter != nil:
		o.noteRemarks(structured)
		err = o.printFiltered(ctx, result.Structured)
		o.noteMore(structured, document)
	case o.inv.json:
		err = o.printJSON(json.RawMessage(result.Structured))
	case o.isRaw && document.View.Name == downloadView:
		o.noteRemarks(structured)
	case o.isMarkdown():
		o.print("%s", o.inv.rewordRemarks(strings.TrimRight(result.Markdown, "\n")))
	default:
		o.noteRemarks(structured)
		s := screen.Screen{Width: widthOf(o.out), Styled: o.isStyled(), Now: time.Now(), Chosen: o.inv.choseFields()}
		_, _ = io.WriteString(o.printed, s.Format(structured, document.View, "notices", "pagination", "page_info"))
		o.noteMore(structured, document)
	}
	return errors.Join(err, o.shortfall(result, structured))
}

func (inv *invocation) choseFields() bool {
	return inv.has("fields") || inv.has("group_by") || inv.has("stats")
}

func (o *output) noteRemarks(structured gjson.Result) {
	for _, remark := range structured.Get("notices").Array() {
		o.note("%s", o.inv.reword(remark.Str))
	}
}

// noteMore says that a list goes on, where the output does not show its pagination.
func (o *output) noteMore(structured gjson.Result, document *render.Document) {
	pagination := structured.Get("pagination")
	items := structured.Get(gjson.Escape(document.View.ListName()))
	if !pagination.Get("has_more").Bool() || !items.IsArray() {
		return
	}
	shown := fmt.Sprintf("%d shown, and there are more", len(items.Array()))
	total := pagination.Get("total_items")
	if total.Exists() {
		shown = fmt.Sprintf("%d of %d shown", len(items.Array()), total.Int())
	}
	var remedies []string
	switch {
	case o.inv.action.Options().Find("max_items") == nil:
	case o.inv.isCall:
		remedies = append(remedies, "max_items=N lists up to N")
	default:
		remedies = append(remedies, "--limit N lists up to N")
	}
	page := pagination.Get("next_page")
	if page.Int() > 0 && !pagination.Get("next_params").Exists() {
		remedies = append(remedies, o.inv.spell("page", page.Raw)+" goes on")
	}
	o.note("%s.", strings.Join(append([]string{shown}, remedies...), "; "))
}

// shortfall says why a result that was printed is still no success.
func (o *output) shortfall(result *render.Result, structured gjson.Result) error {
	plan := structured.Get("plan")
	switch {
	case o.config.Rules.SafeMode && structured.Get("safe_mode").Bool():
		return nil // the preview is what was asked for
	case result.Partial && plan.Exists() && structured.Get("targets").Exists():
		return fmt.Errorf("nothing was done yet; to apply this plan, run the command again with %s",
			o.inv.spell("plan", plan.Str))
	case result.Partial:
		return errors.New("not all was read or done as asked; see the notes")
	case result.Cut:
		return errors.New("the result was cut to the size that GITLAB_MCP_MAX_RESULT_BYTES sets")
	case structured.Get("timed_out").Bool():
		return fmt.Errorf("it %w in the time given", errUnfinished)
	case o.inv.exitStatus:
		return checkSucceeded(structured)
	}
	return nil
}

// statusPaths are where a result tells how its pipeline or job stands, or how those of a list do.
var statusPaths = []string{
	"status", "pipeline_status", "pipeline.status", "head_pipeline.status", "last_pipeline.status",
	"pipelines.#.status", "jobs.#(allow_failure!=~true)#.status", "rows.#.status",
}

func checkSucceeded(structured gjson.Result) error {
	for _, path := range statusPaths {
		found := structured.Get(path)
		var statuses []string
		for _, status := range found.Array() {
			statuses = append(statuses, status.Str)
		}
		if found.IsArray() && statuses != nil {
			// Among others, what was not meant to run is no failure.
			statuses = slices.DeleteFunc(statuses, func(s string) bool { return s == "skipped" || s == "manual" })
		}
		if len(statuses) > 0 {
			return checkStatuses(statuses)
		}
	}
	return errors.New("--exit-status: this result has no status of a pipeline or job")
}

func checkStatuses(statuses []string) (err error) {
	for _, status := range statuses {
		switch status {
		case "success":
		case "failed", "canceled", "canceling", "skipped":
			return errors.New("the status is " + status)
		default:
			err = fmt.Errorf("it %w: the status is %s", errUnfinished, status)
		}
	}
	return err
}

// compileFilter returns nil for no filter. A filter sees the result alone: no variables, files or further input.
func compileFilter(source string) (*gojq.Code, error) {
	if source == "" {
		return nil, nil
	}
	query, err := gojq.Parse(source)
	if err != nil {
		return nil, fmt.Errorf("--jq: %w", err)
	}
	code, err := gojq.Compile(query)
	if err != nil {
		return nil, fmt.Errorf("--jq: %w", err)
	}
	return code, nil
}

// printFiltered prints a value a line, strings without quotes. If the filter fails on a write's receipt,
// which cannot be had again, that goes to stderr whole.
func (o *output) printFiltered(ctx context.Context, structured string) error {
	var input any
	decoder := json.NewDecoder(strings.NewReader(structured))
	decoder.UseNumber()
	if err := decoder.Decode(&input); err != nil {
		return err
	}
	if ctx.Err() != nil { // what an interrupted call did is still printed
		ctx = context.WithoutCancel(ctx)
	}
	values := o.filter.RunWithContext(ctx, input)
	for o.printed.err == nil {
		value, more := values.Next()
		if !more {
			break
		}
		err, failed := value.(error)
		if halt, halted := errors.AsType[*gojq.HaltError](err); halted && halt.Value() == nil {
			break
		}
		if failed && o.inv.writes() {
			return fmt.Errorf("--jq: %w. The action itself ran, with this result:\n%s", err, structured)
		}
		if failed {
			return fmt.Errorf("--jq: %w", err)
		}
		o.printValue(value)
	}
	return nil
}

// printValue keeps a string exact for a program that reads it.
func (o *output) printValue(value any) {
	text, isString := value.(string)
	switch {
	case !isString:
		encoded, _ := gojq.Marshal(value) // it takes all that a filter yields
		o.print("%s", encoded)
	case isTerminal(o.out):
		o.print("%s", text)
	default:
		fmt.Fprintln(o.printed, text)
	}
}
