package query

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

type function uint8

const (
	count function = iota
	distinct
	sum
	average
	median
	percentile
	minimum
	maximum
)

// A statistic is one figure of each group.
type statistic struct {
	name      string // as it was written
	function  function
	percent   int       // of a percentile
	operand   operand   // of all but count
	condition condition // of a count; nil counts every item
}

func statisticNamed(name string) (stat statistic, known bool) {
	const hundred = 100
	if digits, ok := strings.CutPrefix(name, "p"); ok {
		percent, err := strconv.Atoi(digits)
		return statistic{function: percentile, percent: percent}, err == nil && percent > 0 && percent <= hundred
	}
	stat.function, known = map[string]function{
		"count": count, "distinct": distinct, "count_distinct": distinct, "sum": sum, "avg": average,
		"average": average, "mean": average, "median": median, "min": minimum, "max": maximum,
	}[name]
	return stat, known
}

func (s *statistic) countsAll() bool { return s.function == count && s.condition == nil }

// A tally holds what one statistic needs of the items so far.
type tally struct {
	count   int
	sum     float64
	numbers []float64
	seen    map[string]bool
	extreme value
}

func (s *statistic) add(t *tally, item gjson.Result) error {
	if s.function == count {
		return s.countIfHolds(t, item)
	}
	values, err := s.operand.values(item)
	if err != nil {
		return err
	}
	for _, v := range values {
		if err := s.addValue(t, v); err != nil {
			return err
		}
		t.count++
	}
	return nil
}

func (s *statistic) countIfHolds(t *tally, item gjson.Result) error {
	if s.condition != nil {
		holds, err := s.condition.holds(item)
		if !holds || err != nil {
			return err
		}
	}
	t.count++
	return nil
}

func (s *statistic) addValue(t *tally, v value) error {
	switch s.function {
	case distinct:
		if t.seen == nil {
			t.seen = map[string]bool{}
		}
		t.seen[strings.Clone(v.text)] = true
		return nil
	case minimum, maximum:
		order := compareValues(v, t.extreme)
		if t.count == 0 || order < 0 && s.function == minimum || order > 0 && s.function == maximum {
			t.extreme = v.kept()
		}
		return nil
	}
	n, isNumber := v.asNumber()
	if !isNumber {
		return fmt.Errorf("%s needs numbers, but meets %s; for times take a difference, such as merged_at - created_at",
			s.name, spelling.Quote(v.text))
	}
	t.sum += n
	if s.function == median || s.function == percentile {
		t.numbers = append(t.numbers, n)
	}
	return nil
}

// result is null where there was nothing to work on.
func (s *statistic) result(t *tally) value {
	slices.Sort(t.numbers)
	switch {
	case s.function == count:
		return numberValue(float64(t.count))
	case s.function == distinct:
		return numberValue(float64(len(t.seen)))
	case t.count == 0:
		return value{kind: null}
	case s.function == sum:
		return rounded(t.sum)
	case s.function == average:
		return rounded(t.sum / float64(t.count))
	case s.function == median:
		return rounded((t.numbers[(t.count-1)/2] + t.numbers[t.count/2]) / 2)
	case s.function == percentile: // by nearest rank
		return rounded(t.numbers[(t.count*s.percent+99)/100-1])
	case t.extreme.kind == number:
		return rounded(t.extreme.number)
	}
	return t.extreme
}

// rounded keeps two decimals, and of a figure below one, four.
func rounded(n float64) value {
	scale := 100.0
	if math.Abs(n) < 1 {
		scale *= scale
	}
	return numberValue(math.Round(n*scale) / scale)
}

// A groupKey is one path of group_by.
type groupKey struct {
	operand
	name string // as it was written
	unit string // of a time
}

// bucketLayouts name the period that a time falls into; a week goes by its Monday.
var bucketLayouts = map[string]string{
	"hour": "2006-01-02T15h", "day": time.DateOnly, "week": time.DateOnly, "month": "2006-01", "year": "2006",
}

// groupsOf returns the values that an item counts under, each once.
func (k *groupKey) groupsOf(item gjson.Result) ([]value, error) {
	values, err := k.values(item)
	if err != nil || len(values) == 0 {
		return []value{{kind: null}}, err
	}
	var groups []value
	seen := map[string]bool{}
	for _, v := range values {
		if k.unit != "" && v.kind != moment {
			return nil, fmt.Errorf("%s needs a time, but meets %s", k.name, spelling.Quote(v.text))
		}
		if k.unit != "" {
			v = k.bucket(v.time.UTC())
		}
		if !seen[v.text] {
			seen[v.text] = true
			groups = append(groups, v)
		}
	}
	return groups, nil
}

func (k *groupKey) bucket(t time.Time) value {
	const daysInWeek = 7
	if k.unit == "week" {
		t = t.AddDate(0, 0, -((int(t.Weekday()-time.Monday) + daysInWeek) % daysInWeek))
	}
	return value{kind: text, text: t.Format(bucketLayouts[k.unit])}
}

// columns returns the keys of a row.
func (q *Query) columns() []string {
	var names []string
	for _, key := range q.groups {
		names = append(names, key.name)
	}
	for _, stat := range q.stats {
		names = append(names, stat.name)
	}
	return names
}
