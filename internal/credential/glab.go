package credential

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"

	"github.com/zalando/go-keyring"
	"go.yaml.in/yaml/v3"

	"github.com/gitlab-mcp/gitlab-mcp/internal/config"
)

// fromGlab returns the token that glab has for this very host, if any. It never
// refreshes one, which would sign glab out, and never reads a checkout's own glab settings.
func fromGlab(instance *url.URL) Credential {
	home, _ := os.UserHomeDir()
	platform, _ := os.UserConfigDir()
	dirs := []string{
		filepath.Join(home, ".config", "glab-cli"),
		filepath.Join(os.Getenv("XDG_CONFIG_HOME"), "glab-cli"),
		filepath.Join(platform, "glab-cli"),
		filepath.Join(os.Getenv("LOCALAPPDATA"), "glab-cli"),
	}
	if dir := os.Getenv("GLAB_CONFIG_DIR"); dir != "" {
		dirs = []string{dir}
	}
	for _, dir := range dirs {
		var file struct {
			Hosts map[string]map[string]yaml.Node // nodes, because glab may tag a token !!null
		}
		if !filepath.IsAbs(dir) {
			continue
		}
		if text, err := config.ReadText(
			filepath.Join(dir, "config.yml"),
		); err != nil ||
			yaml.Unmarshal([]byte(text), &file) != nil {
			continue
		}
		for _, name := range []string{instance.Host + instance.Path, instance.Host} {
			host := file.Hosts[name]
			if instance.Scheme != cmp.Or(host["api_protocol"].Value, "https") {
				continue
			}
			token := host["token"].Value
			if token == "" && (host["user"].Value != "" || host["use_keyring"].Value == "true") {
				if token, _ = keyring.Get("glab:"+name+":token", ""); token == "" {
					token, _ = keyring.Get("glab:"+name, "")
				}
			}
			if token, err := Clean(token); err == nil && token != "null" {
				return Credential{Token: token, Origin: "glab"}
			}
		}
	}
	return Credential{}
}
