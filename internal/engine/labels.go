package engine

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

// GitLab creates any label that a write names and it does not know (app/services/labels/available_labels_service.rb),
// and its answer does not say so. Labels have no time of creation, so only a look before the write can tell.

const (
	labelMemory    = 10 * time.Minute
	maxKnownLabels = 2000
	maxNewLabels   = 10 // that one write checks in a project with more labels than a page holds
)

// knownLabels remembers which labels exist, so that a write with only those costs no request of its own.
type knownLabels struct {
	mu    sync.Mutex
	since time.Time
	exist map[ownedLabel]bool
}

type ownedLabel struct{ owner, name string }

func (k *knownLabels) has(owner, name string) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return time.Since(k.since) < labelMemory && k.exist[ownedLabel{owner, name}]
}

func (k *knownLabels) add(owner string, names []string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if time.Since(k.since) >= labelMemory || len(k.exist) > maxKnownLabels {
		k.since = time.Now()
		k.exist = map[ownedLabel]bool{}
	}
	for _, name := range names {
		k.exist[ownedLabel{owner, strings.Clone(name)}] = true
	}
}

// A newLabel is one that a write is about to create.
type newLabel struct{ name, nearest string }

// findNewLabels returns none that it could not check: that must not stop the write.
func (s *step) findNewLabels(ctx context.Context) (found []newLabel) {
	inOwner := s.Args.Has("project_id") || s.Args.Has("group_id")
	if s.Action.Effect == catalog.Read || len(s.Action.Routes) == 0 || !inOwner || s.engine.rules.SafeMode {
		return nil
	}
	owner := s.ownerRoute(ctx)
	var unseen []string
	for _, list := range slices.Concat(s.Args.Strings("labels"), s.Args.Strings("add_labels")) {
		for name := range strings.SplitSeq(list, ",") {
			name = strings.TrimSpace(name)
			if name != "" && !s.labels.has(owner, name) {
				unseen = append(unseen, name)
			}
		}
	}
	if unseen == nil {
		return nil
	}
	existing, err := s.labelNames(ctx, owner, url.Values{})
	if err != nil {
		return nil
	}
	unseen = slices.DeleteFunc(unseen, func(name string) bool { return slices.Contains(existing, name) })
	checks := make([]*Task[*newLabel], min(len(unseen), maxNewLabels))
	for i := range checks {
		checks[i] = Start(func() (*newLabel, error) { return s.checkLabel(ctx, owner, unseen[i], existing) })
	}
	for _, check := range checks {
		label, _ := check.Wait()
		if label != nil {
			found = append(found, *label)
		}
	}
	return found
}

// checkLabel returns nil for a label that exists beyond the first page.
func (s *step) checkLabel(ctx context.Context, owner, name string, firstPage []string) (*newLabel, error) {
	existing := firstPage
	if len(firstPage) == lookupPage {
		// GitLab searches for parts of names, so a label's first half finds its misspellings too.
		letters := []rune(name)
		for _, search := range []string{name, string(letters[:(len(letters)+1)/2])} {
			more, err := s.labelNames(ctx, owner, url.Values{"search": {search}})
			if err != nil || slices.Contains(more, name) {
				return nil, err
			}
			existing = slices.Concat(existing, more)
		}
	}
	return &newLabel{name: name, nearest: strings.Join(spelling.Nearest(name, existing, 1), "")}, nil
}

func (s *step) labelNames(ctx context.Context, owner string, query url.Values) ([]string, error) {
	labels, err := s.lookupList(ctx, owner+"/labels", query)
	if err != nil {
		return nil, err
	}
	names := make([]string, len(labels))
	for i, label := range labels {
		names[i] = label.Get("name").Str
	}
	s.labels.add(owner, names)
	return names, nil
}

// noteNewLabels speaks only of those that the answer shows, since a role that may not create labels drops them.
func (s *step) noteNewLabels(answer gjson.Result) {
	for _, label := range s.findings.newLabels {
		applied := slices.ContainsFunc(answer.Get("labels").Array(), func(l gjson.Result) bool {
			return l.Str == label.name || l.Get("name").Str == label.name
		})
		switch {
		case !applied:
		case label.nearest == "":
			s.notice("The label %s is new: GitLab has created it.", spelling.Quote(label.name))
		default:
			s.notice("The label %s is new: GitLab has created it. The nearest existing label is %s.",
				spelling.Quote(label.name), spelling.Quote(label.nearest))
		}
	}
}
