package mcpserver

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// A signer lets a client carry a dialog's state from one call to the next, to any replica with the same key.
// Each state is good for one user, for answerTimeout, and once in each process.
type signer struct {
	key []byte

	mu       sync.Mutex
	redeemed map[string]time.Time // nonce → expiry
	pruned   time.Time
}

type signedState struct {
	State  dialogState `json:"state"`
	Expiry time.Time   `json:"expiry"`
	Nonce  string      `json:"nonce"`
}

func newSigner(key []byte) *signer { return &signer{key: key, redeemed: map[string]time.Time{}} }

func (s *signer) issue(state dialogState, identity string) string {
	signed := signedState{State: state, Expiry: time.Now().Add(answerTimeout), Nonce: rand.Text()}
	payload := base64.RawURLEncoding.EncodeToString([]byte(jsonobj.Encode(signed)))
	return payload + "." + s.signature(payload, identity)
}

// redeem returns the state in a token, unless that is forged, another user's, expired or used.
func (s *signer) redeem(token string, identity string) (dialogState, bool) {
	payload, signature, _ := strings.Cut(token, ".")
	if !hmac.Equal([]byte(signature), []byte(s.signature(payload, identity))) {
		return dialogState{}, false
	}
	var signed signedState
	text, err := base64.RawURLEncoding.DecodeString(payload)
	if err == nil {
		err = json.Unmarshal(text, &signed)
	}
	if err != nil {
		return dialogState{}, false
	}
	return signed.State, s.spend(signed)
}

func (s *signer) signature(payload, identity string) string {
	mac := hmac.New(sha256.New, s.key)
	mac.Write([]byte("dialog " + identity + " " + payload)) // the key may sign other things too
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// spend reports whether the state is live and this is its first use.
func (s *signer) spend(signed signedState) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	if now.Sub(s.pruned) > time.Minute {
		maps.DeleteFunc(s.redeemed, func(_ string, expiry time.Time) bool { return now.After(expiry) })
		s.pruned = now
	}
	_, used := s.redeemed[signed.Nonce]
	if used || now.After(signed.Expiry) {
		return false
	}
	s.redeemed[signed.Nonce] = signed.Expiry
	return true
}
