package engine

import (
	"context"
	"errors"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

func isMe(name string) bool { return strings.EqualFold(name, "me") }

// findUser takes me, a username, or a full name that only one user has. It never guesses from a partial match.
func (s *step) findUser(ctx context.Context, name string) (gjson.Result, error) {
	if isMe(name) {
		return s.lookup(ctx, "/user", nil)
	}
	if !strings.Contains(name, " ") {
		found, err := s.usersNamed(ctx, name)
		if err != nil {
			return gjson.Result{}, err
		}
		if len(found) == 1 {
			return found[0], nil
		}
	}
	users, err := s.lookup(ctx, "/users", url.Values{"search": {name}})
	if err != nil {
		return gjson.Result{}, err
	}
	var namesakes []gjson.Result
	for _, user := range users.Array() {
		if strings.EqualFold(user.Get("name").Str, name) {
			namesakes = append(namesakes, user)
		}
	}
	if len(namesakes) != 1 {
		return gjson.Result{}, noSingle("user", name, users.Array(), "username", "name")
	}
	return namesakes[0], nil
}

func (s *step) usersNamed(ctx context.Context, username string) ([]gjson.Result, error) {
	users, err := s.lookup(ctx, "/users", url.Values{"username": {username}})
	return matching(users.Array(), "username", username), err
}

func (s *step) findUserID(ctx context.Context, p *catalog.Param, name string) (string, error) {
	wildcard := bind.Wildcard(name)
	if wildcard != "" && s.Action.Effect == catalog.Read && !p.InPath {
		return jsonobj.Encode(wildcard), nil
	}
	me := s.account.Known()
	if isMe(name) && me.Username != "" {
		return jsonobj.Encode(me.UserID), nil
	}
	user, err := s.findUser(ctx, name)
	if err != nil {
		return "", err
	}
	return idOf(user)
}

// needsPersonLookup tells what GitLab would not understand in a parameter that holds a name rather than an id.
func needsPersonLookup(p *catalog.Param, name string) bool {
	if p.Person == catalog.ByCommitName {
		return isMe(name) || strings.HasPrefix(name, "@") && !strings.Contains(name, ".") // not a mail domain
	}
	return isMe(name) || strings.Contains(name, " ")
}

func (s *step) findPerson(ctx context.Context, p *catalog.Param, name string) (string, error) {
	field := "username"
	if p.Person == catalog.ByCommitName {
		field = "name"
	}
	me := s.account.Known()
	if isMe(name) && me.Username != "" && p.Person == catalog.ByUsername {
		return jsonobj.Encode(me.Username), nil
	}
	user, err := s.findUser(ctx, strings.TrimPrefix(name, "@"))
	if err != nil {
		return "", err
	}
	found := user.Get(field)
	if found.Type != gjson.String {
		return "", errors.New("GitLab's answer holds no " + field)
	}
	if p.Person == catalog.ByCommitName {
		s.notice("Git knows no usernames, so these are the commits whose author is %s.", spelling.Quote(found.Str))
	}
	return found.Raw, nil
}

// noteUnknownPeople explains a list that is empty because a filter names nobody: GitLab does not check usernames.
func (s *step) noteUnknownPeople(ctx context.Context) {
	for _, p := range s.Action.Params() {
		usernames := s.Args.Strings(p.Name)
		if p.Person != catalog.ByUsername || p.InPath || len(usernames) != 1 || bind.Wildcard(usernames[0]) != "" {
			continue
		}
		users, err := s.lookup(ctx, "/users", url.Values{"username": usernames})
		if err == nil && users.Raw == "[]" {
			s.notice("No user has the username %s, which %s names.", spelling.Quote(usernames[0]), p.Name)
		}
	}
}
