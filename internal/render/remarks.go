package render

import (
	"fmt"
	"slices"

	"github.com/gitlab-mcp/gitlab-mcp/internal/secret"
)

const (
	remarkShare    = 3   // remarks take at most this part of the budget
	shortestRemark = 160 // bytes; enough for what is missing and why
)

// fitRemarks masks the warnings and notices and fits them into the room. Long ones are shortened first.
// What must still go is counted, so that no gap disappears without a trace.
func (d *Document) fitRemarks(room int) []string {
	remarks := slices.Concat(d.Warnings, d.Notices)
	total := 0
	for i := range remarks {
		remarks[i] = secret.MaskText(remarks[i], d.Credentials...)
		total += len(remarks[i])
	}
	if total <= room {
		return remarks
	}
	longest := max(room/len(remarks), shortestRemark)
	for i, remark := range remarks {
		remarks[i] = secret.Shorten(remark, longest)
		room -= min(len(remark), longest)
		if room < 0 && i > 0 {
			return append(remarks[:i], leftOut(max(len(d.Warnings)-i, 0), len(remarks)-i))
		}
	}
	return remarks
}

func leftOut(warnings, remarks int) string {
	if warnings > 0 {
		const remedy = "ask for less at once"
		return fmt.Sprintf("Incomplete in %d more places, which do not fit the size limit; %s.", warnings, remedy)
	}
	return fmt.Sprintf("%d more notices do not fit the size limit.", remarks)
}
