package recipe

import (
	"reflect"
	"slices"
	"strconv"

	"github.com/yuin/gopher-lua/ast"

	"github.com/atombench/atombench/internal/command"
)

// prefixesKey reports whether a site may be given a key with something before Request.Key.
func (c *luaCode) prefixesKey(site *ast.FuncCallExpr, sent call) bool {
	places, _ := command.Lookup(sent.name).Keys.Find(sent.constants())
	var sources []ast.Expr
	for _, place := range places {
		sources = append(sources, site.Args[1+place])
	}
	met := map[ast.Expr]bool{nil: true}
	for i := 0; i < len(sources); i++ {
		source := sources[i]
		if met[source] {
			continue
		}
		met[source] = true
		if c.shapeOf(source).isPrefixed() {
			return true
		}
		sources = append(sources, c.sourcesOf(source)...)
	}
	return false
}

// sourcesOf lists the expressions that a value, or its start, may come from.
func (c *luaCode) sourcesOf(e ast.Expr) (sources []ast.Expr) {
	switch e := e.(type) {
	case *ast.IdentExpr:
		return slices.Concat(c.bindings[e.Value], c.passedAs(e.Value))
	case *ast.StringConcatOpExpr:
		return []ast.Expr{e.Lhs}
	case *ast.LogicalOpExpr:
		return []ast.Expr{e.Lhs, e.Rhs}
	case *ast.FuncCallExpr:
		walk(reflect.ValueOf(c.functionOf(e)), func(node any) {
			if result, ok := node.(*ast.ReturnStmt); ok {
				sources = append(sources, result.Exprs...)
			}
		})
	}
	return sources
}

// functionOf is the script's own function that a call runs, or nil.
func (c *luaCode) functionOf(e *ast.FuncCallExpr) *ast.FunctionExpr {
	function, _ := c.valueOf(nameOf(e.Func)).(*ast.FunctionExpr)
	return function
}

// passedAs lists what the script passes to its own functions as a parameter of this name.
func (c *luaCode) passedAs(parameter string) (passed []ast.Expr) {
	for _, node := range c.nodes {
		e, ok := node.(*ast.FuncCallExpr)
		if !ok || c.functionOf(e) == nil {
			continue
		}
		if i := slices.Index(c.functionOf(e).ParList.Names, parameter); 0 <= i && i < len(e.Args) {
			passed = append(passed, e.Args[i])
		}
	}
	return passed
}

// missingArgument finds a comparison of a value with an element of ARGV that the
// recipe does not give. Any other use of nil is an error on the server, but this
// one would quietly never match. An element that the script tests for is optional.
func (c *luaCode) missingArgument() (use ast.Expr, place int) {
	var compared, tested []ast.Expr
	for _, node := range c.nodes {
		switch node := node.(type) {
		case *ast.UnaryLenOpExpr:
			if nameOf(node.Expr) == "ARGV" {
				return nil, 0
			}
		case *ast.IfStmt:
			tested = append(tested, node.Condition)
		case *ast.UnaryNotOpExpr:
			tested = append(tested, node.Expr)
		case *ast.LogicalOpExpr:
			tested = append(tested, node.Lhs)
		case *ast.RelationalOpExpr:
			if c.isFixed(node.Lhs) || c.isFixed(node.Rhs) {
				tested = append(tested, node.Lhs, node.Rhs)
			} else if node.Operator == "==" || node.Operator == "~=" {
				compared = append(compared, node.Lhs, node.Rhs)
			}
		}
	}
	for _, e := range compared {
		place := c.argumentPlace(e)
		optional := slices.ContainsFunc(tested, func(test ast.Expr) bool { return c.argumentPlace(test) == place })
		if place > len(c.tables["ARGV"]) && !optional && c.isIntact("ARGV") {
			return e, place
		}
	}
	return nil, 0
}

// isFixed reports whether an expression is the same at every call.
func (c *luaCode) isFixed(e ast.Expr) bool {
	_, isLiteral := e.(ast.ConstExpr)
	return isLiteral || c.shapeOf(e).isConstant()
}

// argumentPlace is n for ARGV[n], or for a name that is only ever given that. Otherwise it is 0.
func (c *luaCode) argumentPlace(e ast.Expr) int {
	if value := c.valueOf(nameOf(e)); value != nil {
		e = value
	}
	element, ok := e.(*ast.AttrGetExpr)
	if !ok || nameOf(element.Object) != "ARGV" {
		return 0
	}
	place, _ := strconv.Atoi(c.shapeOf(element.Key).text)
	return place
}
