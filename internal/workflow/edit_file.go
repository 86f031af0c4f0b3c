package workflow

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/repofile"
	"github.com/gitlab-mcp/gitlab-mcp/internal/transfer"
)

// The bounds on what the edits of one call may cost.
const (
	maxEditGrowth  = 4 << 20   // bytes that replace_all adds beyond one copy of each new_text
	maxEditWork    = 128 << 20 // bytes that are searched and copied
	occurrenceWork = 16        // what one replacement counts as
)

// editEffort is what a call's edits have cost so far.
type editEffort struct {
	read   atomic.Int64
	growth int
	work   int
}

func (e *editEffort) spend(work int) error {
	e.work += work
	if e.work > maxEditWork {
		return fmt.Errorf("the edits would go through more than %d MiB of text; make them in several commits",
			maxEditWork>>20)
	}
	return nil
}

// An editedFile is followed from where it was to where the edits leave it.
type editedFile struct {
	origin     string // empty for a new file
	path       string // empty for a deleted one
	needsText  bool
	lastCommit string
	executable bool
	lfs        bool
	before     *string // its bytes at the origin, if they were read

	content        string // its bytes or, once it has an encoding, its text
	touched        bool
	isText         bool
	encoding       encoding.Encoding // nil for UTF-8
	encodingName   string
	makeExecutable bool
}

func (f *editedFile) overwrite(data string) {
	f.content = data
	f.touched = true
	f.isText = false
	f.encoding = nil
}

// decode turns the content into text, if the text can be turned back into the very same bytes.
func (f *editedFile) decode() error {
	if f.isText {
		return nil
	}
	data := []byte(f.content)
	text, convertedFrom, isText := transfer.Text(data)
	if isText && convertedFrom != "" {
		f.encoding = repofile.EncodingOf(data)
		f.encodingName = convertedFrom
		back, err := f.encoding.NewEncoder().String(text)
		isText = err == nil && back == f.content
	}
	if !isText {
		return errors.New("the file is not UTF-8 or other text that can be written back as it is, " +
			"so it can only be moved, overwritten or deleted")
	}
	f.content = text
	f.isText = true
	f.touched = true
	return nil
}

func (f *editedFile) replace(ctx context.Context, c *engine.Call, edit *fileEdit, effort *editEffort) error {
	if err := f.decode(); err != nil {
		return err
	}
	occurrences := 1
	growth := 0
	if edit.ReplaceAll {
		occurrences, growth = growthOf(f.content, edit.OldText, *edit.NewText)
	}
	effort.growth += growth
	if effort.growth > maxEditGrowth {
		return fmt.Errorf("replace_all would add more than %d MiB, since old_text occurs %d times",
			maxEditGrowth>>20, occurrences)
	}
	if err := effort.spend(len(f.content) + occurrences*occurrenceWork); err != nil {
		return err
	}
	if growth > c.Budget() {
		if err := c.Hold(ctx, int64(growth)); err != nil {
			return err
		}
	}
	var err error
	f.content, err = replaceText(f.content, edit.OldText, *edit.NewText, edit.ReplaceAll)
	switch {
	case errors.Is(err, errTextRepeats):
		return fmt.Errorf("%w, or set replace_all", err)
	case errors.Is(err, errTextSpacing):
		return errors.New("old_text differs from the file in its spaces or tabs; copy it from repository.file_get")
	case errors.Is(err, errTextMissing):
		return errors.New("old_text is not in the file; repository.file_get shows what is. Leave line numbers out")
	}
	return err
}

// growthOf returns at most how often a text is replaced, and how many bytes that adds beyond the first time.
func growthOf(content, old, replacement string) (occurrences, growth int) {
	old = strings.ReplaceAll(old, "\r\n", "\n")
	occurrences = strings.Count(strings.ReplaceAll(content, "\r\n", "\n"), old)
	if strings.Contains(old, "\r") {
		occurrences += strings.Count(content, old)
	}
	each := len(replacement) - len(old)
	if strings.Contains(content, "\r\n") {
		each += strings.Count(replacement, "\n")
	}
	return occurrences, max(occurrences-1, 0) * max(each, 0)
}

// append adds text on a line of its own, with the file's line ends.
func (f *editedFile) append(text string, effort *editEffort) error {
	if err := f.decode(); err != nil {
		return err
	}
	if err := effort.spend(len(f.content)); err != nil {
		return err
	}
	text = withLF(text)
	if f.content != "" && !strings.HasSuffix(f.content, "\n") && !strings.HasPrefix(text, "\n") {
		text = "\n" + text
	}
	f.content += lineEndsOf(f.content)(text)
	return nil
}

// contentAction returns the update that gives the file its new bytes; it has no content if they are the old ones.
func (f *editedFile) contentAction(c *engine.Call) (fileAction, error) {
	action := fileAction{Action: "update", Path: f.path}
	if !f.touched || f.path == "" {
		return action, nil
	}
	data := f.content
	if f.encoding != nil {
		var err error
		data, err = f.encoding.NewEncoder().String(f.content)
		if err != nil {
			return action, fmt.Errorf("the file is in %s, which lacks a character of the new text; "+
				"to make it UTF-8, give its whole content with overwrite=true", f.encodingName)
		}
		c.Notice("%s keeps its encoding, %s.", f.path, f.encodingName)
	}
	if f.before != nil && *f.before == data {
		return action, nil
	}
	if !utf8.ValidString(data) || strings.Contains(data, "\x00") {
		action.Encoding = "base64"
		data = base64.StdEncoding.EncodeToString([]byte(data))
	}
	action.Content = &data
	return action, nil
}
