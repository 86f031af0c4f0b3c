package engine

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/query"
	"github.com/gitlab-mcp/gitlab-mcp/internal/secret"
	"github.com/gitlab-mcp/gitlab-mcp/internal/targets"
)

// A target is one object of a call with each, on its way through the pipeline.
type target struct {
	targets.Target
	step  *step
	index int
	err   error // it failed before its turn
}

// fetchMany runs the step's action for many targets, and answers the question about their rows.
func (s *step) fetchMany(
	ctx context.Context, each *targets.Each, preset []catalog.Setting, spec query.Spec, plan string,
) (*Reply, error) {
	asks := spec != query.Spec{}
	if s.writes && asks {
		return nil, errAskedOfWrite(s.Action)
	}
	if err := s.checkAction(s.Assumed()); err != nil {
		return nil, err
	}
	q, err := s.compile(ctx, spec)
	if err != nil {
		return nil, err
	}
	all, err := s.bindTargets(ctx, each, preset)
	if err != nil {
		return nil, err
	}
	resolveTargets(ctx, all)
	planned, err := s.plan(ctx, each, all, plan)
	if planned != nil || err != nil {
		return planned, err
	}

	in := newInquiry(q, s.maxListed(), s.options.Resume)
	results := runEach(ctx, s, all, lanesOf(s, all), func(ctx context.Context, t *target) (int, error) {
		return t.run(ctx, in, asks)
	})
	if err := in.check(s.Action); err != nil {
		return nil, err
	}
	head := summary{}
	head.Outcomes, err = s.outcomesOf(each, results)
	if err != nil {
		return nil, err
	}
	if asks {
		head.Scan = in.summary()
		head.Scan.Complete = head.Scan.Complete && head.Outcomes.whole()
	}
	reply := in.reply(s, head)
	reply.View = reply.View.Listed("rows")
	reply.table.knownTargets = s.writes && (each.From == "" || plan != "")
	return reply, nil
}

// bindTargets checks the arguments of every target, so that a bad one stops the call before anything is sent.
func (s *step) bindTargets(ctx context.Context, each *targets.Each, preset []catalog.Setting) ([]*target, error) {
	listed := each.Listed
	if each.From != "" {
		var err error
		listed, err = s.listTargets(ctx, each)
		if err != nil {
			return nil, fmt.Errorf("each: %w", err)
		}
	}
	var steps []*step
	var unique []targets.Target
	var bound []jsonobj.Object
	seen := map[[sha256.Size]byte]bool{}
	bytes := 0
	for i, t := range listed {
		own := &step{run: s.run, Action: s.Action, parent: s, top: true}
		if err := own.bind(ctx, each.ArgsOf(t), preset); err != nil {
			return nil, fmt.Errorf("nothing was sent: target %d of each: %w", i+1, err)
		}
		args := own.Args.JSON()
		bytes += len(args)
		if bytes > maxTargetBytes {
			return nil, errTargetsTooLarge
		}
		sum := sha256.Sum256(args)
		if seen[sum] {
			s.notice("A target that was given more than once ran once.")
			continue
		}
		seen[sum] = true
		steps = append(steps, own)
		unique = append(unique, t)
		bound = append(bound, own.Args)
	}
	targets.Label(s.Action, unique, bound, s.client.Secrets())

	all := make([]*target, len(steps))
	for i, own := range steps {
		own.label = secret.MaskText(unique[i].Label, s.client.Secrets()...)
		all[i] = &target{Target: unique[i], step: own, index: i}
		s.targetLabels = append(s.targetLabels, own.label)
	}
	s.Args = sharedArgs(bound)
	if len(all) > 0 {
		s.options = all[0].step.options
	}
	return all, nil
}

// maxTargetBytes bounds a call that repeats a large argument for many targets.
const maxTargetBytes = 2 * bind.MaxBytes

var errTargetsTooLarge = fmt.Errorf("nothing was sent: the arguments of all targets pass %d MiB", maxTargetBytes>>20)

