package probe

import "github.com/atombench/atombench/internal/server"

var clusterProbes = []Probe{
	{name: "hash-tags", question: "Which keys can one script use together in a cluster?", experiment: hashTags},
}

func hashTags(l *lab) Outcome {
	if !l.server.Cluster {
		if !l.server.Private {
			return skipped("It needs a cluster, and this is a single server.")
		}
		l.start(server.Options{Cluster: true})
	}
	base, inside, outside := l.runPrefix+"{a:b}", l.runPrefix+"{a:b:c}", l.runPrefix+"{a:b}:c"
	a := l.clientFor("A", base)
	slot := func(key string) reply { return a.do("CLUSTER", "KEYSLOT", key) }
	baseSlot, insideSlot, outsideSlot := slot(base), slot(inside), slot(outside)
	apart := a.eval("return #KEYS", base, inside).failedWith("CROSSSLOT")
	together := a.eval("return #KEYS", base, outside) == "2"
	return observedIf(baseSlot != insideSlot && baseSlot == outsideSlot && apart && together, "by-hash-tag",
		"Only the text between the braces picks the slot, and a script's keys must share one. "+
			"Put a suffix after the closing brace, never inside it.")
}
