package find

import (
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

type index struct {
	vocabulary
	docs                                []doc
	project, group, user, activity, per *term
	mr, file                            *term
}

// A doc is what ranking knows of an action beyond where its terms occur.
type doc struct {
	action                *catalog.Action
	domain, name, summary []*term
	phrases               [][]*term // its hyphenated search words
	given                 []*term   // the things that its route names
	object                *term     // what its summary's verb acts on
	project               *term     // set if its route names one, which is too common to be among the given
	items                 *term     // what it lists
	anyProject            bool      // it spans projects, or can be run for each
	basic                 bool      // it lists, gets, creates, updates or deletes its domain's own thing
	params                string
	prior                 float64
	intent                class
}

// A field is a set of the places in which an action has a term.
type field uint8

const (
	inID field = 1 << iota
	inSummary
	inWords
	inPhrase
	inParams
)

type posting struct {
	doc    uint16
	fields field
}

var theIndex = sync.OnceValue(newIndex)

func newIndex() *index {
	all := catalog.All()
	x := &index{vocabulary: loadVocabulary(), docs: make([]doc, len(all))}
	x.project = x.learn("project")
	x.mr = x.learn("mr")
	x.file = x.learn("file")
	x.per = x.learn("per")
	x.user = x.learn("user")
	x.activity = x.learn("activity")
	x.group = x.learn("group")
	var raw, kept []*term
	add := func(doc int, text string, f field) []*term {
		raw = x.learnAll(raw[:0], text)
		if cap(kept)-len(kept) < 2*len(raw) {
			kept = make([]*term, 0, 2048)
		}
		start := len(kept)
		for rest := raw; len(rest) > 0; {
			r := rewriteAt(rest)
			kept = append(kept, r.to...)
			rest = rest[len(r.from):]
		}
		for _, t := range kept[start:] {
			t.occursIn(doc, f)
		}
		return slices.Clip(kept[start:])
	}
	for i, a := range all {
		d := doc{
			action:  a,
			prior:   priorOf(a),
			params:  a.ParamText(),
			domain:  add(i, a.Domain, inID),
			name:    add(i, a.Name, inID),
			summary: add(i, a.Summary, inSummary),
		}
		for word := range strings.FieldsSeq(a.Words) {
			if strings.Contains(word, "-") {
				phrase := add(i, word, inPhrase)
				if len(phrase) > 1 {
					d.phrases = append(d.phrases, phrase)
					continue
				}
			}
			add(i, word, inWords)
		}
		for _, alias := range a.Aliases {
			add(i, alias.Name, inWords)
		}
		d.basic = len(d.name) == 1 && d.name[0].is(routine) && len(d.domain) == 1
		d.object = objectOf(d.summary[1:])
		x.learnRoute(&d)
		d.intent = intentOf(&d)
		d.anyProject = inProject(a) || strings.Contains(a.Summary, "all projects") || a.Domain == "search"
		if a.View != nil && (d.intent == list || d.intent == read && a.View.Name == "diff") {
			kinds := x.kindsIn(a.View.Name)
			d.items = kinds[len(kinds)-1]
			if slices.Contains([]string{"diff", "entry"}, a.View.Name) {
				d.items = x.learn("file")
			}
		}
		x.docs[i] = d
	}
	return x
}

// learnRoute notes the things that the action must be called with.
func (x *index) learnRoute(d *doc) {
	if len(d.action.Routes) == 0 {
		return
	}
	for _, placeholder := range d.action.Routes[0].Placeholders() {
		kind := x.kindsIn(placeholder)[0]
		if kind == x.project {
			d.project = kind
		} else if !kind.is(routine) {
			d.given = append(d.given, kind)
		}
	}
}

// kindsIn returns a term for each word of a name such as merge_request_iid.
func (x *index) kindsIn(identifier string) []*term {
	spelled := strings.Replace(identifier, "merge_request", "mr", 1)
	if spelled == "sha" {
		spelled = "commit"
	}
	terms := x.learnAll(nil, spelled)
	for i := range terms {
		terms[i] = rewriteAt(terms[i : i+1]).to[0]
	}
	return terms
}

func (t *term) occursIn(doc int, f field) {
	if t.is(filler | boundary) {
		return
	}
	last := len(t.postings) - 1
	if last >= 0 && int(t.postings[last].doc) == doc {
		t.postings[last].fields |= f
		return
	}
	t.postings = append(t.postings, posting{uint16(doc), f})
}

// rarity is BM25's inverse document frequency.
func (x *index) rarity(postings []posting) float64 {
	n := float64(len(postings))
	return min(math.Log(1+(float64(len(x.docs))-n+0.5)/(n+0.5)), rarest)
}

// inParameters finds the actions whose parameters mention a word. To scan for the
// few words of a query costs far less than to index every parameter before the first.
func (x *index) inParameters(word string) (postings []posting) {
	word = strings.TrimSuffix(word, "s")
	if len(word) < 4 {
		return nil
	}
	for i := range x.docs {
		if strings.Contains(x.docs[i].params, word) {
			postings = append(postings, posting{uint16(i), inParams})
		}
	}
	return postings
}

// objectOf finds the last word of the first noun phrase, as "rules" in "a project's push rules for tags".
func objectOf(terms []*term) (object *term) {
	for _, t := range terms {
		if t.is(boundary) && object != nil {
			break
		}
		if !t.is(filler | boundary) {
			object = t
		}
	}
	return object
}

func intentOf(d *doc) class {
	verb := d.summary[0].class & intents
	if d.action.Effect == catalog.Read {
		if verb&list != 0 {
			return list
		}
		return read
	}
	for _, t := range slices.Backward(d.name) {
		if t.is(routine) && t.is(intents&^reading) {
			return t.class & intents
		}
	}
	routes := d.action.Routes
	if len(routes) > 0 && routes[0].Method() == "DELETE" {
		return remove
	}
	if verb&^reading == 0 {
		return act
	}
	return verb &^ reading
}

// priorOf prefers everyday to rare, a project to a group or the instance, and free to paid.
// An action that was given search words is one that people ask for.
func priorOf(a *catalog.Action) float64 {
	prior := when(a.Is(catalog.Everyday), everyday)
	prior += when(a.Words != "", described)
	prior += when(inProject(a), ofProject)
	return prior - paid*float64(a.Tier)
}

func inProject(a *catalog.Action) bool {
	return len(a.Routes) == 0 || strings.HasPrefix(a.Routes[0].Path(), "/projects")
}
