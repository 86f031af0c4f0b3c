package authserver

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
)

// A sealed value is sealedPrefix, then the base64url of AES-256-GCM over a JSON envelope. Each purpose has a key of
// its own, derived with HKDF from the operator's key, the format's version and the server's and GitLab's addresses.
// So a value opens for no other purpose, format or server.
const (
	sealedFamily = "gmcp"
	sealedPrefix = sealedFamily + "1." // the format's version

	maxSealed      = 16 << 10
	minKeyLength   = 32
	minKeyVariety  = 8 // different characters
	derivedKeySize = 32
)

type purpose string

const (
	forClient  purpose = "client id"
	forSecret  purpose = "client secret"
	forConsent purpose = "consent form"
	forState   purpose = "state"
	forCode    purpose = "code"
	forAccess  purpose = "access token"
	forRefresh purpose = "refresh token"
)

var purposes = []purpose{forClient, forSecret, forConsent, forState, forCode, forAccess, forRefresh}

// forever is the lifetime of a value that lasts as long as its key.
const forever time.Duration = 0

var (
	errNotOurs = errors.New("was not issued by this server")
	errExpired = errors.New("has expired")
)

type envelope[T any] struct {
	Expiry  int64 `json:"e,omitempty"` // in Unix seconds
	Content T     `json:"c"`
}

type keyring struct {
	ciphers map[purpose][]cipher.AEAD // the one that seals comes first
	now     func() time.Time
}

func newKeyring(keys, addresses string, now func() time.Time) (*keyring, error) {
	ring := &keyring{ciphers: map[purpose][]cipher.AEAD{}, now: now}
	for key := range strings.SplitSeq(keys, ",") {
		key = strings.TrimSpace(key)
		if !isStrong(key) {
			return nil, fmt.Errorf("signing users in needs a random key of at least %d characters in "+
				"GITLAB_MCP_STATE_KEY; make one with: openssl rand -hex 32", minKeyLength)
		}
		for _, p := range purposes {
			aead, err := deriveCipher(key, fmt.Sprintln(sealedPrefix, p, addresses))
			if err != nil {
				return nil, err
			}
			ring.ciphers[p] = append(ring.ciphers[p], aead)
		}
	}
	return ring, nil
}

func isStrong(key string) bool {
	characters := map[rune]bool{}
	for _, c := range key {
		characters[c] = true
	}
	return len(key) >= minKeyLength && len(characters) >= minKeyVariety
}

func deriveCipher(key, info string) (cipher.AEAD, error) {
	derived, err := hkdf.Key(sha256.New, []byte(key), nil, info, derivedKeySize)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(derived)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

func seal[T any](ring *keyring, p purpose, lifetime time.Duration, content T) string {
	wrapped := envelope[T]{Content: content}
	if lifetime != forever {
		wrapped.Expiry = ring.now().Add(lifetime).Unix()
	}
	plain, _ := json.Marshal(wrapped) // all contents are plain structs
	return sealedPrefix + base64.RawURLEncoding.EncodeToString(ring.ciphers[p][0].Seal(nil, nil, plain, nil))
}

// open returns errNotOurs or errExpired, which complete a sentence about the value.
func open[T any](ring *keyring, p purpose, sealed string) (T, error) {
	var none T
	encoded, hasPrefix := strings.CutPrefix(sealed, sealedPrefix)
	// The decoder would skip line ends, and give one value many spellings.
	if !hasPrefix || len(sealed) > maxSealed || strings.ContainsAny(encoded, "\r\n") {
		return none, errNotOurs
	}
	data, err := base64.RawURLEncoding.Strict().DecodeString(encoded)
	if err != nil {
		return none, errNotOurs
	}
	for _, aead := range ring.ciphers[p] {
		var wrapped envelope[T]
		plain, err := aead.Open(nil, nil, data, nil)
		if err != nil || json.Unmarshal(plain, &wrapped) != nil {
			continue
		}
		if wrapped.Expiry != 0 && ring.now().Unix() >= wrapped.Expiry {
			return none, errExpired
		}
		return wrapped.Content, nil
	}
	return none, errNotOurs
}

// IsSealed reports whether a token has the form of ours, in any version. Such a token is never shown to GitLab.
func IsSealed(token string) bool {
	version, _, hasDot := strings.Cut(token, ".")
	return hasDot && strings.TrimRight(version, "0123456789") == sealedFamily
}

// digest is SHA-256 in base64url, which is also PKCE's S256.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return base64.RawURLEncoding.EncodeToString(sum[:])
}
