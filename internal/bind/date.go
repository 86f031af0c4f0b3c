package bind

import (
	"fmt"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/dates"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

// date returns a date in ISO 8601, with its time of day if it has one and the parameter takes it.
// The edge of a range takes in the whole of the day, week or month that it names.
func (b *binder) date(p *catalog.Param, word string) (string, error) {
	span, err := dates.Parse(b.signed(p, word), b.now)
	if err != nil {
		return "", err
	}
	if p.Edge == catalog.NoEdge && !span.IsOneDay() && !span.Start.Equal(span.End) {
		return "", fmt.Errorf("must be one day, but %s runs from %s to %s",
			spelling.Quote(word), span.Start.Format(time.DateOnly), span.End.Format(time.DateOnly))
	}
	t := span.Start
	if p.Edge.IsUpper() {
		t = span.End.Truncate(time.Microsecond) // the precision of GitLab's database
	}
	_, offset := t.Zone()
	startsUTCDay := span.WholeDay && !p.Edge.IsUpper() && offset == 0
	// "+30d" must bind alike before and after the user is asked to confirm it.
	daysAway := t.Sub(b.now) != 0 && t.Sub(b.now)%(24*time.Hour) == 0
	if p.Type == catalog.Date || startsUTCDay || b.Action.Effect != catalog.Read && (daysAway || span.WholeDay) {
		return t.Format(time.DateOnly), nil
	}
	return t.Format(time.RFC3339Nano), nil
}

// signed gives a bare length of time its only useful direction: since=7d is past, and expires_at=30d is to come.
func (b *binder) signed(p *catalog.Param, word string) string {
	if _, isLength := dates.ParseDuration(word); !isLength {
		return word
	}
	switch p.Name {
	case "expires_at", "expires_before", "expires_after", "due_date", "due_before", "due_after":
		return "+" + word
	}
	if p.Edge != catalog.NoEdge {
		return "-" + word
	}
	return word
}

// widened moves a date out by a day where GitLab leaves the day itself out of the range.
func widened(p *catalog.Param, date string) string {
	day, err := time.Parse(time.DateOnly, date)
	switch {
	case err != nil:
		return date
	case p.Edge.IsUpper():
		return day.AddDate(0, 0, 1).Format(time.DateOnly)
	}
	return day.AddDate(0, 0, -1).Format(time.DateOnly)
}
