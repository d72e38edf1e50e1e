package recipe

import (
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml/ast"

	"github.com/atombench/atombench/strategies"
)

// script is a recipe's Lua, and where it was written.
type script struct {
	strategies.Script
	// start is where its first line is.
	start position
	// lines counts its own lines. It is 0 where they are not lines of the file, as in a quoted YAML string.
	lines int
	// file is nil for a script that stands in the recipe.
	file *strategies.Source
}

// readScript reads the file named by a "script" field, or the source in a "lua" field.
func readScript(n node, inlineName string) (*script, error) {
	text, err := n.text()
	if err != nil {
		return nil, err
	}
	s, name, source, keepsLines := &script{start: n.at}, inlineName, text, false
	if block, ok := n.value.(*ast.LiteralNode); ok {
		s.start.line = block.Start.Position.Line + 1
		keepsLines = strings.HasPrefix(block.Start.Value, "|")
	}
	if n.field == "script" {
		if strings.Contains(text, "\n") || strings.Contains(text, "redis.call") {
			return nil, n.at.errorf(`script names a file; put the source itself under "lua"`)
		}
		path := filepath.FromSlash(strings.ReplaceAll(text, `\`, "/"))
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(n.at.file), path)
		}
		if source, err = readText(path); err != nil {
			return nil, n.at.errorf("script %s: %w", path, err)
		}
		s.start, name, keepsLines = position{path, 1}, filepath.Base(path), true
		s.file = &strategies.Source{Path: path, Text: source}
	}
	if strings.TrimSpace(source) == "" {
		return nil, n.at.errorf("the script is empty")
	}
	if shebang, _ := splitShebang(source); strings.Contains(shebang, " name=") {
		return nil, n.at.errorf("this is a library of Redis Functions; give the body of one function, with KEYS and ARGV in place of its parameters")
	}
	if keepsLines {
		s.lines = strings.Count(strings.TrimSuffix(source, "\n"), "\n") + 1
	} else if err := findFoldedComment(n, source); err != nil {
		return nil, err
	}
	s.Script = strategies.NewScript(name, source)
	return s, nil
}

// lineComment matches a line of Lua that ends in a comment, and captures the comment.
var lineComment = regexp.MustCompile(`^(?:[^'"]|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")*?(--(?:[^\[].*)?)$`)

// findFoldedComment finds code that has become part of a comment, because YAML joined its lines.
func findFoldedComment(n node, source string) error {
	written := n.value.GetToken().Origin
	if block, ok := n.value.(*ast.LiteralNode); ok {
		written = block.Value.GetToken().Origin
	} else if !n.isUnquoted() {
		written = strings.Trim(strings.TrimSpace(written), `"'`)
	}
	lines := strings.Split(written, "\n")
	for i := 1; i < len(lines); i++ {
		comment, code := lineComment.FindStringSubmatch(strings.TrimSpace(lines[i-1])), strings.TrimSpace(lines[i])
		if comment != nil && code != "" && !strings.HasPrefix(code, "--") && strings.Contains(source, comment[1]+" "+code) {
			return n.at.errorf(`YAML joins these lines into one, so the comment %s swallows the code after it; write "lua: |" to keep the lines`, show(comment[1]))
		}
	}
	return nil
}

// line places one of the script's lines, counted from 1.
func (s *script) line(n int) position {
	return position{s.start.file, s.start.line + max(min(n, s.lines)-1, 0)}
}

var scriptLine = regexp.MustCompile(`user_script:(\d+)`)

// blame places an error of the server's at the line that it names, or else at the fallback.
func (s *script) blame(err error, fallback position) position {
	match := scriptLine.FindStringSubmatch(err.Error())
	if match == nil {
		return fallback
	}
	n, _ := strconv.Atoi(match[1])
	return s.line(n)
}

// splitShebang cuts off a first line such as "#!lua flags=no-writes", which is the server's and not Lua's.
func splitShebang(source string) (shebang, rest string) {
	if !strings.HasPrefix(source, "#!") {
		return "", source
	}
	shebang, rest, _ = strings.Cut(source, "\n")
	return shebang + "\n", rest
}
