package recipe

import (
	"cmp"
	_ "embed"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/goccy/go-yaml/token"
	"github.com/yuin/gopher-lua/ast"

	"github.com/atombench/atombench/workloads"
)

// blank marks a place in a draft that its author must fill in.
const blank = "FILL_IN"

//go:embed draft.tmpl
var draftTemplate string

// draftOp is one operation of a draft. It has no Script if none was given for it.
type draftOp struct {
	workloads.OpSpec
	Script string
	// Keys and Args say how the script uses each element, and Returns what it answers.
	Keys, Args, Returns []string
}

// Draft returns a recipe, to be saved at path, that runs the user's own scripts.
// Load refuses it until its keys, arguments and results have been filled in.
func Draft(w *workloads.Workload, path string, scripts []string) (string, error) {
	var ops []draftOp
	free := slices.DeleteFunc(slices.Clone(w.Ops), func(op workloads.OpSpec) bool { return op.Name == workloads.TTL || w.Serial })
	var choices []string
	for _, op := range free {
		choices = append(choices, op.Name)
	}
	for _, file := range scripts {
		op, err := draftOperation(file, filepath.Dir(path))
		if err != nil {
			return "", err
		}
		if w.Serial {
			op.Name = ownName(file, ops)
		} else if i := guessOperation(free, file); i >= 0 {
			op.OpSpec = free[i]
			free = slices.Delete(free, i, i+1)
		}
		ops = append(ops, op)
	}
	// While a script's operation is unknown, so are those that lack one.
	allGuessed := !slices.ContainsFunc(ops, func(op draftOp) bool { return op.Name == blank })
	for _, op := range free {
		if allGuessed && !op.Optional {
			ops = append(ops, draftOp{OpSpec: op})
		}
	}
	var text strings.Builder
	err := template.Must(template.New("").Parse(draftTemplate)).Execute(&text, struct {
		*workloads.Workload
		Drafts                []draftOp
		Choices, Placeholders string
	}{Workload: w, Drafts: ops, Choices: strings.Join(choices, ", "), Placeholders: describePlaceholders(w)})
	return text.String(), err
}

// ownName names an operation of a custom recipe after its file, and unlike the others.
func ownName(file string, others []draftOp) string {
	name := strings.Trim(notInName.ReplaceAllString(strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)), "_"), "_")
	for name == "" || slices.Contains(reservedNames, name) || slices.ContainsFunc(others, func(op draftOp) bool { return strings.EqualFold(op.Name, name) }) {
		name += "_op"
	}
	return name
}

var notInName = regexp.MustCompile(`[^\pL\pN]+`)

// guessOperation finds the operation that a file is named after, or else the only one that is required. It may find none.
func guessOperation(ops []workloads.OpSpec, file string) int {
	words := strings.FieldsFunc(strings.ToLower(filepath.Base(file)), func(r rune) bool { return r < 'a' || r > 'z' })
	if i := slices.IndexFunc(ops, func(op workloads.OpSpec) bool { return slices.Contains(words, op.Name) }); i >= 0 {
		return i
	}
	isRequired := func(op workloads.OpSpec) bool { return !op.Optional }
	first := slices.IndexFunc(ops, isRequired)
	if slices.ContainsFunc(ops[first+1:], isRequired) {
		return -1
	}
	return first
}

func draftOperation(file, folder string) (draftOp, error) {
	source, err := readText(file)
	if err != nil {
		return draftOp{}, position{file: file}.wrap(err)
	}
	chunk, err := parseLua(file, source)
	if err != nil {
		return draftOp{}, position{file: file}.errorf("this is not Lua: %s", strings.TrimSpace(err.Error()))
	}
	relative, err := relativePath(folder, file)
	if err != nil {
		return draftOp{}, err
	}
	lines := strings.Split(source, "\n")
	quote := func(n int) string {
		return fmt.Sprintf("line %d: %.90s", n, plainText(strings.TrimSpace(lines[min(max(n, 1), len(lines))-1])))
	}
	code := survey(chunk, nil, nil)
	op := draftOp{
		OpSpec: workloads.OpSpec{Name: blank}, Script: strconv.Quote(relative),
		Keys: code.describeElements("KEYS", quote), Args: code.describeElements("ARGV", quote),
	}
	for _, node := range code.nodes {
		if result, ok := node.(*ast.ReturnStmt); ok {
			op.Returns = append(op.Returns, quote(result.Line()))
		}
	}
	op.Returns = slices.Compact(op.Returns)
	return op, nil
}

func relativePath(folder, file string) (string, error) {
	from, err := filepath.Abs(folder)
	if err != nil {
		return "", err
	}
	to, err := filepath.Abs(file)
	if err != nil {
		return "", err
	}
	relative, err := filepath.Rel(from, to)
	if err != nil { // They are on different drives.
		return to, nil
	}
	return filepath.ToSlash(relative), nil
}

// describeElements has a line for each element of KEYS or ARGV, up to the last that the script names.
func (c *luaCode) describeElements(table string, quote func(line int) string) (elements []string) {
	const most = 100
	firstUse, last, others := map[int]string{}, 0, ""
	for _, node := range slices.Backward(c.nodes) {
		element, ok := node.(*ast.AttrGetExpr)
		if !ok || nameOf(element.Object) != table {
			continue
		}
		if place, err := strconv.Atoi(c.shapeOf(element.Key).text); err == nil && place <= most {
			firstUse[place], last = quote(element.Line()), max(last, place)
		} else {
			others = ", " + quote(element.Line())
		}
	}
	for place := 1; place <= last; place++ {
		elements = append(elements, fmt.Sprintf("%s[%d], %s", table, place, cmp.Or(firstUse[place], "which the script does not name")))
	}
	if others != "" || !c.isIntact(table) {
		elements = append(elements, "any further "+table+", one a line, or none"+others)
	}
	return elements
}

// describePlaceholders lists those that mean something in the workload, as lines of a comment.
func describePlaceholders(w *workloads.Workload) string {
	var lines []string
	for _, p := range newScope(w, nil).placeholders {
		if p.about != "" && (p.term == "" || w.Has(p.term)) {
			lines = append(lines, fmt.Sprintf("#   %-12s %s", "$"+p.name, p.about))
		}
	}
	return strings.Join(lines, "\n")
}

// findBlank finds the first place in a draft that has not been filled in.
func findBlank(path string, tokens token.Tokens) error {
	isBlank := func(t *token.Token) bool { return t.Type == token.StringType && t.Value == blank }
	first := slices.IndexFunc(tokens, isBlank)
	if first < 0 {
		return nil
	}
	at, hint := position{file: path, line: tokens[first].Position.Line}, ""
	for _, t := range tokens[first:] {
		if t.Type == token.CommentType && t.Position.Line == at.line {
			hint = " (" + strings.TrimSpace(t.Value) + ")"
		}
	}
	return at.errorf("the recipe is not finished: replace every %s, starting with this one%s", blank, hint)
}
