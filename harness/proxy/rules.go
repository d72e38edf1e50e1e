package proxy

import (
	"errors"
	"fmt"
	"strings"

	"github.com/atombench/atombench/internal/command"
	"github.com/atombench/atombench/internal/wire"
	"github.com/atombench/atombench/strategies"
	"github.com/atombench/atombench/strategies/recipe"
)

// words are a command as the library sent it, with its name in upper case.
type words []string

// outgoing is a flush as the server gets it. It may start with commands of the proxy's own.
type outgoing struct {
	commands []wire.Command
	// scripts are those that it sends whole.
	scripts []strategies.Script
}

// prepare refuses commands that break the rules, and puts a guard in the Lua that they run.
func (t *tenant) prepare(s *socket, key string, commands []words, inTurn bool) (out outgoing, err error) {
	for _, c := range commands {
		if err := t.check(key, c); err != nil {
			return out, err
		}
		sent := wire.Command{Name: c[0], Args: make([]any, len(c)-1, len(c))}
		for i, word := range c[1:] {
			sent.Args[i] = word
		}
		switch runs := command.Lookup(c[0]).Runs; {
		case runs == command.NoCode || len(c) < 3:
		case runs == command.Function:
			err = t.confineFunction(&out, &sent, key, s.inTransaction)
		default:
			err = t.confineScript(&out, &sent, key, inTurn)
		}
		if err != nil {
			return out, err
		}
		out.commands = append(out.commands, sent)
	}
	return out, nil
}

func (t *tenant) check(key string, c words) error {
	spec := command.Lookup(c[0])
	// The proxy sees to these two itself.
	if _, blocks := blockingTime(c); !blocks && spec.Runs == command.NoCode {
		if err := recipe.CheckCommand(c[0], c[1:]); err != nil {
			return brokenRule(c[0], err)
		}
	}
	places, _ := spec.Keys.Find(c[1:])
	for _, place := range places {
		if place+1 >= len(c) {
			continue
		}
		named := c[place+1]
		if err := recipe.CheckKey(named, key, true); err != nil {
			return brokenRule(c[0], err)
		}
		if !strings.HasPrefix(named, key) && !t.client.Site().Server.Private {
			return fmt.Errorf("its key %q does not start with the key of the request, so it could not be tidied away from your server: run it on a private one",
				strings.ReplaceAll(named, key, "$key"))
		}
	}
	return nil
}

func (t *tenant) confineScript(out *outgoing, call *wire.Command, key string, inTurn bool) error {
	site, code := t.client.Site(), wire.Text(call.Args[0])
	whole := command.Lookup(call.Name).Runs == command.ScriptSource
	found := t.proxy.scripts.find(code)
	if whole {
		var err error
		if found, err = t.proxy.scripts.add(code); err != nil {
			return err
		}
	}
	if found == nil {
		// The server may have a script of that SHA which nobody has checked.
		call.Args[0] = strings.Repeat("0", 40)
		return nil
	}
	if site.Server.Private {
		found.triedPrivately.Store(true)
	} else if rehearsed := found.triedPrivately.Load() && t.client.Rehearsed(); found.couldLoop && !rehearsed && !site.AllowUnrehearsed {
		return errors.New("it runs a script that could loop, which can leave your server unkillable, and that was not rehearsed on a private one; " +
			"Server.AllowUnrehearsed runs it all the same")
	}
	form := found.form(site.Server.Private)
	call.Args[0] = form.SHA
	// SCRIPT LOAD never reaches the server, so the next call of the script carries its source.
	// So does one in the background, since exploration may have given the server only its own copy.
	if _, loaded := t.loaded.LoadAndDelete(found); whole || loaded || !inTurn || !t.proxy.scripts.wasSent(t.namespace, form.Script) {
		call.Name, call.Args[0] = strings.Replace(call.Name, "EVALSHA", "EVAL", 1), form.Source
		out.scripts = append(out.scripts, form.Script)
	}
	if form.Guarded {
		call.Args = append(call.Args, key)
	}
	return nil
}

func (t *tenant) confineFunction(out *outgoing, call *wire.Command, key string, inTransaction bool) error {
	if !t.client.Site().Server.Private {
		return errors.New("it calls a function, whose library could replace one of yours and could not be tidied away: run it on a private server")
	}
	call.Args = append(call.Args, key)
	// FUNCTION LOAD never reaches the server either, so it goes ahead of the first call.
	for _, library := range t.proxy.scripts.unsentLibraries(t.namespace) {
		if inTransaction {
			return errors.New("its first call of a function is in the middle of a transaction, where its library cannot be loaded")
		}
		load := wire.Command{Name: "FUNCTION", Args: []any{"LOAD", "REPLACE", library.Source}}
		out.commands = append([]wire.Command{load}, out.commands...)
		out.scripts = append(out.scripts, library)
	}
	return nil
}
