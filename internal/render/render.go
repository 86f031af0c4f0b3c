// Package render turns GitLab's raw JSON into a result. Project picks the view's fields and masks
// secrets; Render cuts that to a size and writes it as Markdown and as JSON. It does no I/O.
package render

import (
	"crypto/sha256"
	"maps"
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
	Cut        bool // what was read did not all fit the size limit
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
	JSON    gjson.Result
	List    *List    // in place of JSON
	Targets []string // what each item of the list is about, shown as its first field
	Summary string   // a JSON object whose members come before the list, and are never cut
	Image   *Image

	KnownTargets bool // the reader has them, so the text need not repeat them if all fared alike

	View        *catalog.View
	Fields      []string       // in place of the view's
	Also        []string       // paths shown beside the view's fields
	Sent        jsonobj.Object // of a write, which gets a receipt; nil for a read
	Reveal      bool           // show secrets
	Credentials []string       // masked even so
	PlainValues bool           // a value beside a key is no secret
	Form        Form

	Paging   *Paging
	Resume   Position
	MaxItems int

	Warnings  []string // why the result is partial, outdated or not what was asked
	Notices   []string
	NextSteps []string
	Advise    bool // the reader is a model, which gets advice on lists too
}

// Document is a Doc after the view and the masks.
type Document struct {
	Doc
	root    node
	summary []node
}

// Project shapes and masks a Doc. It fails if what Resume names has changed.
func Project(source Doc) (*Document, error) {
	d := &Document{Doc: source}
	var p *projector
	if d.List != nil {
		p = d.List.projector
		d.root = branch(list, d.List.items)
	} else {
		p = newProjector(&d.Doc)
		d.root = p.document()
	}
	d.Notices = slices.Concat(d.Notices, p.notices())
	d.JSON = gjson.Result{}
	if d.Targets != nil {
		d.root = withTargets(d.root, d.Targets)
	}
	if d.Summary != "" {
		whole := Doc{JSON: gjson.Parse(d.Summary), View: &catalog.View{}, Credentials: d.Credentials}
		summary := newProjector(&whole)
		d.summary = summary.document().children
		if summary.masked {
			d.Notices = append(d.Notices, maskedInSummary)
		}
	}
	d.advise()
	var err error
	d.Resume, err = d.Resume.find(&d.root)
	return d, err
}

const maskedInSummary = "Secrets among the targets are shown as " + secret.Mask +
	"; put the real value in its place before you pass a target back."

// withTargets puts each item's target first. An item's own field of that name makes way.
func withTargets(items node, targets []string) node {
	rows := make([]node, len(items.children))
	for i, item := range items.children {
		fields := item.children
		if item.kind != object {
			fields = []node{item.named("result")}
		}
		row := append([]node{leaf(word, secret.MaskText(targets[i]), catalog.Plain).named(targetField)}, fields...)
		for j := 1; j < len(row); j++ {
			if row[j].name == targetField {
				row[j].name = "own_target"
			}
		}
		rows[i] = branch(object, row)
	}
	return branch(list, rows)
}

const (
	keepLinks    = "Keep the clickable links when you present these"
	askQuestions = "To count, filter or rank over all pages, add stats, where, group_by or sort_by"
)

// advise leaves the next steps that apply: nothing follows from an empty list.
func (d *Document) advise() {
	if d.root.kind != list || !d.Advise || d.Sent != nil {
		return
	}
	if len(d.root.children) == 0 {
		d.NextSteps = nil
		return
	}
	if slices.ContainsFunc(d.root.children[0].children, func(n node) bool { return n.name == linkField }) {
		d.NextSteps = append([]string{keepLinks}, d.NextSteps...)
	}
	if d.Paging != nil && d.Paging.Next != nil {
		d.NextSteps = append(d.NextSteps, askQuestions)
	}
}

// Fingerprint changes whenever anything in the document does, however much of it a result would show.
func (d *Document) Fingerprint() [sha256.Size]byte {
	content := appendJSON(nil, &d.root)
	if d.Image != nil {
		content = append(content, d.Image.Data...)
	}
	return sha256.Sum256(content)
}

// Render shows as much of the document as fits the budget in each form, and says how to get the rest.
func (d *Document) Render(budget int) *Result {
	const safetyMargin = 0.95
	remarks := d.fitRemarks(budget / remarkShare)
	// Sizes are estimates, so a result that comes out too long is cut again, by the factor that it missed by.
	room := budget
	for {
		shown, rest := d.window(room, budget)
		out := page{Document: d, root: shown, remarks: remarks, urgent: len(d.Warnings) > 0}
		out.continueAt(rest)
		result := out.result()
		result.Cut = shown.size < d.root.size && rest != nil && (d.MaxItems == 0 || len(shown.children) < d.MaxItems)
		longest := max(len(result.Markdown), len(result.Structured))
		if longest <= budget || room <= leastRoom {
			return result
		}
		room = int(float64(min(room, shown.size)) * float64(budget) / float64(longest) * safetyMargin)
	}
}

// A page is the part of a document that one result holds.
type page struct {
	*Document
	root    node
	remarks []string
	urgent  bool           // the remarks say that this is not the whole answer
	next    jsonobj.Object // what to add to the call to go on; nil at the end
	cut     bool           // it goes on within what GitLab has sent
}

func (p *page) result() *Result {
	result := &Result{Image: p.Image, Partial: len(p.Warnings) > 0}
	if p.Form != StructuredOnly || p.Image != nil { // a picture comes with text
		result.Markdown = p.markdown()
	}
	if p.Form != TextOnly {
		result.Structured = p.json()
	}
	return result
}

func (p *page) continueAt(rest Position) {
	switch {
	case rest == nil:
		p.continueAfterEnd()
	case p.Sent != nil:
		p.sayFirst("The write was sent, but this receipt is cut to fit the size limit. " +
			"Read the object for the rest; do not repeat the write.")
	default:
		p.next = p.Paging.resumeAt(rest)
		p.cut = true
		if p.root.kind != list || len(rest) > 1 {
			p.sayFirst("Cut to fit the size limit, so do not write this text back as if it were whole. " +
				"For the rest, repeat the call with " + settings(p.next) + ".")
		}
	}
}

func (p *page) continueAfterEnd() {
	if len(p.Resume) > 1 {
		p.sayFirst("This goes on from a result that was cut, so do not write its text back as if it were whole.")
	}
	if p.Paging != nil {
		p.next = p.Paging.Next
	}
	if p.next != nil && p.Resume != nil { // or the repeated call would look for the old place in the next page
		p.next = p.Paging.Asked.Merged(p.next).With("resume", fromStart)
	}
}

// sayFirst puts a remark before the notices, behind the warnings.
func (p *page) sayFirst(remark string) {
	p.remarks = slices.Insert(slices.Clone(p.remarks), min(len(p.Warnings), len(p.remarks)), remark)
	p.urgent = true
}

// settings writes arguments as name=value.
func settings(args jsonobj.Object) string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(args)) {
		pairs = append(pairs, name+"="+args[name])
	}
	return strings.Join(pairs, ", ")
}
