package catalog

import (
	_ "embed"
	"strings"
	"sync"
)

//go:embed glossary.txt
var glossaryText string

var glossary = sync.OnceValue(func() map[string]string {
	meanings := make(map[string]string, 256)
	for line := range strings.Lines(glossaryText) {
		if names, meaning, ok := strings.Cut(strings.TrimSpace(line), ": "); ok && line[0] != '#' {
			for name := range strings.FieldsSeq(names) {
				meanings[name] = meaning
			}
		}
	}
	return meanings
})

// Explain says what a parameter means, or "" where its name says enough.
func Explain(p *Param) string {
	meanings := glossary()
	for _, key := range [...]string{p.Name + ":" + p.Type.String(), p.Name} {
		meaning := meanings["local."+key]
		if p.Local && meaning != "" {
			return meaning
		}
		meaning = meanings[key]
		if meaning != "" {
			return meaning
		}
	}
	switch {
	case p.Type == Path:
		return "Full path"
	case p.Names == User:
		return `Username, id or "me"`
	case p.Names == Milestone:
		return "Title or id"
	case p.Names != NoEntity:
		return "Full path or id"
	}
	return ""
}
