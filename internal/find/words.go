package find

import (
	"path"
	"slices"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

// value stands where a value stood. It is a filler, as in "close that issue".
const value = "that"

// A word is a term as a query uses it.
type word struct {
	*term
	spelled    string
	weight     float64
	starts     bool // a clause
	identified bool // it is one certain thing, as in "job 12"
}

func (w word) plural() bool {
	s := w.spelled
	return len(s) > 2 && strings.HasSuffix(s, "s") && !strings.HasSuffix(s, "ss") && !strings.HasSuffix(s, "us") &&
		s != "details" &&
		!w.is(filler|boundary)
}

func (w word) participle() bool {
	return strings.HasSuffix(w.spelled, "ed") || len(w.spelled) > 5 && strings.HasSuffix(w.spelled, "ing")
}

func (w word) inflected() bool {
	return w.plural() || w.participle() || strings.HasSuffix(w.spelled, "ion") || strings.HasSuffix(w.spelled, "al")
}

// wordsOf reads the text as terms, with the kind of each value in place of the value.
func (v vocabulary) wordsOf(text string) (words []word) {
	tokens := strings.Fields(text)
	starts, quote, lastValue := true, byte(0), -3
	for i, token := range tokens {
		bare := strings.TrimRight(strings.TrimLeft(token, "("), ".,;:?!)")
		if quote == 0 && i > 0 && strings.IndexByte("\"'`", token[0]) >= 0 {
			quote = token[0]
		}
		meant, w := bare, word{weight: 1}
		if kind, isValue := kindOf(strings.Trim(bare, "\"'`")); isValue || quote != 0 {
			meant = value + " " + kind
			if i-lastValue <= 2 && (tokens[i-1] == "and" || strings.HasSuffix(tokens[i-1], ",")) {
				meant += " several"
			}
			reference := kind == "mr" || kind == "issue"
			if w.identified = reference || kind == "commit" || kind == "version"; !reference {
				w.weight = hintWeight
			}
			if isValue && len(words) > 0 && (kind == "" || w.identified) {
				words[len(words)-1].identified = true
			}
			lastValue = i
		}
		if len(bare) > 1 && bare[len(bare)-1] == quote {
			quote = 0
		}
		for w.spelled = range strings.FieldsFuncSeq(strings.ToLower(meant), isSeparator) {
			w.term, w.starts = v.lookUp(w.spelled, len(tokens) <= shortQuery), starts
			words, starts = append(words, w), false
		}
		starts = starts || !strings.HasSuffix(token, bare)
	}
	return rewritten(words)
}

// rewritten gives each phrase of the vocabulary its one spelling.
func rewritten(raw []word) (words []word) {
	terms := make([]*term, len(raw))
	for i, w := range raw {
		terms[i] = w.term
	}
	for i := 0; i < len(raw); {
		joinParticle(terms[i:], raw[i:])
		r, w := rewriteAt(terms[i:]), raw[i]
		if i += len(r.from); len(r.from) > 1 {
			w.weight, w.spelled, w.identified = 1, raw[i-1].spelled, raw[i-1].identified
		}
		for _, w.term = range r.to {
			words, w.starts = append(words, w), false
		}
	}
	return words
}

// joinParticle reads "take the banner down" as "take down the banner".
func joinParticle(terms []*term, words []word) {
	for i := 2; i < min(len(terms), 8) && terms[0].is(intents) && !words[0].participle(); i++ {
		if terms[i].is(filler) && len(rewriteAt([]*term{terms[0], terms[i]}).from) == 2 {
			particle, w := terms[i], words[i]
			copy(terms[2:], terms[1:i])
			copy(words[2:], words[1:i])
			terms[1], words[1] = particle, w
			return
		}
	}
}

// kindOf tells by its shape whether a token is what an action would be called with, and what it then names, if that shows.
func kindOf(token string) (kind string, isValue bool) {
	only := func(s, chars string) bool { return s != "" && strings.Trim(s, chars) == "" }
	const digits = "0123456789"
	lower, sign := strings.ToLower(token), strings.LastIndexAny(token, "#!")
	folder, _, hasSlash := strings.Cut(lower, "/")
	switch extension := path.Ext(lower); {
	case lower == "ci/cd", strings.Contains(lower, "gitlab-ci"), lower == ".gitignore", lower == "ci_job_token":
		return "", false
	case sign >= 0 && only(token[sign+1:], digits):
		return map[byte]string{'#': "issue", '!': "mr"}[token[sign]], true
	case extension == ".git":
		return "remote url", true
	case strings.Contains(token, "://"):
		return "url", true
	case strings.HasPrefix(token, "@") && !hasSlash:
		return "user", true
	case strings.Contains(token, "@") && !hasSlash:
		return "email", true
	case strings.Contains(token, "="), strings.Contains(token, "_") && token == strings.ToUpper(token):
		return "variable", true
	case only(strings.TrimPrefix(lower, "v"), digits+".*") && lower[0] == 'v',
		only(lower, digits+".") && strings.Count(lower, ".") == 2:
		return "version", true
	case only(token, digits+".,:-%"):
		return "", true
	case len(token) >= 7 && only(lower, digits+"abcdef") && strings.ContainsAny(token, digits):
		return "commit", true
	case only(lower, digits+".wdhm") && only(lower[:1], digits):
		return "hour", true
	case hasSlash && slices.Contains([]string{"feature", "feat", "fix", "hotfix", "bugfix", "release", "chore", "origin"}, folder):
		return "branch", true
	case len(extension) > 1 && len(extension) <= 5 && !isAction(lower):
		return "file", true
	}
	return map[bool]string{true: "project"}[hasSlash], hasSlash
}

func isAction(id string) bool {
	a, _ := catalog.Lookup(id)
	return a != nil
}
