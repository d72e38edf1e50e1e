package recipe

import (
	"maps"
	"slices"
	"time"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/types"

	"github.com/atombench/atombench/strategies"
)

const (
	keyName   = "key"
	replyName = "reply"
)

// placeholder is a value that the harness supplies.
type placeholder struct {
	name string
	kind types.Type
	of   func(req *strategies.Request, now time.Time) any
	// readsClock and inSeconds say what using it tells about a recipe.
	readsClock, inSeconds bool
}

var placeholders = []placeholder{
	{name: keyName, kind: types.String, of: func(r *strategies.Request, _ time.Time) any { return r.Key }},
	{name: "owner", kind: types.String, of: func(r *strategies.Request, _ time.Time) any { return r.Owner }},
	{name: "request_id", kind: types.String, of: func(r *strategies.Request, _ time.Time) any { return r.ID() }},
	fromRequest("arg", false, func(r *strategies.Request) int64 { return r.Arg }),
	fromRequest("limit", false, func(r *strategies.Request) int64 { return r.Limit }),
	fromRequest("lease_ms", false, func(r *strategies.Request) int64 { return r.Lease.Milliseconds() }),
	fromRequest("lease_s", true, func(r *strategies.Request) int64 { return wholeSeconds(r.Lease) }),
	fromRequest("window_ms", false, func(r *strategies.Request) int64 { return r.Window.Milliseconds() }),
	fromRequest("window_s", true, func(r *strategies.Request) int64 { return wholeSeconds(r.Window) }),
	fromClock("now_s", true, time.Time.Unix),
	fromClock("now_ms", false, time.Time.UnixMilli),
	fromClock("now_us", false, time.Time.UnixMicro),
}

func fromRequest(name string, inSeconds bool, of func(*strategies.Request) int64) placeholder {
	return placeholder{name, types.Int, func(r *strategies.Request, _ time.Time) any { return int(of(r)) }, false, inSeconds}
}

func fromClock(name string, inSeconds bool, of func(time.Time) int64) placeholder {
	return placeholder{name, types.Int, func(_ *strategies.Request, now time.Time) any { return int(of(now)) }, true, inSeconds}
}

func wholeSeconds(d time.Duration) int64 { return int64((d + time.Second - 1) / time.Second) }

// scope is the names that an operation has at the step being read, and those of them that it uses.
type scope struct {
	types types.Map
	// supplied are the placeholders in use, which alone are worked out for each request.
	supplied []placeholder
	// replies are the names given with "as".
	replies               []string
	readsClock, inSeconds bool
}

func newScope() *scope {
	s := &scope{types: types.Map{replyName: types.Any}}
	for _, p := range placeholders {
		s.types[p.name] = p.kind
	}
	return s
}

func (s *scope) names() []string { return slices.Sorted(maps.Keys(s.types)) }

// use notes that a name is needed, and reports whether it is in scope.
func (s *scope) use(name string) bool {
	named := func(p placeholder) bool { return p.name == name }
	if i := slices.IndexFunc(placeholders, named); i >= 0 && !slices.ContainsFunc(s.supplied, named) {
		p := placeholders[i]
		s.supplied = append(s.supplied, p)
		s.readsClock, s.inSeconds = s.readsClock || p.readsClock, s.inSeconds || p.inSeconds
	}
	return s.types[name] != nil
}

// declare adds the name that a step gives its reply, if it gives one. Steps that are alternatives may share a name.
func (s *scope) declare(n node) (string, error) {
	name, err := n.text()
	if err != nil || !n.present() || slices.Contains(s.replies, name) {
		return name, err
	}
	if s.types[name] != nil {
		return "", n.at.errorf("as: %q already has a meaning; choose another name", name)
	}
	if !isIdentifier(name) {
		return "", n.at.errorf("as: %q cannot be a name; use letters, digits and _, and no keyword", name)
	}
	s.types[name] = types.Any
	s.replies = append(s.replies, name)
	return name, nil
}

func isIdentifier(name string) bool {
	tree, err := parser.Parse(name)
	if err != nil || leadingName.FindString(name) != name {
		return false
	}
	_, ok := tree.Node.(*ast.IdentifierNode)
	return ok
}

func isPlaceholder(name string) bool {
	return slices.ContainsFunc(placeholders, func(p placeholder) bool { return p.name == name })
}
