package config

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxTextFile = 1 << 20

// ReadText reads a small text file as editors save it, with or without a byte order mark.
func ReadText(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(transform.Nop)), maxTextFile+1))
	if len(text) > maxTextFile {
		return "", fmt.Errorf("%s is larger than 1 MiB", path)
	}
	return string(text), err
}

func readEnvFile(path string) (layer, error) {
	text, err := ReadText(path)
	if err != nil {
		return nil, err
	}
	return parseEnv(text)
}

// parseEnv takes values literally, where dotenv libraries would mangle a Windows path or a
// command's $VARIABLE. Its errors give the line's number but not its text, which may be a token.
func parseEnv(text string) (layer, error) {
	values := layer{}
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		name, value, assigns := strings.Cut(line, "=")
		words := strings.Fields(name)
		if len(words) == 2 && words[0] == "export" {
			words = words[1:]
		}
		if !assigns || len(words) != 1 ||
			strings.Trim(strings.ToUpper(words[0]), "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-") != "" {
			return nil, fmt.Errorf("line %d is not NAME=value", i+1)
		}
		value, ok := unquote(value)
		if !ok {
			return nil, fmt.Errorf(`line %d has unmatched or curly quotes; put the whole value in one pair of ' or "`,
				i+1)
		}
		name = strings.ToUpper(words[0])
		delete(values, name) // the last line counts, even if it is empty
		values.put(name, value)
	}
	return values, nil
}

// unquote removes a value's quotes and the comment after it.
func unquote(raw string) (value string, ok bool) {
	value = strings.TrimSpace(raw)
	if value == "" || value[0] != '"' && value[0] != '\'' {
		value, _, _ = strings.Cut(strings.ReplaceAll(raw, "\t#", " #"), " #")
		return value, strings.IndexAny(strings.TrimSpace(value), "“”‘’") != 0
	}
	for end := 1; end < len(value); end++ {
		rest := strings.TrimSpace(value[end+1:])
		if value[end] == value[0] && (rest == "" || rest[0] == '#') {
			return strings.ReplaceAll(value[1:end], `\`+value[:1], value[:1]), true
		}
	}
	return "", false
}
