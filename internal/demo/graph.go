package demo

import (
	"math/big"
	"slices"
	"strings"
)

// commitGraph holds every commit of an instance, oldest first. Forks share their commits.
type commitGraph struct{ all []*commit }

// commit holds its whole tree. A nil commit is the empty history.
type commit struct {
	sha     string
	parents []*commit
	files   map[string]string
	fields  object

	graph    *commitGraph
	order    int     // its place in the graph, from 1
	ancestry big.Int // a bit for its own order and for each ancestor's, so that no question walks the graph
}

// add makes a commit, without its sha and fields. Nil parents are left out.
func (g *commitGraph) add(files map[string]string, parents []*commit) *commit {
	k := &commit{graph: g, order: len(g.all) + 1, files: files}
	k.ancestry.SetBit(&k.ancestry, k.order, 1)
	for _, parent := range parents {
		if parent != nil {
			k.parents = append(k.parents, parent)
			k.ancestry.Or(&k.ancestry, &parent.ancestry)
		}
	}
	g.all = append(g.all, k)
	return k
}

// pick returns the commits of a set, newest first.
func (g *commitGraph) pick(set *big.Int) []*commit {
	oldest := max(int(set.TrailingZeroBits()), 1)
	commits := make([]*commit, 0, max(set.BitLen()-oldest, 0))
	for order := set.BitLen() - 1; order >= oldest; order-- {
		if set.Bit(order) == 1 {
			commits = append(commits, g.all[order-1])
		}
	}
	return commits
}

func (k *commit) shown() object { return k.fields }

func (k *commit) tree() map[string]string {
	if k == nil {
		return map[string]string{}
	}
	return k.files
}

func (k *commit) parent() *commit {
	if len(k.parents) == 0 {
		return nil
	}
	return k.parents[0]
}

// history returns k and its ancestors, newest first.
func (k *commit) history() []*commit {
	if k == nil {
		return nil
	}
	return k.graph.pick(&k.ancestry)
}

func (k *commit) contains(other *commit) bool {
	return k != nil && other != nil && k.ancestry.Bit(other.order) == 1
}

// since returns the commits of k that base lacks, newest first.
func (k *commit) since(base *commit) []*commit {
	if k == nil || base == nil {
		return k.history()
	}
	return k.graph.pick(new(big.Int).AndNot(&k.ancestry, &base.ancestry))
}

// mergeBase returns the newest commit that both contain, or nil.
func mergeBase(a, b *commit) *commit {
	if a == nil || b == nil {
		return nil
	}
	newest := new(big.Int).And(&a.ancestry, &b.ancestry).BitLen() - 1
	if newest < 1 {
		return nil
	}
	return a.graph.all[newest-1]
}

// touching returns the commits that changed a file or folder, newest first.
func (k *commit) touching(path string) []*commit {
	return where(k.history(), func(other *commit) bool { return other.touches(path) })
}

// lastTouching returns the newest commit that changed a file or folder, or nil.
func (k *commit) lastTouching(path string) *commit {
	history := k.history()
	i := slices.IndexFunc(history, func(other *commit) bool { return other.touches(path) })
	if i < 0 {
		return nil
	}
	return history[i]
}

// touches reports whether the commit changed a file or folder. A merge changes nothing itself.
func (k *commit) touches(path string) bool {
	if len(k.parents) > 1 {
		return false
	}
	before := k.parent().tree()
	differs := func(name string) bool {
		old, existed := before[name]
		content, exists := k.files[name]
		return existed != exists || old != content
	}
	if _, isFile := k.files[path]; isFile {
		return differs(path)
	}
	folder := strings.TrimSuffix(path, "/") + "/"
	for _, tree := range []map[string]string{before, k.files} {
		for name := range tree {
			if (name == path || strings.HasPrefix(name, folder)) && differs(name) {
				return true
			}
		}
	}
	return false
}
