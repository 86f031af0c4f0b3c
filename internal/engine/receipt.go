package engine

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/receipt"
	"github.com/gitlab-mcp/gitlab-mcp/internal/render"
)

// findings are what a step learns before and around its request, for its result. The step's copies share them.
type findings struct {
	names     sync.Map // the names that the caller gave, by namedID
	newLabels []newLabel
	written   atomic.Pointer[receipt.Write] // the row's own request, with the arguments that its hooks left
}

type namedID struct {
	kind catalog.Entity
	id   string
}

func (f *findings) nameOf(kind catalog.Entity, id string) string {
	stored, _ := f.names.Load(namedID{kind, id})
	name, _ := stored.(string)
	return name
}

// noteAnswer looks at GitLab's answer to the row's own request, before any hook does.
func (s *step) noteAnswer(ctx context.Context, reply *Reply) {
	switch {
	case s.findings == nil:
	case s.Action.Effect == catalog.Read:
		if s.top && reply.JSON.Raw == "[]" {
			s.noteUnknownPeople(ctx)
		}
	case reply.Status != http.StatusAccepted: // then the change is still to come
		s.noteNewLabels(reply.JSON)
		s.findings.written.Store(&receipt.Write{
			Action: s.Action,
			Args:   s.Args,
			Answer: reply.JSON,
			Tier:   s.Assumed().Tier,
			NameOf: s.findings.nameOf,
		})
	}
}

func (s *step) written() *receipt.Write {
	if s.findings == nil {
		return nil
	}
	return s.findings.written.Load()
}

// differences says, as sentences, where GitLab's answer to a write is not what was asked.
func (s *step) differences(*Reply) []string {
	write := s.written()
	if write == nil || s.quickActions { // commands in a text may change any field
		return nil
	}
	differences := write.Differences()
	if differences == nil {
		return nil
	}
	return []string{"GitLab accepted the write but did not apply all of it: " + strings.Join(differences, "; ") + ". " +
		"It drops without a word what your role or the tier does not allow, and people who cannot see the object."}
}

// showAsked adds to a result the fields that the call's arguments set, ask for or sort by.
func (s *step) showAsked(source *render.Doc) {
	if s.Action.Effect == catalog.Read {
		source.Also = append(source.Also, bind.Shown(s.Action, s.Args)...)
		return
	}
	shown := receipt.Write{Action: s.Action, Args: s.Args, Answer: source.JSON}
	write := s.written()
	if write != nil {
		shown.Args = write.Args
		source.Sent = source.Sent.Merged(write.Args)
	}
	source.Also = append(source.Also, shown.Fields()...)
}
