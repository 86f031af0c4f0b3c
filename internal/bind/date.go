package bind

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

var (
	clockPart = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(
			`(?:T|,? +(?:AT )?)(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?) ?([AP]M)? ?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?$`,
		)
	})
	dayNoise = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*|(\d)(?:ST|ND|RD|TH)\b|\bOF\b|[-/.,]`)
	})
)

// parseDate returns a date in ISO 8601, with its time of day if it has one and the parameter takes it.
func parseDate(word string, withTime bool) (string, error) {
	day, clock := strings.ToUpper(word), []string(nil)
	if len(word) <= 64 {
		clock = clockPart().FindStringSubmatch(day)
	}
	if clock != nil {
		day = strings.TrimSuffix(day, clock[0])
	}
	date, err := parseDay(day[:min(len(day), 64)])
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, spelling.Quote(word))
	}
	if clock == nil || !withTime {
		return date, nil
	}
	zone := strings.NewReplacer("UTC", "", "GMT", "", "Z", "", ":", "").Replace(clock[3])
	for _, layout := range [...]string{"15:04:05", "15:04", "3:04:05PM", "3:04PM"} {
		for _, zoneLayout := range [...]string{"", "-0700", "-07"} {
			if t, err := time.Parse(time.DateOnly+" "+layout+zoneLayout, date+" "+clock[1]+clock[2]+zone); err == nil {
				return t.Format(time.RFC3339Nano), nil
			}
		}
	}
	return "", fmt.Errorf("has no valid time of day: %s", spelling.Quote(word))
}

func parseDay(day string) (string, error) {
	day = strings.Join(strings.Fields(dayNoise().ReplaceAllString(day, "$1 ")), " ")
	day = strings.Replace(day, "SEPT ", "SEP ", 1)
	var found string
	for _, layout := range [...]string{
		"2006 1 2", "20060102", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2006 Jan 2", "2 1 2006", "1 2 2006",
	} {
		t, err := time.Parse(layout, day)
		if err != nil {
			continue
		}
		date := t.Format(time.DateOnly)
		if found != "" && found != date {
			return "", fmt.Errorf("may mean %s or %s; write it as YYYY-MM-DD", found, date)
		}
		found = date
	}
	if found == "" {
		return "", fmt.Errorf("must be a date such as %s or %s", "2026-03-31", "2026-03-31T14:30:00Z")
	}
	return found, nil
}