// sharedArgs returns the arguments that all targets have alike.
func sharedArgs(all []jsonobj.Object) jsonobj.Object {
	shared := jsonobj.Object{}
	if len(all) > 0 {
		maps.Copy(shared, all[0])
	}
	for _, args := range all {
		maps.DeleteFunc(shared, func(name, value string) bool { return args[name] != value })
	}
	return shared
}

// resolveTargets runs the guards and look-ups of all targets. One that fails keeps its error for its outcome.
func resolveTargets(ctx context.Context, all []*target) {
	var group errgroup.Group
	group.SetLimit(maxInFlight)
	for _, t := range all {
		group.Go(func() error {
			_, t.err = recovering(func() (bool, error) { return true, t.step.guard(ctx) })
			return nil
		})
	}
	_ = group.Wait() // failures are in the targets
}

// lanesOf keeps writes to one object in the order given, such as commits to a branch or comments on an issue.
func lanesOf(s *step, all []*target) (lanes [][]int) {
	byObject := map[string]int{}
	for i, t := range all {
		object := t.step.contended()
		lane, shared := byObject[object]
		if !shared || !s.writes {
			lane = len(lanes)
			byObject[object] = lane
			lanes = append(lanes, nil)
		}
		lanes[lane] = append(lanes[lane], i)
	}
	return lanes
}

// contended names what two writes cannot change at once. Files and wiki pages are changed by commits, of
// which Git takes one at a time for a branch.
func (s *step) contended() string {
	if s.Args.Has("slug") || s.Args.Has("file_path") && s.Args.Has("branch") {
		return string(s.Args.Pick("project_id", "group_id", "branch").JSON())
	}
	return s.target()
}

// run sends the target's requests, and returns how many rows it has.
func (t *target) run(ctx context.Context, in *inquiry, asks bool) (rows int, err error) {
	s := t.step
	if t.err != nil {
		return 0, t.err
	}
	if err := cmp.Or(in.failure(), s.admit(ctx)); err != nil {
		return 0, err
	}
	f := feed{step: s, index: t.index, target: t.Label, limit: maxPageSize}
	if s.writes {
		return 1, t.write(ctx, in, f)
	}
	onePage := s.Args.Int(s.sizeParam())
	if asks {
		onePage = s.firstFew()
		f.limit = maxScanned
	}
	f.limit = cmp.Or(s.options.MaxItems, onePage, f.limit)
	rows, err = in.read(ctx, f)
	if _, more := errors.AsType[errMore](err); more {
		// Whoever asks for the first few of each list knows that there are more.
		if onePage == 0 || asks {
			s.warn("Incomplete: %v.", err)
		}
		return rows, nil
	}
	return rows, err
}

func (t *target) write(ctx context.Context, in *inquiry, f feed) error {
	reply, err := t.step.executeInline(ctx)
	if err != nil {
		return err
	}
	if reply.JSON.IsArray() {
		_, err = in.add(f, reply, reply.JSON.Array())
		return err
	}
	return in.readObject(f, reply)
}

// rowView shows a target's single object as a row: all that a read would show, and of a write what it set or made.
func rowView(s *step, reply *Reply) *catalog.View {
	view := s.viewOf(reply)
	if !s.writes || s.Action.Is(catalog.ShowsSecret) {
		return view.AsRow()
	}
	if s.Action.Updates() && s.Action.Effect == catalog.Write {
		return view.Only() // a receipt adds what was set
	}
	if s.Action.Updates() { // such as a merge
		return view.Only("state", "status")
	}
	// One way to name what was made is enough.
	for _, name := range [...]string{"merge_request", "iid", "path_with_namespace"} {
		made := reply.JSON.Get(name)
		if made.Str == s.label { // nothing was made
			return view.Only("state", "status", "archived")
		}
		if made.Type != gjson.Null {
			return view.Only("state", "status", name)
		}
	}
	return view.Only("state", "status", "id")
}
