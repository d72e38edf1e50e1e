package recipe

import (
	_ "embed"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml/ast"

	"github.com/atombench/atombench/internal/command"
	"github.com/atombench/atombench/strategies"
)

// script is a recipe's Lua, and where it was written.
type script struct {
	strategies.Script
	// start is where its first line is.
	start position
	// lines counts its own lines. It is 0 where they are not lines of the file, as in a quoted YAML string.
	lines int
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
	}
	if strings.TrimSpace(source) == "" {
		return nil, n.at.errorf("the script is empty")
	}
	if keepsLines {
		s.lines = strings.Count(strings.TrimSuffix(source, "\n"), "\n") + 1
	}
	s.Script = strategies.NewScript(name, source)
	return s, nil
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

//go:embed guard.lua
var guardTemplate string

// guard wraps the script, line for line, in one that checks each command before
// it runs. That one takes Request.Key as a further, last argument.
func (s *script) guard() {
	refused := command.Names(func(c command.Spec) bool { return c.Refusal != "" })
	keyless := command.Names(func(c command.Spec) bool { return c.Refusal == "" && c.Keys == command.NoKeys })
	others := command.Names(func(c command.Spec) bool { return c.Refusal == "" && hasUnusualKeys(c) })
	guard := strings.NewReplacer(
		"@refused@", strings.Join(refused, " "), "@keyless@", strings.Join(keyless, " "), "@others@", strings.Join(others, " "),
	).Replace(guardTemplate)
	shebang, body := splitShebang(s.Source)
	s.Script = strategies.NewScript(s.Name, shebang+"local function script(redis, server) "+strings.TrimSuffix(body, "\n")+"\nend\n\n"+guard)
}
