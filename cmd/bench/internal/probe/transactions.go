package probe

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

var transactionProbes = []Probe{
	{name: "queue-error", question: "What does an error at queue time do to a transaction?", experiment: queueError},
	{name: "run-error", question: "Does an error at run time roll a transaction back?", experiment: runError},
	{name: "discard", question: "What does DISCARD undo?", experiment: discard},
	{name: "watch-write", question: "Does a write to a watched key abort EXEC?", experiment: watchWrite},
	{name: "watch-expiry", question: "Does the expiry of a watched key abort EXEC?", experiment: watchExpiry},
	{
		name: "truncated-aof", question: "What is left when the append-only file ends inside a transaction?",
		disturbs: "kills the server and cuts its append-only file", experiment: truncatedAOF,
	},
}

func queueError(l *lab) Outcome {
	a, orders := l.client("A"), l.key("orders")
	a.do("MULTI")
	a.do("INCR", orders)
	malformed := a.do("INCRBY", orders)
	exec := a.do("EXEC")
	left := a.do("GET", orders)
	return observedIf(malformed.failed() && exec.failedWith("EXECABORT") && left == nilReply, "aborts",
		"A command that cannot be queued aborts the whole transaction. After EXECABORT, nothing was applied.")
}

func runError(l *lab) Outcome {
	a, before, name, after := l.client("A"), l.key("before"), l.key("name"), l.key("after")
	a.do("SET", name, "text")
	a.do("MULTI")
	a.do("INCR", before)
	a.do("INCR", name)
	a.do("INCR", after)
	exec := a.do("EXEC")
	left := a.do("MGET", before, after)
	return observedIf(exec.has("[1, "+errorMarker) && left == `["1", "1"]`, "no-rollback",
		"Nothing is rolled back: the commands before and after the failed one applied. "+
			"EXEC itself succeeds, so look for errors in every element of its reply.")
}

func discard(l *lab) Outcome {
	a, b, stock := l.client("A"), l.client("B"), l.key("stock")
	a.do("SET", stock, 5)
	a.do("WATCH", stock)
	a.do("MULTI")
	a.do("DECR", stock)
	a.do("DISCARD")
	untouched := b.do("INCR", stock) == "6"
	a.do("MULTI")
	a.do("GET", stock)
	unwatched := a.do("EXEC") == `["6"]`
	return observedIf(untouched && unwatched, "drops-queue-and-watch",
		"DISCARD drops the queued commands, which never ran. It also ends the WATCH, so a retry must watch again.")
}

func watchWrite(l *lab) Outcome {
	a, b, stock := l.client("A"), l.client("B"), l.key("stock")
	a.do("SET", stock, 5)
	a.do("WATCH", stock)
	b.do("SET", stock, 5)
	exec := a.commitDecrement(stock)
	left := a.do("GET", stock)
	return observedIf(exec == nilReply && left == `"5"`, "aborts",
		"Another client's write aborts the transaction, even one that leaves the value as it was. "+
			"EXEC then answers nil rather than an error: test for that, and start again from WATCH.")
}

func watchExpiry(l *lab) Outcome {
	const life = 200 * time.Millisecond
	a, stock := l.client("A"), l.key("stock")
	// One write, so that the key is still there when it is watched, however far away the server is.
	replies := a.pipeline(cmd("SET", stock, 5, "PX", life.Milliseconds()), cmd("WATCH", stock), cmd("EXISTS", stock))
	time.Sleep(life + life/4)
	l.note("The key's time runs out. Nobody touches it.")
	switch exec := a.commitDecrement(stock); {
	case replies[2] != "1":
		return unexpected
	case exec == nilReply:
		return observed("aborts", "Expiry counts as a write. A client that read its own lock under WATCH "+
			"cannot commit once the lease has run out.")
	case exec == "[-1]":
		return observed("commits", "WATCH does not notice expiry. A transaction can commit on the strength "+
			"of a value that is gone, so check and write in a script instead.")
	}
	return unexpected
}

func (c *client) commitDecrement(key string) reply {
	c.do("MULTI")
	c.do("DECR", key)
	return c.do("EXEC")
}

func truncatedAOF(l *lab) Outcome {
	l.startServer("--appendonly", "yes", "--appendfsync", "always")
	a, earlier, debit, credit := l.client("A"), l.key("earlier"), l.key("debit"), l.key("credit")
	a.do("SET", earlier, 1)
	a.do("MULTI")
	a.do("SET", debit, 1)
	a.do("SET", credit, 1)
	a.do("EXEC")
	l.must(l.server.Kill())
	l.must(cutAOF(l.server.Dir(), credit))
	l.note("The server is killed, and its append-only file is cut off inside the SET of credit.")
	l.restartServer()
	switch a.do("MGET", earlier, debit, credit) {
	case `["1", (nil), (nil)]`:
		return observed("drops-transaction", "The server starts, and drops the whole unfinished transaction. "+
			"A crash can lose a transaction, but does not leave half of one.")
	case `["1", "1", (nil)]`:
		return observed("keeps-half", "The server replays the part of the transaction that reached the disk. "+
			"After a crash, MULTI is not all or nothing.")
	}
	return unexpected
}

// cutAOF truncates the append-only file in dir just before the last mention of key.
func cutAOF(dir, key string) error {
	// The patterns are well formed. Since Redis 7 the file is several, in a folder.
	single, _ := fs.Glob(os.DirFS(dir), "*.aof")
	parts, _ := fs.Glob(os.DirFS(dir), "*/*.aof")
	for _, name := range append(single, parts...) {
		file := filepath.Join(dir, name)
		content, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		if at := bytes.LastIndex(content, []byte(key)); at >= 0 {
			return os.Truncate(file, int64(at))
		}
	}
	return errors.New("no append-only file holds the transaction")
}
