package library

import (
	"math"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// cadence has the figures that compare one release with the next. A nil figure has no releases to rest on.
type cadence struct {
	InPeriod  int        `json:"releases_in_period"`
	SinceLast *float64   `json:"days_since_last"`
	Median    *float64   `json:"median_days_between"`
	Longest   *float64   `json:"most_days_between"`
	Latest    []interval `json:"latest"`
}

type interval struct {
	Tag           string   `json:"tag_name"`
	Released      string   `json:"released"`
	URL           string   `json:"web_url,omitempty"`
	AfterPrevious *float64 `json:"days_after_previous"`
}

// cadenceOf digests past releases, the newest first. The period's first interval starts before the period.
func cadenceOf(result gjson.Result, vars variables) string {
	const maxListed = 12
	releases := result.Get("releases").Array()
	releasedAt := func(i int) time.Time { return releases[i].Get("released_at").Time() }

	figures := cadence{Latest: []interval{}}
	if len(releases) > 0 {
		figures.SinceLast = inDays(time.Since(releasedAt(0)))
	}
	var gaps []time.Duration
	for i, release := range releases {
		entry := interval{Tag: release.Get("tag_name").Str, Released: releasedAt(i).Format(time.DateOnly)}
		entry.URL = release.Get("_links.self").Str
		if entry.Released < vars["since"] {
			break
		}
		figures.InPeriod++
		if i+1 < len(releases) {
			gap := releasedAt(i).Sub(releasedAt(i + 1))
			gaps = append(gaps, gap)
			entry.AfterPrevious = inDays(gap)
		}
		if i < maxListed {
			figures.Latest = append(figures.Latest, entry)
		}
	}
	count := len(gaps)
	if count > 0 {
		slices.Sort(gaps)
		figures.Median = inDays((gaps[(count-1)/2] + gaps[count/2]) / 2)
		figures.Longest = inDays(gaps[count-1])
	}
	return "    " + jsonobj.Encode(figures)
}

// inDays rounds to a tenth of a day.
func inDays(d time.Duration) *float64 {
	const hoursInDay = 24
	return new(math.Round(d.Hours()/hoursInDay*10) / 10)
}
