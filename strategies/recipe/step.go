package recipe

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/atombench/atombench/internal/command"
)

// step is one command, or one call of a script.
type step struct {
	at position
	// command is in upper case. For a script it is EVALSHA, and words start with the SHA and the number of keys.
	command string
	words   []word
	script  *script
	// checkedWhenSent means that its keys or options are only known at run time.
	checkedWhenSent bool
	// prefixedKeys means that it has keys that contain Request.Key without starting with it.
	prefixedKeys bool
	// calls are the commands that it comes to: its own, or those seen in its script.
	calls []call

	as          string
	when, retry *expression
	// uses lists the names that must have their values before it can be sent.
	uses []string
}

func (op *operation) readStep(at position, fields map[string]node) error {
	s := &step{at: at}
	given := slices.DeleteFunc([]node{fields["command"], fields["script"], fields["lua"]}, func(n node) bool { return !n.present() })
	if len(given) != 1 {
		return at.errorf("%s needs exactly one of command, script and lua here, and has %d", op.name, len(given))
	}
	s.at = given[0].at
	var err error
	if given[0].field == "command" {
		err = s.readCommand(op.scope, fields)
	} else {
		err = s.readScript(op, given[0], fields)
	}
	if err != nil {
		return err
	}
	if s.when, err = op.scope.condition(fields["when"]); err != nil {
		return err
	}
	if s.when != nil {
		s.uses = slices.Clone(s.when.uses)
	}
	for _, w := range s.words {
		s.uses = append(s.uses, w.uses()...)
	}
	op.steps = append(op.steps, s)
	s.as, err = op.scope.declare(fields["as"])
	return err
}

func (s *step) readCommand(scope *scope, fields map[string]node) error {
	if extra := cmp.Or(fields["keys"].field, fields["args"].field); extra != "" {
		return fields[extra].at.errorf("%s is for a script; a command has all its words under command", extra)
	}
	words, err := scope.words(fields["command"])
	if err != nil {
		return err
	}
	if len(words) == 0 || !words[0].isLiteral() || len(strings.Fields(words[0].text)) != 1 {
		return s.at.errorf("command must start with a command's name, as in [GET, $key] or GET $key")
	}
	s.command, s.words = strings.ToUpper(words[0].text), words[1:]
	c := call{name: s.command}
	for _, w := range s.words {
		c.args = append(c.args, w.shape())
	}
	s.calls = []call{c}
	keys, known := c.keys()
	if !known {
		return s.at.errorf("%s: its keys cannot be found; write out the count or the option that comes before them", s.command)
	}
	s.checkedWhenSent, s.prefixedKeys = !c.isSure(), slices.ContainsFunc(keys, shape.isPrefixed)
	return s.at.wrap(c.check())
}

func (s *step) readScript(op *operation, source node, fields map[string]node) error {
	keys, err := op.scope.words(fields["keys"])
	if err != nil {
		return err
	}
	args, err := op.scope.words(fields["args"])
	if err != nil {
		return err
	}
	var shapes []shape
	for _, key := range keys {
		// An empty key stands for one that is not used. The guard stops a script that does use it.
		if !key.isEmpty() {
			shapes = append(shapes, key.shape())
		}
	}
	if err := checkKeys(shapes); err != nil {
		return fields["keys"].at.wrap(err)
	}
	inlineName := op.name
	if len(op.steps) > 0 {
		inlineName += "_" + strconv.Itoa(len(op.steps)+1)
	}
	if s.script, err = readScript(source, inlineName+".lua"); err != nil {
		return err
	}
	seen, err := s.script.inspect(keys, args)
	if err != nil {
		return err
	}
	s.checkedWhenSent = slices.ContainsFunc(shapes, func(key shape) bool { return !key.holdsKey })
	s.prefixedKeys = seen.prefixedKeys || slices.ContainsFunc(shapes, shape.isPrefixed)
	if !seen.complete {
		s.script.guard(s.prefixedKeys)
		key, err := op.scope.word(s.at, "$"+keyName)
		if err != nil {
			return err
		}
		args = append(args, key)
	}
	s.command, s.calls = "EVALSHA", seen.calls
	s.words = slices.Concat([]word{literal(s.script.SHA), literal(strconv.Itoa(len(keys)))}, keys, args)
	return nil
}

// checkSent refuses arguments that reach beyond the keys that contain own.
func (s *step) checkSent(args []any, own string) error {
	texts := make([]string, len(args))
	for i, arg := range args {
		texts[i] = asText(arg)
	}
	if s.script == nil {
		if err := CheckCommand(s.command, texts); err != nil {
			return err
		}
	}
	places, _ := command.Lookup(s.command).Keys.Find(texts)
	for _, place := range places {
		if s.words[place].isEmpty() && s.script != nil {
			continue
		}
		if err := CheckKey(texts[place], own, s.prefixedKeys); err != nil {
			return err
		}
	}
	return nil
}

// isHeldBack reports whether the step goes out with the next one: WATCH with
// its read, and MULTI…EXEC together. Any other has a round trip of its own.
func (s *step) isHeldBack(inTransaction bool) bool {
	return (s.command == "WATCH" || inTransaction) && s.retry == nil
}

// awaits reports whether the step cannot be sent without the reply to an earlier one.
func (s *step) awaits(earlier *step) bool {
	return slices.Contains(s.uses, replyName) || slices.Contains(s.uses, earlier.as)
}
