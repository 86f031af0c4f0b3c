package render

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/secret"
)

func (p *projector) mask(m member, style catalog.Style) string {
	text := m.value.Str
	switch {
	case p.Reveal:
		text = secret.MaskCredentials(text, p.Credentials...)
	case text != "" && p.isSecret(m, style):
		text = secret.Mask
	default:
		text = secret.MaskText(text, p.Credentials...)
	}
	p.masked = p.masked || strings.Contains(text, secret.Mask)
	return text
}

func (p *projector) isSecret(m member, style catalog.Style) bool {
	if m.key == "value" && style != catalog.Secret {
		// CI variables, and a webhook's headers and URL variables.
		return !p.Reveal && !p.PlainValues && gjson.Get(m.parent, "key").Exists()
	}
	return !p.Reveal && (style == catalog.Secret || m.value.Type == gjson.String && secret.IsField(m.key, m.parent))
}
