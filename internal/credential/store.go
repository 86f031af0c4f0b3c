package credential

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/zalando/go-keyring"

	"github.com/gitlab-mcp/gitlab-mcp/internal/atomicfile"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
)

const (
	service       = "gitlab-mcp"
	formatVersion = 1
	keyStore      = "the system key store"

	saveInterval    = 5 * time.Second
	lastLockTimeout = 5 * time.Second
)

var errClosed = errors.New("the program is ending")

// Store keeps one instance's login, and shares it with other processes.
type Store struct {
	instance *gitlab.Instance
	key      string
	path     string // empty without a home folder

	changing sync.Mutex
	closed   bool
	unsaved  atomic.Pointer[renewal]
}

// A renewal is a refreshed login, with the refresh token that it made useless.
type renewal struct {
	Credential
	spent string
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
	return &Store{instance: instance, key: instance.URL().String(), path: storePath()}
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

// Close returns when no refresh is under way, and lets none begin: to exit in the middle of one
// would lose the login. It makes a last attempt to store a login that is only in memory.
func (s *Store) Close() error {
	s.changing.Lock()
	defer s.changing.Unlock()
	s.closed = true
	if s.unsaved.Load() == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), lastLockTimeout)
	defer cancel()
	if err := s.withFile(ctx, s.saveRenewal); err != nil {
		return fmt.Errorf("the refreshed login could not be stored: %w; run gitlab-mcp login", err)
	}
	return nil
}

// fresh returns the login, refreshed if it is expiring or was rejected. A refresh kills
// both old tokens, so it is made under the lock, and only if no other process just made one.
func (s *Store) fresh(ctx context.Context, rejected string) (Credential, error) {
	file, err := s.readFile()
	if err != nil {
		return Credential{}, err
	}
	login, err := s.current(file)
	if err != nil || !login.needsRefresh(rejected) {
		return login, err
	}
	err = s.locked(ctx, func(file storeFile) (err error) {
		login, err = s.current(file)
		if err == nil && login.needsRefresh(rejected) {
			login, err = s.renew(ctx, file, login)
		}
		return err
	})
	return login, err
}

// current returns the stored login, or its renewal if that has yet to be stored.
func (s *Store) current(file storeFile) (Credential, error) {
	stored, err := s.open(file.Instances[s.key])
	renewed := s.unsaved.Load()
	if renewed != nil && renewed.spent == stored.RefreshToken {
		return renewed.Credential, nil
	}
	return stored, err
}

// renew first stores the old login again, which shows that there is a place for the new one.
func (s *Store) renew(ctx context.Context, file storeFile, old Credential) (Credential, error) {
	where, err := s.write(file, old, file.Instances[s.key].InKeyStore)
	if err != nil {
		return old, fmt.Errorf("the login is due for a refresh, which was not made because %s cannot be written: %w. "+
			"The login is intact: make that file and its folder writable, or set GITLAB_TOKEN", s.path, err)
	}
	renewed, err := refresh(context.WithoutCancel(ctx), s.instance, old) // the HTTP client has a time-out of its own
	if err != nil {
		return old, err
	}
	renewed.Origin = where
	s.unsaved.Store(&renewal{renewed, old.RefreshToken})
	if err := s.saveRenewal(file); err != nil {
		go s.keepSaving()
	}
	return renewed, nil
}

// saveRenewal leaves the file alone if the user has logged in or out since.
func (s *Store) saveRenewal(file storeFile) error {
	renewed := s.unsaved.Load()
	entry := file.Instances[s.key]
	stored, err := s.open(entry)
	if renewed != nil && (err != nil || renewed.spent == stored.RefreshToken) {
		if _, err := s.write(file, renewed.Credential, entry.InKeyStore); err != nil {
			return err
		}
	}
	s.unsaved.Store(nil)
	return nil
}

// keepSaving tries until the renewal is stored or the store is closed.
func (s *Store) keepSaving() {
	for range time.Tick(saveInterval) {
		err := s.locked(context.Background(), s.saveRenewal)
		if err == nil || errors.Is(err, errClosed) {
			return
		}
	}
}

func (s *Store) locked(ctx context.Context, change func(storeFile) error) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	if s.closed {
		return errClosed
	}
	return s.withFile(ctx, change)
}

// withFile runs a change under the lock that processes share. Meanwhile no signal ends the program
// at once, not even a second one; the program's own handlers still get them.
func (s *Store) withFile(ctx context.Context, change func(storeFile) error) error {
	if s.path == "" {
		return errors.New("there is no home folder to keep a login in; set GITLAB_TOKEN")
	}
	unlock, err := atomicfile.Lock(ctx, s.path)
	if err != nil {
		return err
	}
	defer unlock()
	held := make(chan os.Signal, 1)
	signal.Notify(held, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE, syscall.SIGQUIT)
	defer signal.Stop(held)
	file, err := s.readFile()
	if err != nil {
		return err
	}
	return change(file)
}

func (s *Store) open(entry login) (Credential, error) {
	c := entry.Credential
	if !entry.InKeyStore {
		c.Origin = s.path
		return c, nil
	}
	c.Origin = keyStore
	secret, err := keyring.Get(service, s.key)
	if err == nil {
		err = json.Unmarshal([]byte(secret), &c)
	}
	if err != nil {
		const remedy = "unlock it, or run gitlab-mcp login --no-key-store"
		return c, fmt.Errorf("the login cannot be read from %s (%w); %s", keyStore, err, remedy)
	}
	return c, nil
}

// write touches the file only if its entry changes, and drops the key store's copy only once the file has the login.
func (s *Store) write(file storeFile, c Credential, useKeyStore bool) (where string, err error) {
	wasInKeyStore := file.Instances[s.key].InKeyStore
	secret, _ := json.Marshal(c)
	if useKeyStore && keyring.Set(service, s.key, string(secret)) == nil {
		if wasInKeyStore {
			return keyStore, nil
		}
		file.Instances[s.key] = login{InKeyStore: true}
		return keyStore, s.writeFile(file)
	}
	file.Instances[s.key] = login{Credential: c}
	err = s.writeFile(file)
	if err == nil && wasInKeyStore {
		_ = keyring.Delete(service, s.key) // it is no longer read, whether or not this works
	}
	return s.path, err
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
		const newer = "%s has format version %d, and this gitlab-mcp reads version %d; upgrade it"
		return file, fmt.Errorf(newer, s.path, file.Version, formatVersion)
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
