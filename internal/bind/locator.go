package bind

import (
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

// RefPath is the part of a file's URL in which only the repository knows where the ref ends.
type RefPath struct{ Joined, RefParam, PathParam string }

// isLocator reports whether a value is a URL or reference that fills several parameters.
func isLocator(a *catalog.Action, p *catalog.Param, v gjson.Result) bool {
	switch {
	case v.Type != gjson.String || v.Str == "":
		return false
	case p.Name == "url":
		return a.Options().Find("url") != nil
	case p.Name == "project_id" || p.Name == "group_id" || p.Name == "full_path":
		return strings.HasPrefix(v.Str, "http://") || strings.HasPrefix(v.Str, "https://") ||
			strings.ContainsAny(v.Str, "#!&")
	case p.Name == "issue_iid" || p.Name == "merge_request_iid" || p.Name == "epic_iid" || p.Name == "work_item_iid":
		return strings.IndexAny(unquote(v.Str), "#!&") > 0 || strings.HasPrefix(v.Str, "http")
	}
	return p.InPath && p.Type == catalog.Int && strings.HasPrefix(v.Str, "http")
}

// takeLocator fills the parameters that the action has with what a URL or reference names.
func (b *binder) takeLocator(locator string) {
	if len(locator) > maxFilterBytes {
		b.fail("url has %d bytes, and the limit is %d", len(locator), maxFilterBytes)
		return
	}
	takesItem := b.firstParam([]string{"issue_iid", "work_item_iid", "epic_iid"}) != nil
	place, err := locate(b.Instance, b.canonical(unquote(locator)), takesItem)
	if err != nil {
		b.fail("url %v", err)
		return
	}
	used := false
	for _, part := range place.parts {
		used = b.takePart(part) || used
	}
	if b.Action.Effect == catalog.Read && place.isList {
		b.takeFilters(place.query)
		used = used || place.parts == nil
	}
	b.takeAnchor(place.anchor)
	if !used {
		b.fail("the URL names nothing that this action takes%s", b.named)
	}
}

// takePart reports whether the action has a parameter for the part.
func (b *binder) takePart(part urlPart) bool {
	name := part.names[0]
	if !part.aside {
		b.named = "; the URL gives " + name
	}
	p := b.firstParam(part.names)
	if p == nil && name == "pipeline_id" && b.Args.Has("job_name") {
		p = b.param(name)
	}
	path := b.firstParam(pathNames)
	switch {
	case p == nil && b.Action.Effect == catalog.Destructive && !part.aside:
		b.fail("the URL names a %s, which this action does not take", name)
	case p == nil:
	case name == "ref" && b.Args.Has(p.Name):
		// The caller's own ref wins, as in reading the same file on another branch.
	case part.rest != "" && path == nil:
		b.take(p, p.Name, text(part.value+"/"+part.rest))
	case part.rest != "" && mayGoOn(part.value):
		b.take(p, name, text(part.value))
		b.RefPath = &RefPath{Joined: part.value + "/" + part.rest, RefParam: p.Name, PathParam: path.Name}
	default:
		b.take(p, name, text(part.value))
	}
	return p != nil
}

// mayGoOn reports whether a segment may be only the start of a ref's name.
func mayGoOn(segment string) bool {
	const shaLength = 40
	return segment != "main" && segment != "master" && segment != "HEAD" && len(segment) < shaLength
}

// takeAnchor reads the end of a URL: #note_3, #L10 or #L10-20.
func (b *binder) takeAnchor(anchor string) {
	if note, ok := strings.CutPrefix(anchor, "note_"); ok {
		b.takeNote(note)
	}
	lines, ok := strings.CutPrefix(anchor, "L")
	first, last, ranged := strings.Cut(strings.ReplaceAll(lines, "L", ""), "-")
	if ok && IsDigits(first) && (!ranged || IsDigits(last)) {
		b.takeLines(first, last)
	}
}

func (b *binder) takeNote(id string) {
	note := b.Action.Params().Find("note_id")
	thread := b.Action.Params().Find("discussion_id")
	if note != nil {
		b.take(note, note.Name, text(id))
	}
	if thread != nil && !b.Args.Has(thread.Name) {
		b.take(thread, thread.Name, text("note_"+id))
	}
	if note == nil && thread == nil && b.Action.Effect == catalog.Destructive {
		b.fail("the URL names a note_id, which this action does not take")
	}
}

// takeLines shows a single line with those around it, unless the caller chose which lines to see.
func (b *binder) takeLines(first, last string) {
	const around = 20
	start := b.Action.Params().Find("start_line")
	end := b.Action.Params().Find("end_line")
	chosen := slices.ContainsFunc([]string{"start_line", "end_line", "tail", "search"}, b.Args.Has)
	if start == nil || end == nil || chosen {
		return
	}
	if last == "" {
		line, _ := strconv.Atoi(first) // too many digits give the largest int, which no file reaches
		line = min(line, math.MaxInt32)
		b.notice("The URL points at line %d, which is shown with up to %d lines on each side.", line, around)
		first = strconv.Itoa(max(line-around, 1))
		last = strconv.Itoa(line + around)
	}
	b.take(start, start.Name, text(first))
	b.take(end, end.Name, text(last))
}

func (b *binder) canonical(address string) string {
	if b.Canonical == nil {
		return address
	}
	return b.Canonical(address)
}

func (b *binder) firstParam(names []string) *catalog.Param {
	for _, name := range names {
		p := b.Action.Params().Find(name)
		if p != nil {
			return p
		}
	}
	return nil
}

// RemoteProject returns the path in a web URL or git remote of this instance; a bare path is returned as it is.
func RemoteProject(instance *url.URL, remote string) (string, error) {
	remote = unquote(remote)
	host, rest, hasColon := strings.Cut(remote, ":")
	if hasColon && !strings.HasPrefix(rest, "//") && !strings.HasPrefix(remote, instance.Host+"/") {
		remote = "ssh://" + host + "/" + strings.TrimPrefix(rest, "/")
	}
	path, _, err := pathOn(instance, remote)
	if err != nil {
		return "", err
	}
	path, _, _ = strings.Cut(strings.TrimPrefix(path, "groups/"), "/-/")
	path = strings.TrimSuffix(path, ".git")
	if path == "" {
		return "", fmt.Errorf("names no project on %s", instance.Host)
	}
	return path, nil
}

// pathOn returns an address's path below the instance's root.
// Its errors never repeat the address, which may hold a password.
func pathOn(instance *url.URL, address string) (path string, u *url.URL, err error) {
	first, _, _ := strings.Cut(address, "/")
	if strings.EqualFold(first, instance.Host) || strings.Contains(first, ".") && strings.Contains(address, "/-/") {
		address = instance.Scheme + "://" + address
	}
	u, err = url.Parse(address)
	if err != nil || u.Opaque != "" {
		return "", nil, fmt.Errorf("is not a URL on %s, a path or a reference such as group/project#12", instance.Host)
	}
	path = u.Path
	if u.Host != "" {
		web := u.Scheme == "http" || u.Scheme == "https"
		if !strings.EqualFold(u.Hostname(), instance.Hostname()) || web && explicitPort(u) != explicitPort(instance) {
			return "", nil, fmt.Errorf("is on %s, but this server works with %s only",
				spelling.Quote(u.Host), instance.Host)
		}
		below, inside := strings.CutPrefix(path, strings.TrimSuffix(instance.Path, "/")+"/")
		if web && !inside {
			return "", nil, fmt.Errorf("is not below %s", instance)
		}
		if web {
			path = below
		}
	}
	return strings.Trim(path, "/"), u, nil
}

func explicitPort(u *url.URL) string {
	port := u.Port()
	if port != "80" && port != "443" {
		return port
	}
	return ""
}
