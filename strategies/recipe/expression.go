package recipe

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/vm"
	"github.com/samber/lo"
)

// expression is compiled expr-lang.
type expression struct {
	at position
	// field is where it stands: "ok", "when" and so on.
	field, source string
	program       *vm.Program
	uses          []string
	// comparisons are a condition's tests for equality with a constant, and held says whether it has ever been true.
	comparisons []comparison
	held        atomic.Bool
}

type comparison struct {
	subject  *expression
	constant any
}

func (s *scope) expression(n node) (*expression, error) {
	source, err := n.text()
	if err != nil || !n.present() {
		return nil, err
	}
	return s.compile(n.at, n.field, strings.TrimSpace(source))
}

// nilAsZero is int, but for a missing key too.
var nilAsZero = expr.Function("int", func(args ...any) (any, error) {
	if args[0] == nil {
		return 0, nil
	}
	return builtin.Int(args[0]), nil
}, new(func(any) int))

// otherSpellings reads null as nil, and nil, true and false in any letter case.
type otherSpellings struct{ scope *scope }

func (o otherSpellings) Visit(n *ast.Node) {
	id, ok := (*n).(*ast.IdentifierNode)
	if !ok || o.scope.types[id.Value] != nil {
		return
	}
	switch name := strings.ToLower(id.Value); name {
	case "nil", "null":
		ast.Patch(n, &ast.NilNode{})
	case "true", "false":
		ast.Patch(n, &ast.BoolNode{Value: name == "true"})
	}
}

func (s *scope) compile(at position, field, source string) (*expression, error) {
	// The library's own clock would be out of exploration's reach.
	program, err := expr.Compile(source, expr.Env(s.types), nilAsZero, expr.Patch(otherSpellings{s}), expr.DisableBuiltin("now"))
	if err != nil {
		if name, unknown := strings.CutPrefix(brief(err), "unknown name "); unknown {
			return nil, at.errorf("%s: %w", field, s.unknown("name", "", name))
		}
		return nil, at.errorf("%s: %s in %q", field, brief(err), source)
	}
	e := &expression{at: at, field: field, source: source, program: program}
	// The library lets an unknown name through as the argument of int, where it would count as 0.
	var unknown, own []string
	e.visit(func(n ast.Node) {
		switch n := n.(type) {
		case *ast.IdentifierNode:
			if s.use(n.Value) {
				e.uses = append(e.uses, n.Value)
			} else {
				unknown = append(unknown, n.Value)
			}
		case *ast.VariableDeclaratorNode:
			own = append(own, n.Name)
		}
	})
	unknown = lo.Without(unknown, append(own, "int", "$env")...)
	if len(unknown) > 0 {
		return nil, at.errorf("%s: %w", field, s.unknown("name", "", unknown[0]))
	}
	return e, nil
}

// condition compiles an expression that must be true or false.
func (s *scope) condition(n node) (*expression, error) {
	e, err := s.expression(n)
	if e == nil {
		return nil, err
	}
	if t := e.program.Node().Type(); t.Kind() != reflect.Bool && t.Kind() != reflect.Interface {
		return nil, n.at.errorf("%s: %q is not true or false; write a comparison, such as %s", n.field, e.source, e.example())
	}
	if n.field == "retry" {
		return e, nil // Never being true is its usual state.
	}
	e.visit(func(n ast.Node) {
		if test, ok := n.(*ast.BinaryNode); ok && test.Operator == "==" {
			e.noteComparison(s, test.Left, test.Right)
			e.noteComparison(s, test.Right, test.Left)
		}
	})
	return e, nil
}

// example is a condition that could stand in the expression's place.
func (e *expression) example() string {
	if e.field == invariantField {
		return "int(stock) >= 0"
	}
	return "reply == 1"
}

func (e *expression) noteComparison(s *scope, subject, other ast.Node) {
	var constant any
	switch other := other.(type) {
	case *ast.IntegerNode:
		constant = other.Value
	case *ast.StringNode:
		constant = other.Value
	case *ast.BoolNode:
		constant = other.Value
	default:
		return
	}
	// A subject that rests on a variable of the expression's own does not compile alone.
	if compiled, err := s.compile(e.at, e.field, subject.String()); err == nil {
		e.comparisons = append(e.comparisons, comparison{compiled, constant})
	}
}

type visitor func(ast.Node)

func (v visitor) Visit(n *ast.Node) { v(*n) }

func (e *expression) visit(v visitor) {
	root := e.program.Node()
	ast.Walk(&root, v)
}

// brief is an error of the library's without its picture of the source.
func brief(err error) string {
	if located, ok := errors.AsType[*file.Error](err); ok {
		return located.Message
	}
	return err.Error()
}

// evaluator holds the values that expressions see.
type evaluator struct {
	values  map[string]any
	machine vm.VM
}

// mistake is an expression that cannot cope with the values it was given.
type mistake struct {
	in     *expression
	reason string
}

func (m *mistake) Error() string { return fmt.Sprintf("%s: %s: %s", m.in.field, m.in.source, m.reason) }

func (e *expression) mistakef(format string, args ...any) error {
	return &mistake{e, fmt.Sprintf(format, args...)}
}

func (v *evaluator) evaluate(e *expression) (any, error) {
	result, err := v.machine.Run(e.program, v.values)
	if err != nil {
		return nil, e.mistakef("%s", brief(err))
	}
	return result, nil
}

// holds evaluates a condition, which may be absent.
func (v *evaluator) holds(e *expression, ifAbsent bool) (bool, error) {
	if e == nil {
		return ifAbsent, nil
	}
	result, err := v.evaluate(e)
	truth, ok := result.(bool)
	switch {
	case err != nil:
		return false, err
	case !ok:
		return false, e.mistakef("gives %s, not true or false; write a comparison, such as %s", show(result), e.example())
	case e.held.Load():
	case truth:
		e.held.Store(true)
	default:
		return false, v.findNearMiss(e)
	}
	return truth, nil
}

// findNearMiss looks at a condition that has never been true for a comparison
// that fails by spelling alone. Left in, it would report every success as a
// refusal, and a sound script would be blamed.
func (v *evaluator) findNearMiss(e *expression) error {
	saysYes := func(value any) bool { return slices.Contains([]any{1, "OK", true}, value) }
	for _, c := range e.comparisons {
		got, err := v.evaluate(c.subject)
		if err != nil || got == c.constant {
			continue
		}
		if strings.EqualFold(fmt.Sprint(got), fmt.Sprint(c.constant)) || saysYes(got) && saysYes(c.constant) {
			return e.mistakef("%s is %s, which does not equal %s; did you mean %[1]s == %[2]s?", c.subject.source, show(got), show(c.constant))
		}
	}
	return nil
}

// number evaluates a value, which may be absent.
func (v *evaluator) number(e *expression) (n int64, present bool, _ error) {
	if e == nil {
		return 0, false, nil
	}
	result, err := v.evaluate(e)
	if err != nil {
		return 0, false, err
	}
	n, ok := wholeNumber(result)
	if !ok {
		return 0, false, e.mistakef("gives %s, not a whole number", show(result))
	}
	return n, true, nil
}
