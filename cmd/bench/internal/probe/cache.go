package probe

import "strings"

var cacheProbes = []Probe{
	{name: "load", question: "How is a script called by its SHA?", experiment: load},
	{name: "noscript-in-multi", question: "What does a missing script do to a transaction?", experiment: noScriptInMulti},
	{
		name: "flush", question: "What does SCRIPT FLUSH remove?",
		disturbs: "empties the script cache", experiment: flush,
	},
	{
		name: "restart", question: "Do scripts and functions survive a restart?",
		disturbs: "restarts the server", experiment: restart,
	},
}

const (
	greetingScript  = "return 'hello'"
	greetingLibrary = "#!lua name=greetings\n redis.register_function('greet', function() return 'hello' end)"
	greeting        = `"hello"`
)

// unknownSHA is that of no script.
var unknownSHA = strings.Repeat("0", 40)

func load(l *lab) Outcome {
	a, b := l.client("A"), l.client("B")
	sha := a.do("SCRIPT", "LOAD", greetingScript).text()
	exists := b.do("SCRIPT", "EXISTS", sha, unknownSHA)
	known, missing := b.do("EVALSHA", sha, 1, l.key("unused")), b.do("EVALSHA", unknownSHA, 1, l.key("unused"))
	return observedIf(exists == "[1, 0]" && known == greeting && missing.failedWith("NOSCRIPT"), "shared-cache",
		"A script that one client loads is there for all. A SHA that the server lacks gets NOSCRIPT and "+
			"runs nothing, so it is safe to load the script and call it again.")
}

func noScriptInMulti(l *lab) Outcome {
	a, orders := l.client("A"), l.key("orders")
	a.do("MULTI")
	a.do("EVALSHA", unknownSHA, 1, l.key("unused"))
	a.do("INCR", orders)
	exec := a.do("EXEC")
	left := a.do("GET", orders)
	return observedIf(exec.has("["+errorMarker+"NOSCRIPT") && left == `"1"`, "rest-commits",
		"The missing script is only noticed at EXEC, and the other commands commit without it. "+
			"Sending the transaction again would apply them twice, so use EVAL inside MULTI.")
}

func flush(l *lab) Outcome {
	l.startServer()
	a, b := l.client("A"), l.client("B")
	sha := a.do("SCRIPT", "LOAD", greetingScript).text()
	b.do("SCRIPT", "FLUSH")
	exists, missing := a.do("SCRIPT", "EXISTS", sha), a.do("EVALSHA", sha, 1, l.key("unused"))
	a.eval(greetingScript)
	again := a.do("EVALSHA", sha, 1, l.key("unused"))
	return observedIf(exists == "[0]" && missing.failedWith("NOSCRIPT") && again == greeting, "empties-cache",
		"Any client's SCRIPT FLUSH removes everybody's scripts, so loading at start-up is not enough. "+
			"On NOSCRIPT send EVAL, which also caches the script again.")
}

func restart(l *lab) Outcome {
	l.startServer()
	a := l.client("A")
	survivors := func(save bool) (script, function bool) {
		sha := a.do("SCRIPT", "LOAD", greetingScript).text()
		a.do("FUNCTION", "LOAD", "REPLACE", greetingLibrary)
		if save {
			a.do("SAVE")
		}
		l.restartServer()
		return a.do("EVALSHA", sha, 1, l.key("unused")) == greeting, a.do("FCALL", "greet", 1, l.key("unused")) == greeting
	}
	unsavedScript, unsavedFunction := survivors(false)
	switch script, function := survivors(true); {
	case unsavedScript || unsavedFunction || !function:
		return unexpected
	case script:
		return observed("both-if-saved", "Scripts and functions both come back with saved data, and neither does without.")
	}
	return observed("functions-if-saved", "A restart empties the script cache, saved or not. Functions are saved with "+
		"the data, so they come back only on a server that persists it. A missing one gives ERR, not NOSCRIPT.")
}
