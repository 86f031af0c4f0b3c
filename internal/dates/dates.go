// Package dates reads dates, times and durations as people write them.
package dates

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"
)

// maxLength is above every spelling, and bounds the work on other text.
const maxLength = 64

// Span is the time that a text stands for: one instant, or a period such as a day or a month.
type Span struct {
	Start    time.Time
	End      time.Time // the last instant; equal to Start for an exact time
	WholeDay bool      // it runs from the start of a day to the end of that or a later one
}

var errNoDate = errors.New("must be a date such as 2026-03-31, 2026-03-31T14:30:00Z, yesterday or -7d")

var (
	clockPattern = sync.OnceValue(func() *regexp.Regexp {
		const (
			separator = `(?:t|,? +(?:at )?)`
			clock     = `(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?) ?([ap]m)?`
			zone      = `(z|utc|gmt|[+-]\d\d(?::?\d\d)?)?`
		)
		return regexp.MustCompile(separator + clock + ` ?` + zone + `$`)
	})
	yearPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:q([1-4])[ /-]?)?((?:19|20)\d\d)(?:[ /-]?q([1-4]))?$`)
	})
	dayNoise = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(\d)(?:st|nd|rd|th)\b|\bof\b|[-/.,]`)
	})

	dayLayouts = []string{
		"2006 1 2", "20060102", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2006 Jan 2",
		"2 1 2006", "1 2 2006",
	}
	monthLayouts = []string{"2006-01", "Jan 2006", "January 2006"}
)

// Parse reads a date, with or without a time of day, or a time relative to now: -7d, +2w, "3 hours ago", "yesterday",
// "last week". A calendar date without a zone is in UTC; words such as "today" follow the zone of now.
//
// An error's text is a predicate, to be put after the name of what was read.
func Parse(text string, now time.Time) (Span, error) {
	if len(text) > maxLength {
		return Span{}, errNoDate
	}
	words := strings.Join(strings.Fields(strings.ToLower(text)), " ")
	span, err := parse(words, now)
	if err != nil {
		return Span{}, fmt.Errorf("%w: %q", err, text)
	}
	return span, nil
}

func parse(words string, now time.Time) (Span, error) {
	clock := clockPattern().FindStringSubmatch(words)
	if clock == nil {
		return parsePeriod(words, now)
	}
	day, err := parsePeriod(strings.TrimSuffix(words, clock[0]), now)
	if err != nil {
		return Span{}, err
	}
	if !day.IsOneDay() {
		return Span{}, errNoDate
	}
	return atClock(day.Start, strings.ToUpper(clock[1]+clock[2]), clock[3])
}

// IsOneDay reports whether the span is exactly one calendar day.
func (s Span) IsOneDay() bool {
	return s.WholeDay && s.Start.Year() == s.End.Year() && s.Start.YearDay() == s.End.YearDay()
}

func parsePeriod(words string, now time.Time) (Span, error) {
	span, err := parseRelative(words, now)
	if !errors.Is(err, errNoDate) {
		return span, err
	}
	for _, layout := range monthLayouts {
		start, err := time.Parse(layout, words)
		if err == nil {
			return wholeDays(start, start.AddDate(0, 1, 0)), nil
		}
	}
	parts := yearPattern().FindStringSubmatch(words)
	if parts != nil {
		return yearOrQuarter(parts[2], parts[1]+parts[3])
	}
	return parseDay(words)
}

func yearOrQuarter(year, quarter string) (Span, error) {
	start, err := time.Parse("2006", year)
	if err != nil || len(quarter) > 1 {
		return Span{}, errNoDate
	}
	if quarter == "" {
		return wholeDays(start, start.AddDate(1, 0, 0)), nil
	}
	const months = 3
	start = start.AddDate(0, months*int(quarter[0]-'1'), 0)
	return wholeDays(start, start.AddDate(0, months, 0)), nil
}

func parseDay(words string) (Span, error) {
	words = strings.Join(strings.Fields(dayNoise().ReplaceAllString(words, "$1 ")), " ")
	words = strings.Replace(words, "sept ", "sep ", 1)
	var found *time.Time
	for _, layout := range dayLayouts {
		day, err := time.Parse(layout, words)
		if err != nil {
			continue
		}
		if found != nil && !found.Equal(day) {
			return Span{}, fmt.Errorf("may mean %s or %s; write it as YYYY-MM-DD",
				found.Format(time.DateOnly), day.Format(time.DateOnly))
		}
		found = &day
	}
	if found == nil {
		return Span{}, errNoDate
	}
	return dayOf(*found), nil
}

func atClock(day time.Time, clock, zone string) (Span, error) {
	switch zone {
	case "z", "utc", "gmt":
		zone = "Z"
	default:
		zone = strings.ReplaceAll(zone, ":", "")
	}
	text := day.Format(time.DateOnly) + " " + clock + zone
	for _, clockLayout := range []string{"15:04:05", "15:04", "3:04:05PM", "3:04PM"} {
		for _, zoneLayout := range []string{"", "Z0700", "Z07"} {
			t, err := time.ParseInLocation(time.DateOnly+" "+clockLayout+zoneLayout, text, day.Location())
			if err == nil {
				return instant(t), nil
			}
		}
	}
	return Span{}, errors.New("has no valid time of day")
}

func instant(t time.Time) Span { return Span{Start: t, End: t} }

func wholeDays(start, next time.Time) Span {
	return Span{Start: start, End: next.Add(-time.Nanosecond), WholeDay: true}
}

func dayOf(t time.Time) Span {
	start := time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, t.Location())
	return wholeDays(start, start.AddDate(0, 0, 1))
}
