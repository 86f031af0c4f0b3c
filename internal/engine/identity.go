package engine

import (
	"context"
	"crypto/sha256"
	"fmt"
)

// Identity tells callers apart, and is the same in every session of one caller. It is the user where GitLab
// names one, and otherwise the credential: a fine-grained token may be unable to read its user or itself.
func (s *Session) Identity(ctx context.Context) string {
	id := s.Profile(ctx).UserID
	if id != 0 {
		return fmt.Sprintf("user:%d", id)
	}
	return fmt.Sprintf("credential:%x", sha256.Sum256([]byte(s.client.Secret())))
}
