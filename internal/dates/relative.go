package dates

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	day  = 24 * time.Hour
	week = 7 * day

	daysInWeek      = 7
	daysInMonth     = 30
	daysInYear      = 365
	monthsInQuarter = 3
	monthsInYear    = 12

	// maxYears keeps sums within a time.Duration.
	maxYears = 200
)

// An amount is a length of time. Months are apart because they differ in length.
type amount struct {
	months int
	fixed  time.Duration
}

func unitNamed(name string) (amount, bool) {
	switch name {
	case "s", "sec", "secs", "second", "seconds":
		return amount{fixed: time.Second}, true
	case "m", "min", "mins", "minute", "minutes":
		return amount{fixed: time.Minute}, true
	case "h", "hr", "hrs", "hour", "hours":
		return amount{fixed: time.Hour}, true
	case "d", "day", "days":
		return amount{fixed: day}, true
	case "w", "wk", "wks", "week", "weeks":
		return amount{fixed: week}, true
	case "mo", "mos", "month", "months":
		return amount{months: 1}, true
	case "quarter", "quarters":
		return amount{months: monthsInQuarter}, true
	case "y", "yr", "yrs", "year", "years":
		return amount{months: monthsInYear}, true
	}
	return amount{}, false
}

var termPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\d{1,9}(?:\.\d+)? ?|an? |one )([a-z]+) ?`)
})

// parseAmount reads one or more terms, such as "2 days" or "1h30m".
func parseAmount(words string) (amount, bool) {
	var months, fixed float64
	for rest := words; rest != ""; {
		term := termPattern().FindStringSubmatch(rest)
		if term == nil {
			return amount{}, false
		}
		unit, known := unitNamed(term[2])
		if !known {
			return amount{}, false
		}
		count, err := strconv.ParseFloat(strings.TrimSpace(term[1]), 64)
		if err != nil {
			count = 1 // "a", "an" or "one"
		}
		months += count * float64(unit.months)
		fixed += count * float64(unit.fixed)
		rest = rest[len(term[0]):]
	}
	tooLong := months > maxYears*monthsInYear || fixed > float64(maxYears*daysInYear*day)
	if words == "" || tooLong || months != math.Trunc(months) {
		return amount{}, false
	}
	return amount{months: int(months), fixed: time.Duration(fixed)}, true
}

// ParseDuration reads a length of time without a sign, such as 2d, 36h, 90m, 1w, 1h30m or "3 days".
// A month counts as 30 days and a year as 365.
func ParseDuration(text string) (time.Duration, bool) {
	if len(text) > maxLength {
		return 0, false
	}
	length, ok := parseAmount(strings.Join(strings.Fields(strings.ToLower(text)), " "))
	days := length.months/monthsInYear*daysInYear + length.months%monthsInYear*daysInMonth
	total := time.Duration(days)*day + length.fixed
	if ok && total >= 0 {
		return total, true
	}
	return 0, false
}

// parseRelative returns errNoDate for words that are no relative time.
func parseRelative(words string, now time.Time) (Span, error) {
	switch words {
	case "now":
		return instant(now), nil
	case "today":
		return dayOf(now), nil
	case "yesterday":
		return dayOf(now.AddDate(0, 0, -1)), nil
	case "tomorrow":
		return dayOf(now.AddDate(0, 0, 1)), nil
	}
	words = strings.TrimPrefix(strings.ReplaceAll(words, "_", " "), "the ")
	if span, ok := calendarPeriod(words, now); ok {
		return span, nil
	}
	return offsetFrom(now, words)
}

// calendarPeriod reads "last week", "this month", "next friday" and the like. A week starts on Monday.
func calendarPeriod(words string, now time.Time) (Span, bool) {
	which, name, _ := strings.Cut(words, " ")
	var shift int
	switch which {
	case "last", "previous":
		shift = -1
	case "next":
		shift = 1
	case "this", "current":
	default:
		return Span{}, false
	}
	today := dayOf(now).Start
	monday := today.AddDate(0, 0, -daysSinceMonday(today.Weekday()))
	switch name {
	case "week":
		start := monday.AddDate(0, 0, shift*daysInWeek)
		return wholeDays(start, start.AddDate(0, 0, daysInWeek)), true
	case "month", "quarter", "year":
		unit, _ := unitNamed(name)
		first := (int(now.Month())-1)/unit.months*unit.months + shift*unit.months
		start := time.Date(now.Year(), time.January+time.Month(first), 1, 0, 0, 0, 0, now.Location())
		return wholeDays(start, start.AddDate(0, unit.months, 0)), true
	}
	for weekday := time.Sunday; weekday <= time.Saturday; weekday++ {
		if !strings.EqualFold(name, weekday.String()) {
			continue
		}
		date := monday.AddDate(0, 0, daysSinceMonday(weekday))
		if date.Compare(today) != shift {
			date = date.AddDate(0, 0, shift*daysInWeek)
		}
		return dayOf(date), true
	}
	return Span{}, false
}

func daysSinceMonday(weekday time.Weekday) int { return (int(weekday) + daysInWeek - 1) % daysInWeek }

// offsetForms are the ways to write a distance from now.
var offsetForms = []struct {
	prefix, suffix string
	sign           int
	untilNow       bool // it means all the time between then and now
}{
	{prefix: "-", sign: -1},
	{prefix: "now-", sign: -1},
	{prefix: "now - ", sign: -1},
	{suffix: " ago", sign: -1},
	{prefix: "+", sign: 1},
	{prefix: "now+", sign: 1},
	{prefix: "now + ", sign: 1},
	{prefix: "in ", sign: 1},
	{suffix: " from now", sign: 1},
	{prefix: "last ", sign: -1, untilNow: true},
	{prefix: "past ", sign: -1, untilNow: true},
}

func offsetFrom(now time.Time, words string) (Span, error) {
	for _, form := range offsetForms {
		rest, begins := strings.CutPrefix(words, form.prefix)
		rest, ends := strings.CutSuffix(rest, form.suffix)
		if !begins || !ends {
			continue
		}
		if _, bare := unitNamed(rest); bare && form.untilNow {
			rest = "1 " + rest
		}
		length, ok := parseAmount(strings.TrimSpace(rest))
		if !ok {
			continue
		}
		count, err := strconv.Atoi(strings.TrimSuffix(rest, "m"))
		if err == nil && count <= monthsInYear {
			return Span{}, fmt.Errorf("may mean minutes or months; write %dmin or %dmo", count, count)
		}
		then := addMonths(now, form.sign*length.months).Add(time.Duration(form.sign) * length.fixed)
		if form.untilNow {
			return Span{Start: then, End: now}, nil
		}
		return instant(then), nil
	}
	return Span{}, errNoDate
}

// addMonths stays within the month that it reaches, where AddDate would take 31 March back to 3 March.
func addMonths(t time.Time, months int) time.Time {
	moved := t.AddDate(0, months, 0)
	if moved.Day() != t.Day() {
		return moved.AddDate(0, 0, -moved.Day())
	}
	return moved
}
