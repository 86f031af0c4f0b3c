package policy

import (
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// Risks returns, as sentences, why the user must confirm the call; none means that it may just run.
func (r *Rules) Risks(a *catalog.Action, args jsonobj.Object) (risks []string) {
	if r.Yolo {
		return nil
	}
	if destroys(a, args) && !r.SafeMode {
		risks = append(risks, "This action may be irreversible.")
	}
	if args.Bool("quick_actions") && !r.SafeMode {
		risks = append(risks, "The /commands in its text will run with your rights.")
	}
	if args.Bool("reveal") {
		risks = append(risks, "It shows secrets to the assistant.")
	}
	return risks
}

func destroys(a *catalog.Action, args jsonobj.Object) bool {
	for _, condition := range a.ConfirmIf {
		name, value, exact := strings.Cut(condition, "=")
		if exact && args.String(name) == value || !exact && args.Has(name) && args[name] != "false" {
			return true
		}
	}
	return a.Effect == catalog.Destructive
}
