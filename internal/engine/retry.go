package engine

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
)

// This file corrects GitLab's status codes: a refusal that will pass, and a success that is none.

// retryPauses are short, since a branch that really is missing is refused only after all of them.
var retryPauses = [...]time.Duration{200 * time.Millisecond, 600 * time.Millisecond, 1500 * time.Millisecond}

// transmitREST sends a request again where GitLab did nothing and will soon be able to.
func (s *step) transmitREST(ctx context.Context, request *gitlab.Request) (*Reply, error) {
	reply, err := s.transmit(ctx, request)
	for _, pause := range retryPauses {
		if !isPremature(err) || sleep(ctx, pause) != nil {
			break
		}
		if err := gitlab.CheckResend(ctx, err); err != nil {
			return nil, err
		}
		reply, err = s.transmit(ctx, request)
	}
	if err != nil {
		return nil, err
	}
	if isFailure(reply.JSON) {
		return nil, s.failedWithin(reply)
	}
	return reply, nil
}

// isPremature tells a lock that another request holds (lib/api/api.rb), and a branch that was
// pushed so recently that GitLab's cache of branch names lacks it.
func isPremature(err error) bool {
	refusal, refused := errors.AsType[*gitlab.Error](err)
	return refused && (isLocked(refusal) || lacksSourceBranch(refusal))
}

func isLocked(refusal *gitlab.Error) bool {
	return refusal.Status == http.StatusConflict && strings.Contains(refusal.Message, "Resource lock")
}

func lacksSourceBranch(refusal *gitlab.Error) bool {
	message := strings.ReplaceAll(refusal.Message, ":", "")
	return refusal.Status == http.StatusBadRequest && strings.Contains(message, "source_branch does not exist")
}

// isFailure tells a service's result that GitLab passed on as it was, as for members and invitations
// (app/services/members/create_service.rb). An object whose own status is error has more to it.
func isFailure(answer gjson.Result) bool {
	if !answer.IsObject() || !strings.Contains(answer.Raw, `"error"`) || answer.Get("status").Str != "error" {
		return false
	}
	for key := range answer.ForEach {
		if key.Str == "id" || strings.HasSuffix(key.Str, "_at") {
			return false
		}
	}
	return true
}

func (s *step) failedWithin(reply *Reply) error {
	message := reply.JSON.Get("message")
	text := fmt.Sprintf("%s failed: GitLab answered %d, but with an error: %s",
		s.Action.ID, reply.Status, strings.Join(strings.Fields(message.String()), " "))
	if message.IsObject() || strings.Contains(s.Args.String("user_id")+s.Args.String("email"), ",") {
		text += "\nIf the call named several people, GitLab may have taken those that the error does not name."
	}
	return &failure{text: text}
}
