package credential

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/zalando/go-keyring"
	"go.yaml.in/yaml/v3"

	"github.com/gitlab-mcp/gitlab-mcp/internal/config"
)

// A glabHost holds glab's settings for one host. They are nodes because glab may tag a token !!null.
type glabHost map[string]yaml.Node

// fromGlab returns the token that glab has for this very host, if any. It never
// refreshes one, which would sign glab out, and never reads a checkout's own glab settings.
func fromGlab(instance *url.URL, rejected string) (Credential, error) {
	for _, dir := range glabDirs() {
		hosts := glabHosts(dir)
		for _, name := range []string{instance.Host + instance.Path, instance.Host} {
			host := hosts[name]
			if instance.Scheme != cmp.Or(host["api_protocol"].Value, "https") {
				continue
			}
			token, err := Clean(host.token(name))
			if err != nil || token == "null" {
				continue
			}
			if token == rejected && host.mayHaveExpired() {
				return Credential{}, fmt.Errorf("the token is glab's, and its login has expired; have glab renew it "+
					"with glab auth status --hostname %s, or run gitlab-mcp login for one that renews itself", name)
			}
			return Credential{Token: token, Origin: "glab"}, nil
		}
	}
	return Credential{}, nil
}

func glabDirs() []string {
	dir := os.Getenv("GLAB_CONFIG_DIR")
	if dir != "" {
		return []string{dir}
	}
	home, _ := os.UserHomeDir()
	platform, _ := os.UserConfigDir()
	dirs := []string{filepath.Join(home, ".config"), os.Getenv("XDG_CONFIG_HOME"), platform, os.Getenv("LOCALAPPDATA")}
	for i, dir := range dirs {
		dirs[i] = filepath.Join(dir, "glab-cli")
	}
	return dirs
}

// glabHosts returns nothing for a folder without readable settings.
func glabHosts(dir string) map[string]glabHost {
	if !filepath.IsAbs(dir) {
		return nil
	}
	text, err := config.ReadText(filepath.Join(dir, "config.yml"))
	if err != nil {
		return nil
	}
	var file struct{ Hosts map[string]glabHost }
	if err := yaml.Unmarshal([]byte(text), &file); err != nil {
		return nil
	}
	return file.Hosts
}

func (h glabHost) token(name string) string {
	inKeyStore := h["user"].Value != "" || h["use_keyring"].Value == "true"
	if h["token"].Value != "" || !inKeyStore {
		return h["token"].Value
	}
	token, _ := keyring.Get("glab:"+name+":token", "")
	if token == "" {
		token, _ = keyring.Get("glab:"+name, "")
	}
	return token
}

// mayHaveExpired tells an expired login from the 401 with which GitLab also refuses a merge or an approval.
func (h glabHost) mayHaveExpired() bool {
	for _, layout := range []string{time.RFC3339, time.RFC822, time.RFC822Z} {
		expiry, err := time.ParseInLocation(layout, h["oauth2_expiry_date"].Value, time.Local)
		if err == nil {
			return time.Until(expiry) < expiryMargin
		}
	}
	return h["is_oauth2"].Value == "true"
}
