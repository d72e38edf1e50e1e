package recipe

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/gopher-lua/ast"
	luaparser "github.com/yuin/gopher-lua/parse"

	"github.com/atombench/atombench/internal/command"
)

// sighting is what reading a script shows of the commands that it sends.
type sighting struct {
	calls []call
	// complete means that these are all its calls, and that each keeps to the recipe's own keys.
	complete bool
	// prefixedKeys means that it builds a key with something before Request.Key.
	prefixedKeys bool
}

// inspect reads the script's calls, and refuses one that surely reaches beyond
// the recipe's own keys. It looks for mistakes, not for code that hides them.
func (s *script) inspect(keys, args []word) (sighting, error) {
	chunk, err := parseLua(s.Name, s.Source)
	if err != nil {
		return sighting{}, nil // Whether it is Lua is for the server to say.
	}
	if len(chunk) == 0 {
		return sighting{}, s.start.errorf("the script has nothing but comments")
	}
	code := survey(chunk, keys, args)
	if use, place := code.missingArgument(); use != nil {
		return sighting{}, s.line(use.Line()).errorf("the script compares with ARGV[%d], which is nil, since args has %d", place, len(args))
	}
	seen := sighting{complete: code.isPlain()}
	for _, site := range code.sites {
		c, sure := code.callAt(site)
		if err := c.check(); err != nil {
			return sighting{}, s.line(site.Line()).wrap(err)
		}
		seen.calls = append(seen.calls, c)
		seen.complete = seen.complete && sure
		seen.prefixedKeys = seen.prefixedKeys || code.prefixesKey(site, c)
	}
	return seen, nil
}

func parseLua(name, source string) ([]ast.Stmt, error) {
	shebang, body := splitShebang(source)
	if shebang != "" {
		body = "\n" + body
	}
	return luaparser.Parse(strings.NewReader(body), name)
}

// luaCode is a script's names and calls. It ignores scopes, so it only trusts a name that is bound once.
type luaCode struct {
	// tables holds KEYS and ARGV.
	tables   map[string][]word
	bindings map[string][]ast.Expr
	shapes   map[string]shape
	// nodes are all of the syntax tree, and sites its calls of redis.call and redis.pcall.
	nodes []any
	sites []*ast.FuncCallExpr
	// escapes counts, for each name, its uses other than the plain ones: KEYS[1], #KEYS, redis.log, redis.call(…).
	escapes map[string]int
}

func survey(chunk []ast.Stmt, keys, args []word) *luaCode {
	code := &luaCode{
		tables:   map[string][]word{"KEYS": keys, "ARGV": args},
		bindings: map[string][]ast.Expr{}, shapes: map[string]shape{}, escapes: map[string]int{},
	}
	walk(reflect.ValueOf(chunk), func(node any) {
		code.nodes = append(code.nodes, node)
		code.noteBindings(node)
		code.noteUses(node)
	})
	return code
}

// walk visits every node of a syntax tree, for which the parser has no function.
func walk(v reflect.Value, visit func(node any)) {
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			visit(v.Interface())
			walk(v.Elem(), visit)
		}
	case reflect.Interface:
		walk(v.Elem(), visit)
	case reflect.Slice:
		for i := range v.Len() {
			walk(v.Index(i), visit)
		}
	case reflect.Struct:
		for _, field := range v.Fields() {
			walk(field, visit)
		}
	}
}

func (c *luaCode) noteBindings(node any) {
	var names []string
	var values []ast.Expr
	switch node := node.(type) {
	case *ast.LocalAssignStmt:
		names, values = node.Names, node.Exprs
	case *ast.AssignStmt:
		values = node.Rhs
		for _, target := range node.Lhs {
			names = append(names, nameOf(target))
			if element, ok := target.(*ast.AttrGetExpr); ok {
				c.escapes[nameOf(element.Object)]++
			}
		}
	case *ast.FuncDefStmt:
		names, values = []string{nameOf(node.Name.Func)}, []ast.Expr{node.Func}
	case *ast.ParList:
		names = node.Names
	case *ast.GenericForStmt:
		names = node.Names
	case *ast.NumberForStmt:
		names = []string{node.Name}
	}
	for i, name := range names {
		var value ast.Expr
		if i < len(values) {
			value = values[i]
		}
		c.bindings[name] = append(c.bindings[name], value)
	}
}

