package recipe

import (
	"errors"
	"strconv"
	"strings"
)

const whitespace = " \t\r\n"

// splitWords splits a line as redis-cli does, except that a ${…} is never split.
func splitWords(line string) (words []string, err error) {
	for {
		line = strings.TrimLeft(line, whitespace)
		if line == "" {
			return words, nil
		}
		var word string
		if word, line, err = cutWord(line); err != nil {
			return nil, err
		}
		words = append(words, word)
	}
}

// cutWord reads the word at the start of text. Quotes may open anywhere in it, and the closing one ends it.
func cutWord(text string) (word, rest string, _ error) {
	var quote byte
	var read strings.Builder
	for text != "" {
		piece, length := text[:1], 1
		switch c := text[0]; {
		case strings.HasPrefix(text, "$$"):
			piece, length = "$$", 2
		case strings.HasPrefix(text, "${") && closingBrace(text[1:]) >= 0:
			length = closingBrace(text[1:]) + 2
			piece = text[:length]
		case quote == 0 && strings.Contains(whitespace, piece):
			return read.String(), text, nil
		case quote == 0 && (c == '"' || c == '\''):
			piece, quote = "", c
		case quote != 0 && c == quote:
			if len(text) > 1 && !strings.Contains(whitespace, text[1:2]) {
				return "", "", errors.New("a closing quote must be followed by a space")
			}
			return read.String(), text[1:], nil
		case quote == '"' && c == '\\' && len(text) > 1:
			piece, length = unescape(text)
		case quote == '\'' && strings.HasPrefix(text, `\'`):
			piece, length = "'", 2
		}
		read.WriteString(piece)
		text = text[length:]
	}
	if quote != 0 {
		return "", "", errors.New("a quote is never closed")
	}
	return read.String(), "", nil
}

// unescape reads the escape at the start of text. Before any other character, a backslash is dropped.
func unescape(text string) (meaning string, length int) {
	if strings.ContainsAny(text[1:2], "xnrtba") {
		if value, _, rest, err := strconv.UnquoteChar(text, '"'); err == nil {
			return string([]byte{byte(value)}), len(text) - len(rest)
		}
	}
	return text[1:2], 2
}
