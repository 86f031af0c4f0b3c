package find

import "testing"

// The first search of a process also builds the catalog's rows, which happens only once.
func BenchmarkIndex(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		newIndex()
	}
}
