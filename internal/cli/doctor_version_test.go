package cli

import (
	"fmt"
	"regexp"
	"testing"
)

func TestDoctorSaysWhatAVersionLacks(t *testing.T) {
	for version, want := range map[string]string{
		"":           `^warn .*16\.0`,
		"15.11.3":    `^fail .*older than 16\.0`,
		"16.11.0-ee": `^ok .*oldest supported is 16\.0.*lacks \d+ actions \(such as \S+ from 1[7-9]`,
		"99.0.0":     `^ok .*has all`,
	} {
		var got string
		checkVersion(version,
			func(_, status, format string, a ...any) { got = status + " " + fmt.Sprintf(format, a...) })
		if !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("%q: %s", version, got)
		}
	}
}
