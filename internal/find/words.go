package find

import (
	"path"
	"slices"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

// value stands where a value stood. It is a filler, as in "close that issue".
const value = "that"

const quotes = "\"'`"

// A word is a term as a query uses it.
type word struct {
	*term
	spelled    string
	weight     float64
	role       role
	starts     bool // a clause
	identified bool // it is one certain thing, as in "job 12"
}

func (w word) plural() bool {
	s := w.spelled
	if s == "people" {
		return true
	}
	return len(s) > 2 && strings.HasSuffix(s, "s") && !strings.HasSuffix(s, "ss") && !strings.HasSuffix(s, "us") &&
		s != "details" && s != "contents" &&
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
	const listGap = 2 // tokens from one value of a list to the next
	tokens := strings.Fields(text)
	starts := true
	var quote byte
	lastValue := -listGap - 1
	for i, token := range tokens {
		bare := strings.TrimRight(strings.TrimLeft(token, "("), ".,;:?!)")
		if quote == 0 && i > 0 && strings.IndexByte(quotes, token[0]) >= 0 {
			quote = token[0]
		}
		meant := bare
		w := word{weight: 1}
		kind, isValue := kindOf(strings.Trim(bare, quotes))
		isPerson := !isValue && quote == 0 && !starts && v.isPerson(bare)
		if isPerson {
			kind = "user"
			w.weight = personWeight
		}
		if isValue || isPerson || quote != 0 {
			meant = value + " " + kind
			if i-lastValue <= listGap && (tokens[i-1] == "and" || strings.HasSuffix(tokens[i-1], ",")) {
				meant += " several"
			}
			w.identified = slices.Contains([]string{"mr", "issue", "commit", "version"}, kind)
			if isValue && len(words) > 0 && (kind == "" || w.identified) {
				words[len(words)-1].identified = true
			}
			lastValue = i
		}
		if len(bare) > 1 && bare[len(bare)-1] == quote {
			quote = 0
		}
		for w.spelled = range strings.FieldsFuncSeq(strings.ToLower(meant), isSeparator) {
			w.term = v.lookUp(w.spelled, len(tokens) <= shortQuery)
			w.starts = starts
			words = append(words, w)
			starts = false
		}
		starts = starts || !strings.HasSuffix(token, bare)
	}
	return rewritten(words)
}

// isPerson reports whether a token inside a sentence is an unknown word with a capital.
func (v vocabulary) isPerson(token string) bool {
	given := strings.TrimSuffix(token, "'s")
	lower := strings.ToLower(given)
	if len(given) < 2 || len(given) > maxWord || strings.ContainsFunc(given, isSeparator) {
		return false
	}
	capitalized := given != lower && given[1:] == lower[1:]
	return capitalized && v.byWord[lower] == nil && v.byStem[stemOf(lower)] == nil
}

// rewritten gives each phrase of the vocabulary its one spelling.
func rewritten(raw []word) (words []word) {
	terms := make([]*term, len(raw))
	for i, w := range raw {
		terms[i] = w.term
	}
	for i := 0; i < len(raw); {
		if len(rewriteAt(terms[i:]).from) == 1 {
			joinParticle(terms[i:], raw[i:])
		}
		r := rewriteAt(terms[i:])
		w := raw[i]
		i += len(r.from)
		if len(r.from) > 1 {
			w.weight = 1
			w.spelled = raw[i-1].spelled
			w.identified = raw[i-1].identified
		}
		for _, w.term = range r.to {
			words = append(words, w)
			w.starts = false
		}
	}
	return words
}

// joinParticle reads "take the banner down" as "take down the banner".
func joinParticle(terms []*term, words []word) {
	for i := 2; i < min(len(terms), 8) && terms[0].is(intents) && !words[0].participle(); i++ {
		if terms[i].is(filler) && len(rewriteAt([]*term{terms[0], terms[i]}).from) == 2 {
			particle := terms[i]
			w := words[i]
			copy(terms[2:], terms[1:i])
			copy(words[2:], words[1:i])
			terms[1], words[1] = particle, w
			return
		}
	}
}

var branchPrefixes = []string{"feature", "feat", "fix", "hotfix", "bugfix", "release", "chore", "origin"}

// kindOf tells by its shape whether a token is what an action would be called with,
// and what it then names, if that shows.
func kindOf(token string) (kind string, isValue bool) {
	only := func(s, chars string) bool { return s != "" && strings.Trim(s, chars) == "" }
	const digits = "0123456789"
	lower := strings.ToLower(token)
	sign := strings.LastIndexAny(token, "#!")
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
	case only(token, digits+".,:-/%"):
		return "", true
	case len(token) >= 7 && only(lower, digits+"abcdef") && strings.ContainsAny(token, digits):
		return "commit", true
	case only(lower, digits+".wdhm") && only(lower[:1], digits):
		return "hour", true
	case hasSlash && slices.Contains(branchPrefixes, folder):
		return "branch", true
	case slices.Contains([]string{".com", ".org", ".io", ".net", ".dev"}, extension):
		return "url", true
	case len(extension) > 1 && only(extension[1:], digits):
		return "", true
	case len(extension) > 1 && len(extension) <= 5 && !isAction(lower):
		return "file", true
	case hasSlash && (token[0] == '.' || strings.HasSuffix(token, "/")):
		return "file", true
	case hasSlash:
		return "project", true
	}
	return "", false
}

func isAction(id string) bool {
	a, _ := catalog.Lookup(id)
	return a != nil
}
