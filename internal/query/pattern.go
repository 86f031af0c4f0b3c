package query

import (
	"regexp"
	"regexp/syntax"
	"strings"
)

// maxProgram bounds a compiled regular expression, since matching costs that many steps for each character.
const maxProgram = MaxLength

// anyCase makes a pattern compare as all text does, and lets its dot pass line ends.
const anyCase = "(?is)"

// like reads SQL's LIKE, in which % stands for any text and _ for one character.
func (p *parser) like(left operand) condition {
	wildcards := strings.NewReplacer("%", ".*", "_", ".")
	return likeness{left, regexp.MustCompile(anyCase + "^" + wildcards.Replace(p.plainPattern()) + "$")}
}

// anchored reads the text that a value starts or ends with.
func (p *parser) anchored(left operand, before, after string) condition {
	return likeness{left, regexp.MustCompile(anyCase + before + p.plainPattern() + after)}
}

func (p *parser) plainPattern() string {
	return regexp.QuoteMeta(strings.ToValidUTF8(p.literal().text, ""))
}

// regular reads a regular expression, in quotes or between slashes.
func (p *parser) regular(left operand) condition {
	start := p.position()
	text, slashed := p.betweenSlashes()
	if !slashed {
		text = p.literal().text
	}
	parsed, err := syntax.Parse(text, syntax.Perl)
	if err != nil {
		p.failAt(start, "%v", err)
		return allOf{}
	}
	program, err := syntax.Compile(parsed.Simplify())
	if err != nil || len(program.Inst) > maxProgram {
		p.failAt(start, "the regular expression is too large")
		return allOf{}
	}
	pattern, err := regexp.Compile(anyCase + text)
	if err != nil {
		p.failAt(start, "%v", err)
	}
	return likeness{left, pattern}
}

// betweenSlashes reads /text/ or /text/i.
func (s *scanner) betweenSlashes() (text string, ok bool) {
	rest := s.rest()
	if !strings.HasPrefix(rest, "/") {
		return "", false
	}
	for i := 1; i < len(rest); i++ {
		switch rest[i] {
		case '\\':
			i++
		case '/':
			s.at += i + 1
			s.take("i")
			return rest[1:i], true
		}
	}
	s.fail("the regular expression is not closed")
	return "", true
}

// looksLikePattern reports whether a text was probably meant as a regular expression or with wildcards.
func looksLikePattern(text string) bool {
	enclosedIn := func(sign string) bool {
		return len(text) > 2*len(sign) && strings.HasPrefix(text, sign) && strings.HasSuffix(text, sign)
	}
	return strings.ContainsAny(text, "*|") || strings.HasPrefix(text, "^") || enclosedIn("%")
}
