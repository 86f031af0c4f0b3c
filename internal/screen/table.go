package screen

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// How narrow a column may get before another is dropped.
const (
	leastTitle  = 30
	leastText   = 14
	leastHeader = 8

	minRowsToShare = 3
)

// titleFields say what a row is, likeliest first.
var titleFields = []string{"title", "path_with_namespace", "full_path", "name", "path", "username"}

// A column holds one field of every row.
type column struct {
	name    string
	values  []gjson.Result
	cells   []string
	width   int
	natural int // the width at which nothing is shortened
}

// table fits the rows to the width, and names the columns that it had to leave out.
// It writes nothing, and reports that, if what must be read whole does not fit.
func (s *Screen) table(rows []gjson.Result, indent string) bool {
	columns := columnsOf(rows)
	var links []gjson.Result
	at := indexOf(columns, linkField)
	if at < 0 {
		at = indexOf(columns, "target_url")
	}
	if at >= 0 && len(columns) > 1 && !s.Chosen && s.Styled {
		links = columns[at].values
		columns = slices.Delete(columns, at, at+1)
	}
	if len(columns) == 0 {
		return true
	}
	title := titleOf(columns)
	var shared []field
	if len(rows) >= minRowsToShare && !s.Chosen {
		columns, shared = withoutShared(columns, title)
	}
	for _, c := range columns {
		s.measure(c, c == title)
	}
	shown, dropped := fit(columns, title, s.Width-len(indent))
	cutsError := slices.ContainsFunc(columns, func(c *column) bool {
		return c.name == "error" && (c.width < c.natural || !slices.Contains(shown, c))
	})
	if s.Chosen && dropped != nil || cutsError {
		return false
	}

	s.row(shown, indent, func(c *column) string { return oneLine(c.name) },
		func(_ *column, text string) string { return s.paint(text, dim) })
	for i := range rows {
		s.row(shown, indent, func(c *column) string { return c.cells[i] }, func(c *column, text string) string {
			text = s.paint(text, valueColor(c.name, text))
			if c == title && links != nil {
				return s.link(text, links[i].Str)
			}
			return s.link(text, c.values[i].Str)
		})
	}
	if shared != nil {
		s.pairs(shared, indent, "All have ", dim)
	}
	if dropped != nil {
		for _, line := range Wrap("No room for "+strings.Join(dropped, ", ")+"; use --fields.", s.Width-len(indent)) {
			s.line(indent, s.paint(line, dim))
		}
	}
	return true
}

func (s *Screen) row(columns []*column, indent string, text func(*column) string, style func(*column, string) string) {
	cells := make([]string, len(columns))
	for i, c := range columns {
		cell := Clip(text(c), c.width)
		cells[i] = style(c, cell) + padding(cell, c.width)
	}
	s.line(indent, strings.Join(cells, gap))
}

// columnsOf keeps the fields' order although any row may lack any of them.
func columnsOf(rows []gjson.Result) []*column {
	var columns []*column
	for i, row := range rows {
		next := 0
		for _, f := range fieldsOf(row) {
			at := indexOf(columns, f.name)
			if at < 0 {
				at = next
				columns = slices.Insert(columns, at, &column{name: f.name, values: make([]gjson.Result, len(rows))})
			}
			columns[at].values[i] = f.value
			next = at + 1
		}
	}
	return columns
}

func indexOf(columns []*column, name string) int {
	return slices.IndexFunc(columns, func(c *column) bool { return c.name == name })
}

func titleOf(columns []*column) *column {
	for _, name := range titleFields {
		at := indexOf(columns, name)
		if at >= 0 {
			return columns[at]
		}
	}
	return columns[0]
}

// withoutShared takes out the columns that are the same in every row.
func withoutShared(columns []*column, title *column) (varied []*column, shared []field) {
	for _, c := range columns {
		differs := func(value gjson.Result) bool { return value.Raw != c.values[0].Raw }
		if c == title || slices.ContainsFunc(c.values, differs) {
			varied = append(varied, c)
		} else {
			shared = append(shared, field{c.name, c.values[0]})
		}
	}
	return varied, shared
}

// measure writes a column's cells and gives it its least width. What one types into the next command stays whole.
func (s *Screen) measure(c *column, isTitle bool) {
	widest := 0
	whole := c.name == "id" || c.name == "target" || c.name == "reference" || c.isAddress()
	for _, value := range c.values {
		cell := s.cell(c.name, value)
		c.cells = append(c.cells, cell)
		widest = max(widest, Width(cell))
		whole = whole || value.Type == gjson.Number
	}
	header := Width(oneLine(c.name))
	c.natural = max(widest, header)
	switch {
	case s.Chosen:
		c.width = c.natural
	case isTitle && !whole:
		c.width = min(c.natural, leastTitle, s.Width/2)
	case whole:
		c.width = max(widest, min(header, leastText))
	default:
		c.width = max(min(widest, leastText), min(header, leastHeader))
	}
}

// cell writes a time as its age, and a commit's id as Git shortens it.
func (s *Screen) cell(name string, value gjson.Result) string {
	const shaLength, shortSHA = 40, 8
	then, err := time.Parse(time.RFC3339, value.Str)
	switch {
	case s.Chosen:
	case err == nil && strings.HasSuffix(name, "_at"):
		return age(then, s.Now)
	case name == "sha" && len(value.Str) == shaLength:
		return head(flat(value), shortSHA)
	case value.IsArray() && value.Get("0").IsObject():
		return wordsOf(value)
	}
	return flat(value)
}

// wordsOf sums up a list of objects by their texts, since a cell has no room for their names and ids.
func wordsOf(list gjson.Result) string {
	var items []string
	for _, item := range list.Array() {
		var words []string
		for _, f := range fieldsOf(item) {
			if f.value.Type == gjson.String {
				words = append(words, flat(f.value))
			}
		}
		items = append(items, cmp.Or(strings.Join(words, " "), flat(item)))
	}
	return strings.Join(items, ", ")
}

func (c *column) isAddress() bool { return strings.HasSuffix(c.name, "url") }

// fit drops columns until the rest fit, the emptiest and then the last ones first, and shares out what room is left.
func fit(columns []*column, title *column, room int) (shown []*column, dropped []string) {
	room += len(gap)
	byWorth := slices.Clone(columns)
	slices.SortStableFunc(byWorth, func(a, b *column) int { return cmp.Compare(a.rank(title), b.rank(title)) })
	kept := map[*column]bool{}
	for _, c := range byWorth {
		if c.width+len(gap) <= room {
			kept[c] = true
			room -= c.width + len(gap)
		}
	}
	if len(kept) == 0 {
		kept[title] = true
	}
	for _, c := range columns {
		if kept[c] {
			shown = append(shown, c)
		} else {
			dropped = append(dropped, oneLine(c.name))
		}
	}
	for grew := true; grew; {
		grew = false
		for _, c := range shown {
			if room > 0 && c.width < c.natural {
				c.width++
				room--
				grew = true
			}
		}
	}
	return shown, dropped
}

// rank is lower for a column that is more worth its room.
func (c *column) rank(title *column) int {
	filled := 0
	for _, cell := range c.cells {
		if cell != "" {
			filled++
		}
	}
	switch {
	case c == title || c.name == "iid" || c.name == "id" || c.name == "target":
		return 0
	case c.isAddress():
		return 3
	case 2*filled >= len(c.cells):
		return 1
	}
	return 2
}
