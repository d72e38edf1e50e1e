package main

import (
	"strconv"
	"strings"

	"github.com/atombench/atombench/internal/words"
)

// hidden replaces a password.
const hidden = "REDACTED"

// redacted returns a command line with every password replaced.
func redacted(args []string) []string {
	safe := make([]string, len(args))
	for i, arg := range args {
		switch {
		case i > 0 && (args[i-1] == "-a" || args[i-1] == "--pass"):
			safe[i] = hidden
		case strings.HasPrefix(arg, "--pass="):
			safe[i] = "--pass=" + hidden
		case strings.HasPrefix(arg, "-a") && arg != "-a":
			safe[i] = "-a" + hidden
		default:
			safe[i] = redactedURL(arg)
		}
	}
	return safe
}

// redactedURL works on the text, so that it also covers a URL that does not parse.
func redactedURL(arg string) string {
	scheme, rest, isURL := strings.Cut(arg, "://")
	at := strings.LastIndexByte(rest, '@')
	if !isURL || at < 0 {
		return arg
	}
	user := rest[:strings.IndexByte(rest[:at], ':')+1] // a lone name is a password
	return scheme + "://" + user + hidden + rest[at:]
}

// oneSafeLine words an error. Flag parsing quotes arguments, which may hold a password.
func oneSafeLine(err error, args []string) string {
	message := inFlags(err.Error())
	for _, arg := range args {
		if _, value, isPair := strings.Cut(arg, "="); isPair && strings.HasPrefix(arg, "--") {
			arg = value
		}
		if safe := redactedURL(arg); safe != arg {
			message = strings.NewReplacer(strconv.Quote(arg), strconv.Quote(safe), arg, safe).Replace(message)
		}
	}
	return words.Printable(strings.Join(strings.Fields(message), " "))
}
