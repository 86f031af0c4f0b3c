package credential

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/zalando/go-keyring"

	"github.com/gitlab-mcp/gitlab-mcp/internal/atomicfile"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
)

const (
	service       = "gitlab-mcp"
	formatVersion = 1
	keyStore      = "the system key store"
)

// Store keeps one instance's login, and shares it with other processes.
type Store struct {
	instance *gitlab.Instance
	key      string
	path     string // empty without a home folder
	changing sync.Mutex
}

// The file lists every login, so that the key store, which may be slow or
// ask for a password, is opened only when it has something.
type storeFile struct {
	Version   int              `json:"version"`
	Instances map[string]login `json:"instances"`
}

type login struct {
	InKeyStore bool `json:"in_key_store,omitempty"`
	Credential
}

// NewStore returns the store in the user's configuration folder. It reads nothing yet.
func NewStore(instance *gitlab.Instance) *Store {
	s := &Store{instance: instance, key: instance.URL().String()}
	if dir, err := os.UserConfigDir(); err == nil {
		s.path = filepath.Join(dir, service, "credentials.json")
	}
	return s
}

// Save stores a login, in the key store if that is wanted and works, and says where.
func (s *Store) Save(ctx context.Context, c Credential, useKeyStore bool) (where string, err error) {
	err = s.locked(ctx, func(file storeFile) (err error) {
		where, err = s.write(file, c, useKeyStore)
		return err
	})
	return where, err
}

// Delete drops the login and returns it; its Origin is empty if there was none.
func (s *Store) Delete(ctx context.Context) (dropped Credential, err error) {
	err = s.locked(ctx, func(file storeFile) error {
		entry, found := file.Instances[s.key]
		if !found {
			return nil
		}
		dropped, _ = s.open(entry)
		if entry.InKeyStore {
			if err := keyring.Delete(service, s.key); err != nil && !errors.Is(err, keyring.ErrNotFound) {
				return fmt.Errorf("%s: %w", keyStore, err)
			}
		}
		delete(file.Instances, s.key)
		return s.writeFile(file)
	})
	return dropped, err
}

// Wait returns when no refresh is under way; to exit in the middle of one would lose the login.
func (s *Store) Wait() {
	s.changing.Lock()
	defer s.changing.Unlock()
}

// fresh returns the login, refreshed if it is expiring or was rejected. A refresh kills
// both old tokens, so it is made under the lock, and only if no other process just made one.
func (s *Store) fresh(ctx context.Context, rejected string) (c Credential, err error) {
	due := func(file storeFile) bool {
		c, err = s.open(file.Instances[s.key])
		return err == nil && c.RefreshToken != "" && (c.Token == rejected || c.expiring())
	}
	file, err := s.readFile()
	if err != nil || !due(file) {
		return c, err
	}
	err = s.locked(ctx, func(file storeFile) error {
		if !due(file) {
			return err
		}
		if c, err = refresh(ctx, s.instance, c); err == nil {
			c.Origin, err = s.write(file, c, file.Instances[s.key].InKeyStore)
		}
		return err
	})
	return c, err
}

func (s *Store) locked(ctx context.Context, change func(storeFile) error) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	if s.path == "" {
		return errors.New("there is no home folder to keep a login in; set GITLAB_TOKEN")
	}
	if err := os.MkdirAll(filepath.Dir(s.path), 0o700); err != nil {
		return err
	}
	lock := flock.New(s.path + ".lock")
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return fmt.Errorf("locking %s: %w", s.path, err)
	}
	defer lock.Close()
	file, err := s.readFile()
	if err != nil {
		return err
	}
	return change(file)
}

func (s *Store) open(entry login) (Credential, error) {
	c := entry.Credential
	if c.Origin = s.path; !entry.InKeyStore {
		return c, nil
	}
	secret, err := keyring.Get(service, s.key)
	if c.Origin = keyStore; err == nil {
		err = json.Unmarshal([]byte(secret), &c)
	}
	if err != nil {
		return c, fmt.Errorf(
			"the login cannot be read from %s (%w); unlock it, or run gitlab-mcp login --no-key-store",
			keyStore,
			err,
		)
	}
	return c, nil
}

func (s *Store) write(file storeFile, c Credential, useKeyStore bool) (where string, err error) {
	secret, _ := json.Marshal(c)
	entry, where := login{InKeyStore: true}, keyStore
	if !useKeyStore || keyring.Set(service, s.key, string(secret)) != nil {
		if file.Instances[s.key].InKeyStore {
			_ = keyring.Delete(service, s.key) // it is no longer read, whether or not this works
		}
		entry, where = login{Credential: c}, s.path
	}
	file.Instances[s.key] = entry
	return where, s.writeFile(file)
}

func (s *Store) readFile() (file storeFile, err error) {
	data, err := os.ReadFile(s.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		file.Version = formatVersion
	case err != nil:
		return file, err
	case json.Unmarshal(data, &file) != nil:
		return file, fmt.Errorf("%s is damaged; remove it and run gitlab-mcp login", s.path)
	case file.Version != formatVersion:
		return file, fmt.Errorf(
			"%s has format version %d, and this gitlab-mcp reads version %d; upgrade it",
			s.path,
			file.Version,
			formatVersion,
		)
	}
	if file.Instances == nil {
		file.Instances = map[string]login{}
	}
	return file, nil
}

func (s *Store) writeFile(file storeFile) error {
	data, _ := json.MarshalIndent(file, "", "  ")
	return atomicfile.Write(s.path, append(data, '\n'), 0o600)
}
