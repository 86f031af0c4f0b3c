package dates_test

import (
	"strings"
	"testing"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/dates"
)

// A Tuesday.
var now = time.Date(2026, time.March, 31, 14, 30, 0, 0, time.UTC)

func show(span dates.Span) string {
	switch {
	case span.IsOneDay():
		return span.Start.Format(time.DateOnly)
	case span.WholeDay:
		return span.Start.Format(time.DateOnly) + ".." + span.End.Format(time.DateOnly)
	case span.Start.Equal(span.End):
		return span.Start.Format(time.RFC3339Nano)
	}
	return span.Start.Format(time.RFC3339) + ".." + span.End.Format(time.RFC3339)
}

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"2023-03-02":                  "2023-03-02",
		"Thursday, 2nd of March 2023": "2023-03-02",
		"Sept 5, 2023":                "2023-09-05",
		"31/03/2023":                  "2023-03-31",
		"20230302":                    "2023-03-02",
		"2023-03-02T10:00:00.5Z":      "2023-03-02T10:00:00.5Z",
		"2023-03-02 2:30 pm +02:00":   "2023-03-02T14:30:00+02:00",
		"2024-02":                     "2024-02-01..2024-02-29",
		"March 2023":                  "2023-03-01..2023-03-31",
		"now":                         "2026-03-31T14:30:00Z",
		" Today ":                     "2026-03-31",
		"yesterday":                   "2026-03-30",
		"yesterday at 9:00":           "2026-03-30T09:00:00Z",
		"tomorrow":                    "2026-04-01",
		"-7d":                         "2026-03-24T14:30:00Z",
		"7 days ago":                  "2026-03-24T14:30:00Z",
		"a week ago":                  "2026-03-24T14:30:00Z",
		"now-7d":                      "2026-03-24T14:30:00Z",
		"+2w":                         "2026-04-14T14:30:00Z",
		"in 2 weeks":                  "2026-04-14T14:30:00Z",
		"-90m":                        "2026-03-31T13:00:00Z",
		"-1mo":                        "2026-02-28T14:30:00Z",
		"-1y":                         "2025-03-31T14:30:00Z",
		"last week":                   "2026-03-23..2026-03-29",
		"this week":                   "2026-03-30..2026-04-05",
		"last month":                  "2026-02-01..2026-02-28",
		"next quarter":                "2026-04-01..2026-06-30",
		"last_year":                   "2025-01-01..2025-12-31",
		"2025":                        "2025-01-01..2025-12-31",
		"Q3 2025":                     "2025-07-01..2025-09-30",
		"2025-Q4":                     "2025-10-01..2025-12-31",
		"last monday":                 "2026-03-30",
		"last tuesday":                "2026-03-24",
		"next friday":                 "2026-04-03",
		"next monday":                 "2026-04-06",
		"last 30 days":                "2026-03-01T14:30:00Z..2026-03-31T14:30:00Z",
		"the past week":               "2026-03-24T14:30:00Z..2026-03-31T14:30:00Z",
	} {
		span, err := dates.Parse(text, now)
		got := show(span)
		if err != nil || got != want {
			t.Errorf("%q: got %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"":                       "must be a date",
		"7d":                     "must be a date",
		"q1 2025 q2":             "must be a date",
		"soon":                   "must be a date",
		"2023-02-30":             "must be a date",
		"-999999999y":            "must be a date",
		"last week 10:00":        "must be a date",
		strings.Repeat("1", 999): "must be a date",
		"03/04/2023":             "may mean 2023-04-03 or 2023-03-04",
		"-3m":                    "minutes or months",
		"2023-03-02 25:00":       "no valid time of day",
	} {
		_, err := dates.Parse(text, now)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v; want %q", text, err, want)
		}
	}
}

func TestTodayFollowsTheZoneOfNow(t *testing.T) {
	span, err := dates.Parse("today", now.In(time.FixedZone("", 12*60*60)))
	got := span.End.Format(time.RFC3339Nano)
	if err != nil || got != "2026-04-01T23:59:59.999999999+12:00" {
		t.Errorf("today ends at %s, %v", got, err)
	}
}

func TestParseDuration(t *testing.T) {
	for text, hours := range map[string]float64{
		"2d": 48, "36h": 36, "90m": 1.5, "1w": 168, "1h30m": 1.5, "1.5 Days": 36, "1mo": 720, "1y": 8760,
	} {
		if got, ok := dates.ParseDuration(text); !ok || got.Hours() != hours {
			t.Errorf("%q: got %v, %v; want %v hours", text, got, ok, hours)
		}
	}
	for _, text := range []string{"", "2", "d", "-2d", "2x", "999999999w", "2d and"} {
		if got, ok := dates.ParseDuration(text); ok {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}
