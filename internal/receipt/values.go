package receipt

import (
	"path"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/dates"
	"github.com/gitlab-mcp/gitlab-mcp/internal/secret"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

// This file knows how GitLab respells the values that it takes.

// longestQuoted is the length up to which a difference repeats a value.
const longestQuoted = 80

// isUntold reports whether the field that has a parameter's name says nothing of whether it was applied.
func isUntold(s setting, answer gjson.Result) bool {
	name := s.param.WireName()
	switch name {
	case "sha", "ref", "key", "message": // resolved, or given a comment, a trailer or a signature
		return true
	case "merge_when_pipeline_succeeds": // false again once it has merged
		return answer.Get("state").Str == "merged"
	case "should_remove_source_branch": // an option of the merge, which the merge request need not keep
		return true
	case "link_type": // is_blocked_by is kept as blocks, from the other issue
		return s.sent.Str == "is_blocked_by"
	case "line_type": // dropped from a comment that is on no line
		return answer.Get("line").Type == gjson.Null
	case "name": // +1 becomes thumbsup
		return answer.Get("awardable_type").Exists()
	case "color", "text_color": // a colour's name becomes its code
		return !strings.HasPrefix(s.sent.Str, "#")
	case "value": // withheld for a hidden variable
		return s.got.Type == gjson.Null
	}
	withheld := secret.IsName(name) || strings.HasSuffix(name, "url") && strings.Contains(s.sent.Str+s.got.Str, "@")
	byName := s.param.Names != catalog.NoEntity && s.sent.Type == gjson.String
	// Any other list or object in the answer is something else of the same name, such as a deployment's environment.
	isList := s.param.Type == catalog.Array || s.param.Names == catalog.User || strings.HasSuffix(s.path, "_levels")
	otherShape := s.got.IsArray() && !isList ||
		s.got.IsObject() && !s.sent.IsObject() && !strings.HasSuffix(name, "_id") ||
		s.got.Type != gjson.JSON && s.got.Type != gjson.Null && s.sent.Type == gjson.JSON
	return withheld || byName || otherShape
}

// isPrivate tells the values that a notice must not repeat: long texts, and what may be a secret.
func isPrivate(s setting) bool {
	return s.param.Name == "value" || strings.Contains(s.param.Name, "webhook") ||
		max(len(s.sent.Raw), len(s.got.Str)) > longestQuoted
}

// wanted returns the value that the answer should have.
func wanted(s setting) gjson.Result {
	if s.param.Name != "state_event" {
		return s.sent
	}
	states := map[string]string{"close": "closed", "reopen": "opened", "activate": "active"}
	return gjson.Result{Type: gjson.String, Str: states[strings.ToLower(s.sent.Str)]}
}

func same(s setting) bool {
	sent := wanted(s)
	got := s.got
	if got.IsObject() {
		got = got.Get("id")
	}
	switch {
	case isZero(sent) || isZero(got):
		return isZero(sent) && isZero(got) || s.param.Name == "state_event" && sent.Str == ""
	case s.param.Name == "state_event": // GraphQL says OPEN
		return strings.HasPrefix(sent.Str, strings.ToLower(got.Str))
	case s.param.Type == catalog.Date || s.param.Type == catalog.Time || strings.HasSuffix(s.param.Name, "_date"):
		return sameTime(sent.Str, got.Str)
	case sent.Type == gjson.True:
		return got.Bool() || got.Type == gjson.String
	case sent.Type == gjson.Number:
		number, err := strconv.ParseFloat(path.Base(got.String()), 64) // the end of a global id
		return err != nil || number == sent.Num
	case s.param.Name == "title":
		return sameTitle(sent.Str, got.String())
	}
	return essence(sent.String()) == essence(got.String())
}

func isZero(v gjson.Result) bool {
	switch strings.TrimSpace(v.String()) {
	case "", "0", "false", "[]":
		return true
	}
	return false
}

// sameTime allows for GitLab keeping only the day, in a zone that we do not know.
func sameTime(sent, got string) bool {
	asked, askedErr := dates.Parse(sent, time.Now())
	answered, answeredErr := dates.Parse(got, time.Now())
	if askedErr != nil || answeredErr != nil {
		return true
	}
	gap := asked.Start.Sub(answered.Start).Abs()
	if asked.WholeDay || answered.WholeDay {
		return gap < 24*time.Hour
	}
	return gap < time.Second
}

// sameTitle allows for the mark of a draft, and for a wiki page's folder, which moves from its title to its slug.
func sameTitle(sent, got string) bool {
	plain := func(title string) string { return strings.TrimPrefix(essence(title), "draft") }
	return plain(sent) == plain(got) || plain(path.Base(sent)) == plain(got)
}

// essence leaves out what GitLab changes in a text on its own: case, white space, line ends and punctuation.
func essence(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

// sentItems returns a list's items as GitLab reads them: it splits labels and topics at commas, and 0 is nobody.
func sentItems(s setting) (items []gjson.Result) {
	for _, item := range s.sent.Array() {
		if item.Type != gjson.String {
			if item.Raw != "0" || s.param.Names == catalog.NoEntity {
				items = append(items, item)
			}
			continue
		}
		for word := range strings.SplitSeq(item.Str, ",") {
			if strings.TrimSpace(word) != "" {
				items = append(items, gjson.Result{Type: gjson.String, Str: word})
			}
		}
	}
	return items
}

// keyOf returns what tells a list's item apart, in the terms in which the parameter gives it.
func keyOf(item gjson.Result, p *catalog.Param) string {
	byID := strings.HasSuffix(p.WireName(), "_id") || strings.HasSuffix(p.WireName(), "_ids") ||
		p.Element().Type == catalog.Int
	switch {
	case item.IsObject() && strings.HasSuffix(p.Name, "_access_level"):
		return item.Get("access_level").Raw
	case item.IsObject() && byID:
		return path.Base(item.Get("id").String())
	case byID:
		return path.Base(item.String())
	}
	return strings.ToLower(strings.TrimSpace(nameOf(item).String()))
}

// nameOf returns what people know an object by, and any other value as it is.
func nameOf(v gjson.Result) gjson.Result {
	if !v.IsObject() {
		return v
	}
	for _, key := range [...]string{"username", "title", "name", "access_level", "id"} {
		name := v.Get(key)
		if name.Exists() {
			return name
		}
	}
	return v
}

func shown(v gjson.Result) string {
	switch {
	case v.String() == "":
		return "empty"
	case v.Type == gjson.String:
		return spelling.Quote(v.Str)
	}
	return v.String()
}
