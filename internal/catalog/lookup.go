package catalog

import (
	"cmp"
	"slices"
	"strings"
	"sync"
)

// Domain is a group of actions: one tool on the meta surface.
type Domain struct {
	Name    string
	Summary string
	Tier    Tier // the lowest tier of its actions
	Direct  bool // its actions are tools of their own on the meta surface
	traits  Trait
	rows    func() rows

	once    sync.Once
	byName  map[string]*Action
	actions []*Action
}

// Domains returns every domain, by name.
func Domains() []*Domain { return domains[:] }

// DomainNamed returns the domain, or nil.
func DomainNamed(name string) *Domain {
	i := slices.IndexFunc(domains[:], func(d *Domain) bool { return d.Name == name })
	if i >= 0 {
		return domains[i]
	}
	return nil
}

// Actions returns the domain's public actions. A domain is built when first used.
func (d *Domain) Actions() []*Action {
	d.once.Do(d.build)
	return d.actions
}

// Steps returns the rows that serve hooks only.
func (d *Domain) Steps() []*Action {
	d.once.Do(d.build)
	var steps []*Action
	for _, a := range d.byName {
		if a.Is(Step) {
			steps = append(steps, a)
		}
	}
	slices.SortFunc(steps, func(a, b *Action) int { return strings.Compare(a.ID, b.ID) })
	return steps
}

func (d *Domain) build() {
	all := d.rows()
	d.byName = make(map[string]*Action, len(all))
	for _, a := range all {
		a.ID = d.Name + "." + a.Name
		a.Domain = d.Name
		a.Tier = max(a.Tier, d.Tier)
		a.traits |= d.traits
		if d.byName[a.Name] != nil {
			panic("two rows are named " + a.ID)
		}
		d.byName[a.Name] = a
	}
	d.actions = slices.DeleteFunc(all, func(a *Action) bool { return a.Is(Step) })
}

// All returns every public action, domain by domain.
func All() []*Action {
	var all []*Action
	for _, d := range domains {
		all = append(all, d.Actions()...)
	}
	return all
}

// Get returns the row with exactly that id, a step included, or nil.
func Get(id string) *Action {
	domain, name, _ := strings.Cut(id, ".")
	d := DomainNamed(domain)
	if d == nil {
		return nil
	}
	d.once.Do(d.build)
	return d.byName[name]
}

// Lookup finds a public action by an id as people write it: in any letter case,
// as a tool's name, or by an alias, whose preset arguments it returns too.
func Lookup(id string) (*Action, []Setting) {
	a := Get(id)
	if a != nil && !a.Is(Step) {
		return a, nil
	}
	id = strings.TrimPrefix(SnakeCase(id), "gitlab_")
	if id == "list_groups" {
		id = "group_list_groups"
	}
	for _, d := range domains {
		spellings := []string{d.Name, d.Name + "s", strings.TrimSuffix(d.Name, "s")}
		for _, spelling := range append(spellings, domainAliases[d.Name]...) {
			name, ok := strings.CutPrefix(id+"_", spelling+"_")
			if !ok {
				continue
			}
			a, preset := d.lookup(strings.TrimSuffix(name, "_"))
			if a != nil {
				return a, preset
			}
		}
	}
	// Some things have no domain of their own: milestone.list is project.milestone_list.
	for _, home := range [...]string{"project", "repository", "user", "environment", "pipeline"} {
		a := Get(home + "." + id)
		if a != nil && !a.Is(Step) && strings.Contains(id, "_") {
			return a, nil
		}
	}
	return nil, nil
}

func (d *Domain) lookup(name string) (*Action, []Setting) {
	actions := d.Actions()
	if name == "" && d.Direct && len(actions) == 1 {
		return actions[0], nil
	}
	// The group domain repeats its name in some actions: group.label_list means group.group_label_list.
	for _, name := range []string{name, d.Name + "_" + name} {
		a := d.byName[name]
		if a != nil && !a.Is(Step) {
			return a, nil
		}
		for _, a := range actions {
			i := slices.IndexFunc(a.Aliases, func(alias Alias) bool { return alias.Name == name })
			if i >= 0 {
				return a, a.Aliases[i].Preset
			}
		}
	}
	return nil, nil
}

var domainAliases = map[string][]string{
	"merge_request": {"mr", "pr", "pull_request", "mergerequest"},
	"mr_review":     {"merge_request", "mr", "review"},
	"repository":    {"repo"},
	"ci_variable":   {"variable"},
}

// SnakeCase spells a name as the catalog does: mergeRequest.Get and "Merge-Request get" become merge_request_get.
func SnakeCase(name string) string {
	name = strings.Trim(name, " \t\r\n\"'`")
	snake := make([]byte, 0, len(name)+4)
	for i := range len(name) {
		switch c := name[i]; {
		case c >= 'A' && c <= 'Z':
			if i > 0 && name[i-1] >= 'a' && name[i-1] <= 'z' {
				snake = append(snake, '_')
			}
			snake = append(snake, c+'a'-'A')
		case strings.IndexByte(".-/: ", c) >= 0:
			snake = append(snake, '_')
		default:
			snake = append(snake, c)
		}
	}
	return string(snake)
}

// Tool returns the name of the action's own tool on the individual surface.
func (a *Action) Tool() string {
	return cmp.Or(a.tool, "gitlab_"+a.Domain+"_"+a.Name)
}
