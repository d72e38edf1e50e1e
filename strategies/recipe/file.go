package recipe

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"unicode"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxFileSize bounds a recipe and each of its scripts.
const maxFileSize = 256 << 10

// readText reads a file as the same text, and so a script as the same SHA, whatever editor saved it.
func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", cause(err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, textunicode.BOMOverride(transform.Nop)), maxFileSize+1))
	if len(text) > maxFileSize {
		return "", fmt.Errorf("the file is too large: the limit is %d KiB", maxFileSize>>10)
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), cause(err)
}

// cause drops the path from an error, since the caller names it.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// position is a line of a file, or the whole file if the line is 0.
type position struct {
	file string
	line int
}

func (p position) String() string {
	if p.line == 0 {
		return p.file
	}
	return p.file + ":" + strconv.Itoa(p.line)
}

func (p position) errorf(format string, args ...any) error {
	return p.wrap(fmt.Errorf(format, args...))
}

// wrap places an error here. It leaves nil as it is.
func (p position) wrap(err error) error {
	if err == nil {
		return nil
	}
	return &placedError{p, err}
}

type placedError struct {
	at  position
	err error
}

func (e *placedError) Unwrap() error { return e.err }

// Error is one line of plain text, whatever the recipe or the server put in it.
func (e *placedError) Error() string { return plainText(e.at.String() + ": " + e.err.Error()) }

// plainText puts a space in place of each line break or other control character.
func plainText(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, text)
}
