package recipe

import (
	"reflect"
	"slices"
	"strings"

	"github.com/yuin/gopher-lua/ast"
	luaparser "github.com/yuin/gopher-lua/parse"
)

// runsText are the functions that can run code which is not in the script's syntax tree.
var runsText = []string{"load", "loadstring", "_G", "getfenv"}

// CouldLoop reports whether a script might never return. It errs towards yes: for
// any loop, for any function, since that may call itself, and for what it cannot parse.
func CouldLoop(source string) bool {
	_, body := splitShebang(source)
	chunk, err := luaparser.Parse(strings.NewReader(unguarded(body)), "script")
	could := err != nil
	walk(reflect.ValueOf(chunk), func(node any) {
		switch node := node.(type) {
		case *ast.WhileStmt, *ast.RepeatStmt, *ast.NumberForStmt, *ast.GenericForStmt, *ast.GotoStmt, *ast.FunctionExpr:
			could = true
		case *ast.IdentExpr:
			could = could || slices.Contains(runsText, node.Value)
		}
	})
	return could
}

// unguarded is the author's part of a script that guard has wrapped, or else all of it.
func unguarded(source string) string {
	firstLine, _, _ := strings.Cut(guardTemplate, "\n")
	end := strings.LastIndex(source, "\nend\n\n"+firstLine)
	if end < 0 || !strings.HasPrefix(source, "local function script(") {
		return source
	}
	_, body, _ := strings.Cut(source[:end], ")")
	return body
}
