package policy

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// A Reason is one cause for which a call needs confirmation.
type Reason struct {
	Sentence string
	Grave    bool // a person decides wherever one can be asked, whatever the model sent
}

// Risk holds the reasons to confirm a call, each once. A call with none may just run.
type Risk []Reason

// IsGrave reports whether any of the reasons is.
func (r Risk) IsGrave() bool {
	return slices.ContainsFunc(r, func(reason Reason) bool { return reason.Grave })
}

// With returns the risk with further reasons.
func (r Risk) With(more ...Reason) Risk {
	for _, reason := range more {
		if !slices.Contains(r, reason) {
			r = append(slices.Clip(r), reason)
		}
	}
	return r
}

// Covers reports whether a confirmation of this risk holds for a step with the other:
// something was confirmed, and so was each grave reason of the step.
func (r Risk) Covers(step Risk) bool {
	unnamed := func(reason Reason) bool { return reason.Grave && !slices.Contains(r, reason) }
	return len(step) == 0 || len(r) > 0 && !slices.ContainsFunc(step, unnamed)
}

// String returns the reasons' sentences.
func (r Risk) String() string {
	sentences := make([]string, len(r))
	for i, reason := range r {
		sentences[i] = reason.Sentence
	}
	return strings.Join(sentences, " ")
}

var harmSentences = [...]string{
	catalog.Irreversible: "This action may be irreversible.",
	catalog.Weakens:      "It loosens a safeguard.",
	catalog.Discloses:    "It can show content or secrets to people who cannot see them now.",
	catalog.Grants:       "It hands out access.",
	catalog.Exports:      "It connects GitLab to another address, which can receive its data.",
	catalog.Removes:      "It deletes or moves a whole project, group or account.",
	catalog.Declared:     "It has wide consequences.",
}

// ReasonOf returns the reason that a harm gives.
func ReasonOf(harm catalog.Harm) Reason { return Reason{harmSentences[harm], harm.IsGrave()} }

// RiskOf returns why a call with these bound arguments must be confirmed. Safe mode
// sends no write, so there only reveal counts; with YOLO_MODE nothing does.
func (r *Rules) RiskOf(a *catalog.Action, args jsonobj.Object) (risk Risk) {
	if r.Yolo {
		return nil
	}
	if !r.SafeMode {
		risk = writeRisk(a, args)
	}
	if args.Bool("reveal") {
		risk = risk.With(Reason{"It shows secrets to the assistant.", true})
	}
	return risk
}

func writeRisk(a *catalog.Action, args jsonobj.Object) (risk Risk) {
	for _, possible := range a.Risks() {
		if holds(possible.When, args) {
			risk = risk.With(ReasonOf(catalog.Irreversible), ReasonOf(possible.Harm))
		}
	}
	if args.Bool("quick_actions") {
		risk = risk.With(Reason{"The /commands in its text will run with your rights.", hasGraveCommand(a, args)})
	}
	return risk
}

// graveCommands are the quick actions that can show an item to more people.
var graveCommands = []string{"/move", "/clone", "/promote", "/promote_to", "/add_email", "/invite_email"}

// commandLines yields each line that may run as a quick action, after its command.
func commandLines(a *catalog.Action, args jsonobj.Object) iter.Seq2[string, string] {
	return func(yield func(command, line string) bool) {
		for name := range args {
			if !a.RunsQuickActions(name) && !args.Get(name).IsArray() {
				continue
			}
			for _, text := range textsIn(args.Get(name)) {
				for line := range strings.Lines(strings.ReplaceAll(text, "\r", "")) {
					command := commandOf(line)
					if command != "" && !yield(command, line) {
						return
					}
				}
			}
		}
	}
}

// textsIn returns a text, or those inside a list such as a review's comments.
func textsIn(value gjson.Result) (texts []string) {
	if value.Type != gjson.JSON {
		return []string{value.Str}
	}
	for _, part := range value.ForEach {
		texts = append(texts, textsIn(part)...)
	}
	return texts
}

func hasGraveCommand(a *catalog.Action, args jsonobj.Object) bool {
	for command := range commandLines(a, args) {
		if slices.Contains(graveCommands, command) {
			return true
		}
	}
	return false
}

// CommandBeyondProject returns a quick action in the arguments that may touch another project or group, or nothing.
func CommandBeyondProject(a *catalog.Action, args jsonobj.Object) string {
	for command, line := range commandLines(a, args) {
		if slices.Contains(graveCommands, command) || crossReference().MatchString(line) {
			return command
		}
	}
	return ""
}

// crossReference matches a URL, an epic, or an item after a project's path, as in shop#7.
var crossReference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`://|&\d|[\w.-][#!]\d|\[\w+:`) })

// holds evaluates the condition of a catalog.Risk.
func holds(condition string, args jsonobj.Object) bool {
	if condition == "" {
		return true
	}
	path, wanted, compares := strings.Cut(condition, "=")
	path, negated := strings.CutSuffix(path, "!")
	name, field, nested := strings.Cut(path, ".")
	if slices.Contains(args.Strings("clear"), name) {
		return !compares && !nested || wanted == "false" || wanted == "0"
	}
	value := args.Get(name)
	if nested {
		value = value.Get(field)
	}
	switch {
	case !value.Exists():
		return false
	case !compares:
		return value.Type != gjson.False
	}
	return strings.EqualFold(value.String(), wanted) != negated
}