func (c *luaCode) noteUses(node any) {
	switch node := node.(type) {
	case *ast.IdentExpr:
		c.escapes[node.Value]++
	case *ast.UnaryLenOpExpr:
		c.escapes[nameOf(node.Expr)]--
	case *ast.AttrGetExpr:
		_, named := node.Key.(*ast.StringExpr)
		if name := nameOf(node.Object); !isAPI(name) || named && !sendsCommand(node) {
			c.escapes[name]--
		}
	case *ast.FuncCallExpr:
		if callee, ok := node.Func.(*ast.AttrGetExpr); ok && sendsCommand(callee) {
			c.escapes[nameOf(callee.Object)]--
			c.sites = append(c.sites, node)
		} else if callee, ok := c.valueOf(nameOf(node.Func)).(*ast.AttrGetExpr); ok && sendsCommand(callee) {
			c.sites = append(c.sites, node)
		}
	}
}

func nameOf(e ast.Expr) string {
	if id, ok := e.(*ast.IdentExpr); ok {
		return id.Value
	}
	return ""
}

// isAPI reports whether a name is the server's table of functions, under either of its names.
func isAPI(name string) bool { return name == "redis" || name == "server" }

func sendsCommand(e *ast.AttrGetExpr) bool {
	method, ok := e.Key.(*ast.StringExpr)
	return ok && isAPI(nameOf(e.Object)) && (method.Value == "call" || method.Value == "pcall")
}

// valueOf is the one value that a name is ever given, or nil.
func (c *luaCode) valueOf(name string) ast.Expr {
	if values := c.bindings[name]; name != "" && len(values) == 1 {
		return values[0]
	}
	return nil
}

// isIntact reports whether a global is only ever used plainly.
func (c *luaCode) isIntact(name string) bool { return c.escapes[name] == 0 && c.bindings[name] == nil }

// isPlain reports whether every command goes through one of the sites.
func (c *luaCode) isPlain() bool { return c.isIntact("redis") && c.isIntact("server") }

// callAt says what a site sends, and whether that surely keeps to the recipe's own keys.
func (c *luaCode) callAt(site *ast.FuncCallExpr) (sent call, sure bool) {
	if len(site.Args) == 0 {
		return call{}, false
	}
	name := c.shapeOf(site.Args[0])
	if !name.isConstant() {
		return call{}, false
	}
	sent.name = strings.ToUpper(name.text)
	for _, arg := range site.Args[1:] {
		sent.args = append(sent.args, c.shapeOf(arg))
	}
	if hasUnusualKeys(command.Lookup(sent.name)) && mayExpand(site.Args[len(site.Args)-1]) {
		return sent, false
	}
	return sent, sent.isSure()
}

// mayExpand reports whether a last argument can turn into several, as unpack(list) does.
func mayExpand(e ast.Expr) bool {
	switch e.(type) {
	case *ast.FuncCallExpr, *ast.Comma3Expr:
		return true
	}
	return false
}

func (c *luaCode) shapeOf(e ast.Expr) shape {
	switch e := e.(type) {
	case *ast.StringExpr:
		return constantShape(e.Value)
	case *ast.NumberExpr:
		return constantShape(e.Value)
	case *ast.StringConcatOpExpr:
		return c.shapeOf(e.Lhs).then(c.shapeOf(e.Rhs))
	case *ast.FuncCallExpr:
		if format := c.formatOf(e); format.isConstant() {
			prefix, _, _ := strings.Cut(format.text, "%")
			return constantShape(prefix).then(unknownShape)
		}
	case *ast.AttrGetExpr:
		return c.elementOf(nameOf(e.Object), c.shapeOf(e.Key))
	case *ast.IdentExpr:
		if _, met := c.shapes[e.Value]; !met {
			c.shapes[e.Value] = unknownShape // Ends a circle of names.
			c.shapes[e.Value] = c.shapeOf(c.valueOf(e.Value))
		}
		return c.shapes[e.Value]
	}
	return unknownShape
}

// formatOf is the first argument of a call of string.format.
func (c *luaCode) formatOf(e *ast.FuncCallExpr) shape {
	callee, ok := e.Func.(*ast.AttrGetExpr)
	if !ok || nameOf(callee.Object) != "string" || c.shapeOf(callee.Key).text != "format" || len(e.Args) == 0 {
		return unknownShape
	}
	return c.shapeOf(e.Args[0])
}

func (c *luaCode) elementOf(table string, index shape) shape {
	words := c.tables[table]
	if !c.isIntact(table) {
		return unknownShape
	}
	element := unknownShape
	if i, err := strconv.Atoi(index.text); err == nil && 1 <= i && i <= len(words) {
		element = words[i-1].shape()
	} else if slices.ContainsFunc(words, word.isEmpty) {
		return unknownShape
	}
	switch {
	case element == shape{}:
		return shape{optional: true}
	case table == "KEYS" && !element.holdsKey:
		// Each of KEYS that is not empty is checked before the script is called.
		return keyShape.then(unknownShape)
	}
	return element
}
