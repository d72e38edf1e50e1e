package recipe

import (
	_ "embed"
	"strings"

	"github.com/atombench/atombench/strategies"
)

// This file holds Lua that is no part of a recipe, such as a library's, to a recipe's rules.

//go:embed guard_library.lua
var libraryGuard string

// Confined is a script that keeps to keys which contain Request.Key, provided that its KEYS do.
type Confined struct {
	strategies.Script
	// Guarded means that it checks each command as it runs, and takes Request.Key as a further, last argument.
	Guarded bool
}

// Confine leaves a script as it is where its source shows that it keeps the rules, and otherwise adds a guard.
// prefixedKeys allows keys with something before Request.Key.
func Confine(own strategies.Script, prefixedKeys bool) Confined {
	if keepsToItsKeys(own, prefixedKeys) {
		return Confined{Script: own}
	}
	s := &script{Script: own}
	s.guard(prefixedKeys)
	return Confined{Script: s.Script, Guarded: true}
}

func keepsToItsKeys(own strategies.Script, prefixedKeys bool) bool {
	chunk, err := parseLua(own.Name, own.Source)
	if err != nil {
		return false
	}
	code := survey(chunk, nil, nil)
	for _, site := range code.sites {
		sent, sure := code.callAt(site)
		if !sure || sent.check() != nil || !prefixedKeys && code.prefixesKey(site, sent) {
			return false
		}
	}
	return code.isPlain()
}

// ConfineLibrary adds a guard to a function library. Each function then takes Request.Key as a further, last argument.
func ConfineLibrary(source string) string {
	shebang, body := splitShebang(source)
	return shebang + "local function library(redis, server) " + body + "\nend\n\n" + strings.Replace(libraryGuard, "@guard@", guardSource(true), 1)
}
