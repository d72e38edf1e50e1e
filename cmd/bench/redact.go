package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/atombench/atombench/internal/words"
)

// hidden replaces a password.
const hidden = "REDACTED"

var (
	// passwordFlag matches -a and --pass, and what other tools or a slip of the hand make of them.
	passwordFlag = regexp.MustCompile(`(?i)^--?(a|auth\w*|pass[\w-]*|pwd?|secret|token)$`)
	// passwordOption matches a password in a query or a connection string.
	passwordOption = regexp.MustCompile(`(?is)\b(auth|pass\w*|pwd|secret|token)=.*`)
)

// redacted returns a command line with every password replaced.
func redacted(args []string) []string {
	safe := make([]string, len(args))
	for i, arg := range args {
		switch {
		case i > 0 && passwordFlag.MatchString(args[i-1]):
			safe[i] = hidden
		case strings.HasPrefix(arg, "-a") && arg != "-a":
			safe[i] = "-a" + hidden
		default:
			safe[i] = redactedText(arg)
		}
	}
	return safe
}

// redactedText needs no parser, so that it also covers a URL that is malformed or lacks its scheme.
func redactedText(arg string) string {
	start := 0
	if scheme := strings.Index(arg, "://"); scheme >= 0 {
		start = scheme + len("://")
	}
	if at := strings.LastIndexByte(arg, '@'); at >= start {
		// In a URL, a lone name is a password.
		if colon := strings.IndexByte(arg[start:at], ':'); colon >= 0 || start > 0 {
			arg = arg[:start+colon+1] + hidden + arg[at:]
		}
	}
	return passwordOption.ReplaceAllString(arg, "$1="+hidden)
}

// flagError words a mistake in a flag without quoting what may be a misplaced password.
func flagError(err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		if flag := invalid.GetFlag(); flag.Annotations[connectionFlag] != nil {
			return fmt.Errorf("invalid argument for %s (a password goes after -a or --pass)", shortestName(flag))
		}
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && unknown.GetSpecifiedShortnames() != "" {
		return fmt.Errorf("unknown shorthand flag: -%s", unknown.GetSpecifiedName())
	}
	if _, ok := errors.AsType[*pflag.InvalidSyntaxError](err); ok {
		return errors.New("bad flag syntax: a flag is one or two dashes and then its name")
	}
	return err
}

// oneSafeLine words an error. Flag parsing quotes arguments, which may hold a password.
func oneSafeLine(err error, args []string) string {
	message := inFlags(err.Error())
	for i, safe := range redacted(args) {
		arg := args[i]
		if _, value, isPair := strings.Cut(arg, "="); isPair && strings.HasPrefix(arg, "--") {
			arg, safe = value, redactedText(value)
		}
		// A stray word after a login is likely the password, or the rest of one with a space in it.
		if followsLogin(args[:i]) && !strings.HasPrefix(args[i], "-") {
			safe = hidden
		}
		if safe != arg {
			message = strings.ReplaceAll(message, strconv.Quote(arg), strconv.Quote(safe))
		}
		message = strings.ReplaceAll(message, arg, redactedText(arg))
	}
	return words.Printable(strings.Join(strings.Fields(message), " "))
}

// followsLogin reports whether the last flag among the words gives a user or a password.
func followsLogin(before []string) bool {
	for _, word := range slices.Backward(before) {
		if name, _, _ := strings.Cut(word, "="); strings.HasPrefix(name, "-") {
			return name == "--user" || strings.HasPrefix(name, "-a") || passwordFlag.MatchString(name)
		}
	}
	return false
}
