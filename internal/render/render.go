// Package render turns GitLab's raw JSON into a result: the view's fields, with
// secrets masked, within the size budget, as Markdown and as JSON. It does no I/O.
package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/secret"
)

// Result is an action's answer, in two forms that hold the same facts.
type Result struct {
	Markdown   string
	Structured string // a JSON object
	Image      *Image
	Partial    bool // something that was asked for could not be read or done
}

// Form says which forms of a result are built.
type Form uint8

// The forms.
const (
	Both Form = iota
	TextOnly
	StructuredOnly
)

// Image is a picture to show beside the text.
type Image struct {
	MIME string
	Data []byte
}

// Doc is what there is to show, and how.
type Doc struct {
	JSON        gjson.Result
	List        *List // in place of JSON
	View        *catalog.View
	Fields      []string // in place of the view's
	Also        []string // paths shown beside the view's fields
	Form        Form
	Sent        jsonobj.Object // of a write, which gets a receipt; nil for a read
	Reveal      bool           // show secrets
	Credential  string         // masked even so
	PlainValues bool           // a value beside a key is no secret
	Paging      *Paging
	Resume      Position
	MaxItems    int
	Notices     []string
	NextSteps   []string
	Budget      int // bytes in each form
}

const keepLinks = "Keep the clickable links when you present these"

// Render shows as much of the document as the budget allows, and says how to get the rest.
func Render(d Doc) *Result {
	p, root := d.projected()
	d.Notices = d.fitNotices(slices.Concat(d.Notices, p.notices()))
	if root.kind == list && hasLinks(root) && d.Sent == nil {
		d.NextSteps = append([]string{keepLinks}, d.NextSteps...)
	}
	// Sizes are estimates, so a result that comes out too long is cut again, by the factor that it missed by.
	for room := d.Budget; ; {
		shown, rest := d.window(root, room)
		out := page{Doc: &d, root: shown, notices: d.Notices}
		out.continueAt(rest)
		r := &Result{}
		if d.Form != StructuredOnly {
			r.Markdown = out.markdown()
		}
		if d.Form != TextOnly {
			r.Structured = out.json()
		}
		longest := max(len(r.Markdown), len(r.Structured))
		if longest <= d.Budget || room <= leastRoom {
			return r
		}
		room = min(room, shown.size) * d.Budget / longest * 19 / 20
	}
}

// fitNotices masks the notices and leaves most of the budget to the answer.
func (d *Doc) fitNotices(notices []string) []string {
	room := d.Budget / 3
	for i, notice := range notices {
		notices[i] = secret.MaskText(notice, d.Credential)
		if len(notices[i]) > room {
			notices[i] = strings.ToValidUTF8(notices[i][:room], "") + "… (notices are cut to fit the size limit)"
			return notices[:i+1]
		}
		room -= len(notices[i])
	}
	return notices
}

func (d *Doc) projected() (*projector, node) {
	if d.List != nil {
		return d.List.projector, branch(list, d.List.items)
	}
	p := newProjector(d)
	return p, p.document()
}

// A page is the part of a document that one result holds.
type page struct {
	*Doc
	root    node
	notices []string
	next    jsonobj.Object // what to add to the call to go on; nil at the end
	cut     bool           // it goes on within what GitLab has sent
}

func (p *page) continueAt(rest Position) {
	if rest == nil {
		if len(p.Resume) > 1 {
			p.notices = append(
				slices.Clip(p.notices),
				"This goes on from a result that was cut, so do not write its text back as if it were whole.",
			)
		}
		if p.Paging != nil {
			p.next = p.Paging.Next
		}
		if p.next != nil && p.Resume != nil { // or the repeated call would skip the start of the next page too
			p.next = p.Paging.Asked.Merged(p.next).With("resume", "0")
		}
		return
	}
	if p.Sent != nil {
		p.notices = append(
			slices.Clip(p.notices),
			"The write succeeded, but this receipt is cut to fit the size limit. Read the object for the rest; do not repeat the write.",
		)
		return
	}
	p.next, p.cut = p.Paging.resumeAt(rest), true
	if p.root.kind != list || len(rest) > 1 {
		p.notices = append(slices.Clip(p.notices), fmt.Sprintf(
			"Cut to fit the size limit, so do not write this text back as if it were whole. For the rest, repeat the call with %s.",
			settings(p.next),
		))
	}
}

func hasLinks(items node) bool {
	return len(items.children) > 0 &&
		slices.ContainsFunc(items.children[0].children, func(n node) bool { return n.name == linkField })
}

// settings writes arguments as name=value.
func settings(args jsonobj.Object) string {
	var pairs []string
	for name, value := range gjson.ParseBytes(args.JSON()).ForEach {
		pairs = append(pairs, name.Str+"="+value.Raw)
	}
	return strings.Join(pairs, ", ")
}
