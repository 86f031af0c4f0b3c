package joblog

import "strings"

// A command is a line of the script, or a step of the runner's own.
type command struct {
	number  int
	text    []byte
	holders int
}

// held counts one more holder. Like all its methods it takes nil, the command of the lines before the first.
func (c *command) held() *command {
	if c != nil {
		c.holders++
	}
	return c
}

func (c *command) line() *Line {
	if c == nil {
		return nil
	}
	return &Line{Number: c.number, Text: strings.ToValidUTF8(string(c.text), replacement)}
}

// A commandPool reuses the commands that nothing holds, so that millions of them leave no garbage.
type commandPool struct{ spare []*command }

// make returns a command with one holder.
func (p *commandPool) make(number int, text []byte) *command {
	if len(p.spare) == 0 {
		p.spare = append(p.spare, new(command))
	}
	made := p.spare[len(p.spare)-1]
	p.spare = p.spare[:len(p.spare)-1]
	*made = command{number: number, text: appendClipped(made.text[:0], text, contextWidth), holders: 1}
	return made
}

func (p *commandPool) release(c *command) {
	if c == nil {
		return
	}
	c.holders--
	if c.holders == 0 {
		p.spare = append(p.spare, c)
	}
}
