package find

import (
	"path"
	"slices"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

// A query is what the caller's words ask for.
type query struct {
	words      []word // each term once, without fillers
	fillers    []*term
	intent     class // none for bare keywords
	verb, head *term
	plural     bool
	named      *catalog.Action // the action whose id or alias the query is
}

type word struct {
	*term
	spelled    string
	weight     float64
	starts     bool // a clause
	identified bool // it is one certain thing, as in "job 12"
}

func (w word) plural() bool {
	s := w.spelled
	return len(s) > 2 && strings.HasSuffix(s, "s") && !strings.HasSuffix(s, "ss") && !strings.HasSuffix(s, "us") && s != "details" && !w.is(filler|boundary)
}

func (w word) participle() bool {
	return strings.HasSuffix(w.spelled, "ed") || len(w.spelled) > 5 && strings.HasSuffix(w.spelled, "ing")
}

func (x *index) parse(text string) query {
	words := x.wordsOf(text)
	var q query
	q.named, _ = catalog.Lookup(text)
	verb := -1
	if q.intent, verb = x.intentIn(words); verb >= 0 {
		q.verb = words[verb].term
		if words[verb].weight *= verbWeight; q.verb.is(routine) {
			words[verb].weight = routineWeight
		}
	} else if q.intent == keywords && strings.HasSuffix(strings.TrimSpace(text), "?") {
		q.intent = read
	}
	head := headOf(words[verb+1:])
	if head == nil && verb > 0 { // as in an id: issue create
		head = headOf(words[:verb])
	}
	if head != nil {
		q.head, q.plural = head.term, head.plural()
		head.weight *= headWeight
	}
	if q.intent == keywords && !q.plural && len(words) > shortQuery+1 {
		q.intent = statement
	}
	// A name, a text or a reason says little about the action, up to the end of its clause.
	emphasis := 1.0
	for _, w := range words {
		if w.starts {
			emphasis = max(emphasis, clauseWeight)
		}
		if w.is(filler | boundary) {
			q.fillers = append(q.fillers, w.term)
		} else if seen := slices.IndexFunc(q.words, func(seen word) bool { return seen.term == w.term }); seen >= 0 {
			q.words[seen].identified = q.words[seen].identified || w.identified
		} else {
			w.weight *= emphasis
			q.words = append(q.words, w)
		}
		if w.is(aside) {
			emphasis *= asideWeight
		}
	}
	return q
}

// headOf finds the word that the first noun phrase is about, as "issues" in "the open issues labelled bug".
func headOf(words []word) (head *word) {
	for i, w := range words {
		if head != nil && (head.plural() || w.starts || w.is(boundary|question|aside) || w.participle() || w.spelled == value) {
			break
		}
		if !w.is(filler|boundary|question) && w.postings != nil && (head == nil || w.spelled != "details" && w.spelled != "info") {
			head = &words[i]
		}
	}
	return head
}

// wordsOf reads the text as terms, with what kind of thing each value is in place of the value.
func (x *index) wordsOf(text string) (words []word) {
	var raw []word
	var terms []*term
	tokens := strings.Fields(text)
	starts, quote := true, byte(0)
	for i, token := range tokens {
		bare := strings.TrimRight(strings.TrimLeft(token, "("), ".,;:?!)")
		if quote == 0 && i > 0 && strings.IndexByte("\"'`", token[0]) >= 0 {
			quote = token[0]
		}
		meant, weight, identifies := bare, 1.0, false
		if kind, isValue := kindOf(strings.Trim(bare, "\"'`")); isValue || quote != 0 {
			meant, weight = value+" "+kind, hintWeight
			if identifies = kind == "mr" || kind == "issue" || kind == "commit" || kind == "version"; isValue && len(raw) > 0 && (kind == "" || identifies) {
				raw[len(raw)-1].identified = true
			}
			if kind == "mr" || kind == "issue" {
				weight = 1
			}
			if i > 1 && (tokens[i-1] == "and" || strings.HasSuffix(tokens[i-1], ",")) && len(raw) > 0 && slices.ContainsFunc(raw[max(len(raw)-3, 0):], isValueMark) {
				meant += " several"
			}
		} else if len(tokens) > shortQuery && strings.ContainsAny(bare, "-_") {
			weight = nameWeight
		}
		if len(bare) > 1 && bare[len(bare)-1] == quote {
			quote = 0
		}
		for spelled := range strings.FieldsFuncSeq(strings.ToLower(meant), isSeparator) {
			t, guessed := x.lookUp(spelled, len(tokens) <= shortQuery)
			w := word{t, spelled, weight, starts, identifies}
			if guessed && len(tokens) > shortQuery {
				w.weight *= guessWeight
			}
			raw, terms, starts = append(raw, w), append(terms, t), false
		}
		starts = starts || !strings.HasSuffix(token, bare)
	}
	for i := 0; i < len(raw); {
		joinParticle(terms[i:], raw[i:])
		r := rewriteAt(terms[i:])
		w := raw[i]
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

// value stands where a value stood. It is a filler, as in "close that issue".
const value = "that"

func isValueMark(w word) bool { return w.spelled == value }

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
	case only(strings.TrimPrefix(lower, "v"), digits+".*") && lower[0] == 'v', only(lower, digits+".") && strings.Count(lower, ".") == 2:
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

// intentIn goes by the verb that opens a clause: other verbs tend to describe the object, as in "issues that I created".
func (x *index) intentIn(words []word) (intent class, verb int) {
	opening := true
	for i, w := range words {
		opening = opening || w.starts || len(words) <= shortQuery
		switch {
		case w.starts && w.is(question):
			return read, -1
		case !opening, w.is(filler | boundary):
		case x.isVerb(w, words[i+1:]):
			return w.class & intents, i
		case w.starts && len(words) > shortQuery && i+1 < len(words) && words[i+1].is(filler) && words[i+1].spelled != "s" && !w.is(thing) && !w.plural() && !w.participle():
			return act, i // an unknown verb, as in "convert this to a draft"
		default:
			opening = false
		}
	}
	return keywords, -1
}

// isVerb tells "open an issue" from "open issues", and "trigger pipeline" from "trigger token".
func (x *index) isVerb(w word, rest []word) bool {
	switch {
	case !w.is(intents) || w.plural() || w.participle() || strings.HasSuffix(w.spelled, "ion") || strings.HasSuffix(w.spelled, "al"):
		return false
	case !w.is(noun):
		return true
	case len(rest) == 0 || rest[0].spelled == "s" || w.identified && w.is(thing) && (len(rest) < 2 || rest[1].is(filler|boundary)):
		return false
	case rest[0].is(filler | boundary):
		return true
	}
	return (!w.is(thing) || rest[0].identified) && !rest[0].plural() && !slices.ContainsFunc(w.postings, func(p posting) bool {
		object := x.docs[p.doc].summary[1:]
		at := slices.Index(object, w.term)
		return at >= 0 && at+1 < len(object) && object[at+1] == rest[0].term
	})
}
