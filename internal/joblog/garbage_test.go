// The race detector makes pools drop their items, and so adds garbage of its own.

//go:build !race

package joblog

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
)

// Garbage counts too: the process grows until the collector next runs.
func TestDiagnosisOfAnyLogLeavesLittleGarbage(t *testing.T) {
	const size, limit = 20 << 20, 3 << 20
	random := rand.New(rand.NewPCG(1, 2))
	word := func() string { return fmt.Sprintf("word%010x ", random.Int64N(1<<40)) }
	for name, line := range map[string]func() string{
		"long failures": func() string { return "FAILED error: " + strings.Repeat(word(), 28) + "\n" },
		"commands":      func() string { return "$ run " + word() + "\nerror: " + word() + "\n" },
	} {
		var log bytes.Buffer
		for log.Len() < size {
			log.WriteString(line())
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Diagnose(Log{Source: &log}, usual)
		runtime.ReadMemStats(&after)
		allocated := after.TotalAlloc - before.TotalAlloc
		if err != nil || allocated > limit {
			t.Errorf("%s took %d bytes: %v", name, allocated, err)
		}
	}
}
