package recipe

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/types"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/suggest"
	"github.com/atombench/atombench/strategies"
	"github.com/atombench/atombench/workloads"
)

const (
	keyName   = "key"
	argName   = "arg"
	replyName = "reply"
)

// placeholder is a value that the harness supplies.
type placeholder struct {
	name string
	kind types.Type
	of   supplier
	// term is the one that it carries, if any, and about its line in a draft.
	term  history.Term
	about string
	// readsClock and inSeconds say what using it tells about a recipe.
	readsClock, inSeconds bool
	// isParam marks one whose values the recipe gives.
	isParam bool
}

type supplier func(req *strategies.Request, now time.Time) any

var placeholders = []placeholder{
	{name: keyName, kind: types.String, of: func(r *strategies.Request, _ time.Time) any { return r.Key }},
	{name: "owner", kind: types.String, about: "a random token, the same throughout a hold", of: func(r *strategies.Request, _ time.Time) any { return r.Owner }},
	{name: "request_id", kind: types.String, about: "unique to the operation", of: func(r *strategies.Request, _ time.Time) any { return r.ID() }},
	{name: argName, kind: types.Int, about: "the operation's argument", of: fromRequest(func(r *strategies.Request) int64 { return r.Arg })},
	{name: "limit", kind: types.Int, term: history.Limit, about: "the limit", of: fromRequest(func(r *strategies.Request) int64 { return r.Limit })},
	inMilliseconds(history.Lease), inWholeSeconds(history.Lease),
	inMilliseconds(history.Window), inWholeSeconds(history.Window),
	{name: "now_s", kind: types.Int, readsClock: true, inSeconds: true, of: fromClock(time.Time.Unix)},
	{name: "now_ms", kind: types.Int, readsClock: true, about: "the client's clock; also $now_s and $now_us", of: fromClock(time.Time.UnixMilli)},
	{name: "now_us", kind: types.Int, readsClock: true, of: fromClock(time.Time.UnixMicro)},
}

func inMilliseconds(term history.Term) placeholder {
	return placeholder{
		name: string(term) + "_ms", kind: types.Int, term: term, about: fmt.Sprintf("the %s; also $%[1]s_s", term),
		of: fromRequest(func(r *strategies.Request) int64 { return time.Duration(r.Get(term)).Milliseconds() }),
	}
}

func inWholeSeconds(term history.Term) placeholder {
	return placeholder{
		name: string(term) + "_s", kind: types.Int, term: term, inSeconds: true,
		of: fromRequest(func(r *strategies.Request) int64 { return wholeSeconds(time.Duration(r.Get(term))) }),
	}
}

func fromRequest(of func(*strategies.Request) int64) supplier {
	return func(r *strategies.Request, _ time.Time) any { return int(of(r)) }
}

func fromClock(of func(time.Time) int64) supplier {
	return func(_ *strategies.Request, now time.Time) any { return int(of(now)) }
}

func wholeSeconds(d time.Duration) int64 { return int64((d + time.Second - 1) / time.Second) }

// scope is the names that an operation has at the step being read, and those of them that it uses.
type scope struct {
	workload     *workloads.Workload
	types        types.Map
	placeholders []placeholder
	// remembered are the names that any operation gives with "remember", and recalled those of them in use.
	remembered, recalled []string
	// supplied are the placeholders in use, which alone are worked out for each request.
	supplied []placeholder
	// replies are the names given with "as".
	replies               []string
	readsClock, inSeconds bool
	// observes marks the scope of the invariants, which has only what is observed.
	observes bool
}

func newScope(w *workloads.Workload, remembered []string) *scope {
	s := &scope{workload: w, types: types.Map{replyName: types.Any}, placeholders: slices.Clone(placeholders), remembered: remembered}
	if !slices.ContainsFunc(w.Ops, func(op workloads.OpSpec) bool { return op.Arg != workloads.NoArg }) {
		s.placeholders = slices.DeleteFunc(s.placeholders, func(p placeholder) bool { return p.name == argName })
	}
	if w.ArgName != "" {
		s.placeholders = append(s.placeholders, placeholder{
			name: w.ArgName, kind: types.Int, about: "the " + w.ArgName + ", a number", of: fromRequest(func(r *strategies.Request) int64 { return r.Arg }),
		})
	}
	if w.Arg2 != "" {
		s.placeholders = append(s.placeholders, placeholder{
			name: w.Arg2, kind: types.Int, about: "the operation's second argument", of: fromRequest(func(r *strategies.Request) int64 { return r.Arg2 }),
		})
	}
	for _, p := range s.placeholders {
		s.types[p.name] = p.kind
	}
	for _, name := range remembered {
		s.types[name] = types.Any
	}
	return s
}

// unknown is the error for a name that is not in scope. A placeholder is written with the prefix $.
func (s *scope) unknown(kind, prefix, name string) error {
	switch {
	case s.observes:
		kind = "observed name"
	case name == argName && s.workload.Serial:
		return fmt.Errorf("$%s has no value here: name the operation's inputs under params, as in params: {amount: [1, 2]}", name)
	case name == argName:
		return fmt.Errorf("$%s has no value here: no %s operation takes an argument; write the number itself, such as 1", name, s.workload.Name)
	}
	var known []string
	for _, name := range slices.Sorted(maps.Keys(s.types)) {
		known = append(known, prefix+name)
	}
	return suggest.Unknown(kind, prefix+name, known)
}

// use notes that a name is needed, and reports whether it is in scope.
func (s *scope) use(name string) bool {
	named := func(p placeholder) bool { return p.name == name }
	if i := slices.IndexFunc(s.placeholders, named); i >= 0 && !slices.ContainsFunc(s.supplied, named) {
		p := s.placeholders[i]
		s.supplied = append(s.supplied, p)
		s.readsClock, s.inSeconds = s.readsClock || p.readsClock, s.inSeconds || p.inSeconds
	}
	if slices.Contains(s.remembered, name) && !slices.Contains(s.replies, name) && !slices.Contains(s.recalled, name) {
		s.recalled = append(s.recalled, name)
	}
	return s.types[name] != nil
}

// declare adds the name that a step gives its reply, if it gives one. Steps that are alternatives may share a name.
func (s *scope) declare(n node) (string, error) {
	name, err := n.text()
	if err != nil || !n.present() || slices.Contains(s.replies, name) {
		return name, err
	}
	if err := s.checkNewName(name); err != nil {
		return "", n.at.errorf("as: %w", err)
	}
	s.types[name] = types.Any
	s.replies = append(s.replies, name)
	return name, nil
}

// checkNewName refuses what cannot name a reply or a remembered value. One name may do both.
func (s *scope) checkNewName(name string) error {
	if name == replyName || s.isPlaceholder(name) {
		return fmt.Errorf("%q already has a meaning; choose another name", name)
	}
	if !isIdentifier(name) {
		return fmt.Errorf("%q cannot be a name; use letters, digits and _, and no keyword", name)
	}
	return nil
}

func isIdentifier(name string) bool {
	tree, err := parser.Parse(name)
	if err != nil || leadingName.FindString(name) != name {
		return false
	}
	_, ok := tree.Node.(*ast.IdentifierNode)
	return ok
}

func (s *scope) isPlaceholder(name string) bool {
	return slices.ContainsFunc(s.placeholders, func(p placeholder) bool { return p.name == name })
}
