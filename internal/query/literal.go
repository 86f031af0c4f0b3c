package query

import (
	"slices"
	"strings"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/dates"
)

// A literal is a value in an expression, with each meaning that it could have.
type literal struct {
	text     string
	null     bool
	none     bool // it is the word none, which is null or that very text
	number   *float64
	duration *time.Duration
	span     *dates.Span
	me       string // the caller's username, if it is the word me
	quoted   bool
	state    string // GitLab's spelling, if it is compared with a state
	field    path   // if it could name another field of the item
	oneWord  bool   // the field's name is also a likely text, so it stands for the field only beside no text
}

func newLiteral(written string, quoted bool, env Env) literal {
	word := strings.ToLower(written)
	l := literal{text: written, null: written == "", none: word == "none", quoted: quoted}
	if !quoted && slices.Contains([]string{"null", "nil", "empty"}, word) {
		l.null = true
	}
	if n, ok := parseNumber(strings.TrimLeft(written, "#!")); ok {
		l.number = &n
	} else if level, ok := env.Constants[word]; ok {
		l.number = new(float64(level))
	} else if d, ok := dates.ParseDuration(word); ok {
		l.duration = &d
	}
	span, err := dates.Parse(withoutNow(word), env.Now)
	if err == nil {
		l.span = &span
	}
	return l
}

// stateSpellings are the states that people spell otherwise than GitLab does.
var stateSpellings = map[string]string{"open": "opened", "cancelled": "canceled"}

// against adds the meanings that a literal has only in its comparison.
func (l literal) against(left operand, op operator) literal {
	word := strings.ToLower(l.text)
	last := left.path[len(left.path)-1]
	if last == "state" || last == "status" {
		l.state = stateSpellings[word]
	}
	isName := strings.TrimFunc(word, isPathRune) == ""
	if l.quoted || !isName || l.number != nil || l.duration != nil {
		return l
	}
	l.oneWord = !strings.ContainsAny(word, "_.")
	isPerson := slices.Contains([]string{"author", "assignee", "assignees", "reviewers", "user"}, word)
	if !l.oneWord || isPerson || op.orders() && l.span == nil {
		l.field = parsePath(l.text)
	}
	return l
}

// withoutNow turns SQL's "now() - interval '14 days'" into "-14 days".
func withoutNow(word string) string {
	for _, now := range [...]string{"now()", "now", "current_date", "current_timestamp", "today"} {
		offset, ok := strings.CutPrefix(word, now)
		offset = strings.NewReplacer("interval", "", "'", "", `"`, "", " ", "").Replace(offset)
		switch {
		case ok && offset == "" && now != "today":
			return "now"
		case ok && strings.IndexAny(offset, "+-") == 0:
			return offset
		}
	}
	return word
}

// names reports whether the literal is the text, or another name of the object that it stands for.
func (l literal) names(v value) bool {
	for _, name := range [...]string{l.text, strings.TrimPrefix(l.text, "@"), l.me, l.state} {
		if name != "" && (strings.EqualFold(v.text, name) || strings.EqualFold(v.object.Get("name").Str, name)) {
			return true
		}
	}
	return false
}

// literal reads a value, and works out all that it could mean; the field that it meets decides.
func (p *parser) literal() literal {
	start := p.position()
	if p.take("[]") {
		return literal{null: true}
	}
	if p.take("[") {
		defer p.expect("]")
	}
	text, quoted := p.quoted()
	if !quoted {
		text = p.bare()
	}
	if !quoted && text == "" {
		p.failAt(start, "expected a value")
	}
	return p.literalOf(text, quoted, start)
}

func (p *parser) literalOf(text string, quoted bool, start int) literal {
	l := newLiteral(text, quoted, p.env)
	if strings.EqualFold(strings.TrimPrefix(text, "@"), "me") && p.env.Me != nil {
		me, err := p.env.Me()
		if err != nil && !quoted {
			p.failAt(start, "it is not known who you are: %v", err)
		}
		l.me = me
	}
	return l
}
