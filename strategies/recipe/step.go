package recipe

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// step is one command, or one call of a script.
type step struct {
	at position
	// command is in upper case. For a script it is EVALSHA, and words start with the SHA and the number of keys.
	command string
	words   []word
	script  *script
	// unsureKeys are the places in words of keys that are only known at run time.
	unsureKeys []int
	// calls are the commands that it comes to: its own, or those seen in its script.
	calls       []call
	serverClock bool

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
		return fields[extra].at.errorf("%s is for a script; a command has all its words in its own list", extra)
	}
	words, err := scope.words(fields["command"])
	if err != nil {
		return err
	}
	if len(words) == 0 || !words[0].isLiteral() || len(strings.Fields(words[0].text)) != 1 {
		return s.at.errorf("command must be a list that starts with a command's name, as in [GET, $key]")
	}
	s.command, s.words = strings.ToUpper(words[0].text), words[1:]
	c := call{name: s.command}
	for _, w := range s.words {
		c.args = append(c.args, w.shape())
	}
	s.calls, s.serverClock = []call{c}, c.usesServerClock()
	keys, known := c.keys()
	if !known {
		return s.at.errorf("%s needs its number of keys written out, and as many keys", s.command)
	}
	s.noteUnsure(keys)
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
	const beforeKeys = 2
	places, shapes := make([]int, len(keys)), make([]shape, len(keys))
	for i, key := range keys {
		places[i], shapes[i] = beforeKeys+i, key.shape()
	}
	if err := checkKeys(shapes, sampleKey); err != nil {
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
	if !seen.complete {
		s.script.guard()
		key, err := op.scope.word(s.at, "$"+keyName)
		if err != nil {
			return err
		}
		args = append(args, key)
	}
	s.command, s.calls, s.serverClock = "EVALSHA", seen.calls, seen.serverClock
	s.words = slices.Concat([]word{literal(s.script.SHA), literal(strconv.Itoa(len(keys)))}, keys, args)
	s.noteUnsure(places)
	return nil
}

func (s *step) noteUnsure(keys []int) {
	s.unsureKeys = slices.DeleteFunc(keys, func(i int) bool { return s.words[i].shape().underKey })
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
