package catalog

import (
	"fmt"
	"slices"
	"strings"
)

// Type is what a parameter holds.
type Type uint8

// The types, with their spelling in a parameter list after the colon.
const (
	String Type = iota // string, or nothing
	Text               // text: a string for which empty is a value, such as a file's content
	Int                // int
	Number             // number
	Bool               // bool
	Date               // date
	Time               // time
	ID                 // id: a number or a name
	Path               // path: a namespace's full path; a numeric id is looked up
	GID                // gid<Model>: a number, sent as a GraphQL global id
	File               // file: a local file to upload
	JSON               // json: any value
	Array              // [type]
	Object             // {parameters}; {} takes any keys
)

var typeNames = [...]string{
	"string",
	"text",
	"int",
	"number",
	"bool",
	"date",
	"time",
	"id",
	"path",
	"gid",
	"file",
	"json",
	"array",
	"object",
}

func (t Type) String() string { return typeNames[t] }

// Entity is the kind of object that a parameter names.
type Entity uint8

// A parameter that names an entity takes its name in place of its id.
const (
	NoEntity Entity = iota
	Project
	Group
	Namespace // a group or a user's own namespace; for a Path, a group or a project
	User
	Milestone
)

// Person says how a parameter that holds no id names a person. Such a parameter also takes me and @username.
type Person uint8

// The ways to name a person.
const (
	NoPerson Person = iota
	ByUsername
	ByCommitName // the name that Git knows
)

// Edge says which end of a range of time a filter is.
type Edge uint8

// The edges. For callers all take in the day that they name; GitLab leaves it out of the exclusive ones.
const (
	NoEdge Edge = iota
	Lower
	ExclusiveLower
	Upper
	ExclusiveUpper
)

// IsUpper reports whether the edge ends its range.
func (e Edge) IsUpper() bool { return e == Upper || e == ExclusiveUpper }

// Param is one parameter of an action, or one field of an object parameter.
type Param struct {
	Name     string
	Wire     string // GitLab's name, where it differs
	Aliases  []string
	Type     Type
	Enum     []string
	Model    string // of a GID
	Item     *Param // of an Array
	Fields   Params // of an Object
	Names    Entity
	Person   Person
	Edge     Edge
	Tier     Tier
	Required bool
	Common   bool // worth showing in a short description
	InPath   bool
	Local    bool // read by the pipeline or a hook, never sent
}

// WireName returns the name under which the parameter is sent.
func (p *Param) WireName() string {
	if p.Wire != "" {
		return p.Wire
	}
	return p.Name
}

// IsID reports whether the parameter says which object an action is for.
func (p *Param) IsID() bool {
	switch {
	case p.Type == Array || p.Type == Object:
		return false
	case p.InPath, p.Names != NoEntity, p.Type == GID:
		return true
	}
	return strings.HasSuffix(p.Name, "_id") || strings.HasSuffix(p.Name, "_iid") ||
		slices.Contains([]string{"branch_name", "tag_name", "sha", "ref"}, p.Name)
}

// Element returns what the parameter holds: its item for an array, else itself.
func (p *Param) Element() *Param {
	if p.Type == Array {
		return p.Item
	}
	return p
}

// Params is an ordered list of parameters.
type Params []Param

// Find returns the parameter of that name, or nil.
func (ps Params) Find(name string) *Param {
	for i := range ps {
		if ps[i].Name == name {
			return &ps[i]
		}
	}
	return nil
}

// ParseParams reads the notation that rows and generated facts share:
//
//	title! weight:int state:(opened|closed) level:int(10|20) labels:[string] position:{path! line:int}
//
// A trailing ! marks a required parameter.
func ParseParams(list string) (Params, error) {
	r := paramReader{rest: list}
	params := r.params()
	if r.failed || r.rest != "" {
		return nil, fmt.Errorf("bad parameter list at %.40q in %.80q", r.rest, list)
	}
	return params, nil
}

// String writes the parameter in the notation of ParseParams.
func (p *Param) String() string {
	text := p.Name
	t := p.notation()
	if t != "string" {
		text += ":" + strings.TrimPrefix(t, "string")
	}
	if p.Required {
		text += "!"
	}
	return text
}

func (p *Param) notation() string {
	switch {
	case p.Type == Array:
		return "[" + p.Item.notation() + "]"
	case p.Type == Object:
		return "{" + p.Fields.String() + "}"
	case p.Model != "":
		return "gid<" + p.Model + ">"
	case p.Enum != nil:
		return p.Type.String() + "(" + strings.Join(p.Enum, "|") + ")"
	}
	return p.Type.String()
}

func (ps Params) String() string {
	list := make([]string, len(ps))
	for i := range ps {
		list[i] = ps[i].String()
	}
	return strings.Join(list, " ")
}

// mustParse panics on a fault in a row; generation reads every row, so none is shipped.
func mustParse(list string) Params {
	params, err := ParseParams(list)
	if err != nil {
		panic(err)
	}
	return params
}

type paramReader struct {
	rest   string
	failed bool
}

func (r *paramReader) take(prefix string) (found bool) {
	r.rest, found = strings.CutPrefix(r.rest, prefix)
	return found
}

func (r *paramReader) until(stops string) (text string) {
	end := strings.IndexAny(r.rest, stops)
	if end < 0 {
		end = len(r.rest)
	}
	text = r.rest[:end]
	r.rest = r.rest[end:]
	return text
}

func (r *paramReader) expect(closing string) { r.failed = !r.take(closing) || r.failed }

func (r *paramReader) params() Params {
	params := make(Params, 0, 64) // on the stack, so that only the copy of the right size is left to collect
	for !r.failed {
		r.rest = strings.TrimLeft(r.rest, " \t\n")
		p := Param{Name: r.until(":! \t\n}")}
		if p.Name == "" {
			break
		}
		if r.take(":") {
			r.typeOf(&p)
		}
		p.Required = r.take("!")
		params = append(params, p)
	}
	return append(Params(nil), params...)
}

func (r *paramReader) typeOf(p *Param) {
	switch {
	case r.take("["):
		p.Type = Array
		p.Item = &Param{Name: p.Name}
		r.typeOf(p.Item)
		r.expect("]")
	case r.take("{"):
		p.Type = Object
		p.Fields = r.params()
		r.expect("}")
	default:
		name := r.until("(<]}! \t\n")
		for name != "" && p.Type.String() != name {
			p.Type++
			if p.Type == Array {
				r.failed = true
				return
			}
		}
		if r.take("<") {
			p.Model = r.until(">")
			r.expect(">")
		}
		if r.take("(") {
			p.Enum = strings.Split(r.until(")"), "|")
			r.expect(")")
		}
	}
}
