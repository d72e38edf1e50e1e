package workloads

// The harms that violations are named by.
const (
	twoHolders   = "two holders"
	lostLock     = "lost lock"
	lostUpdate   = "lost update"
	countedTwice = "counted twice"
	oversold     = "oversold"
	overLimit    = "over limit"
	duplicate    = "duplicate"
	turnedAway   = "turned away"
	stuck        = "stuck"
	leak         = "leak"
	wrongReply   = "wrong reply"
)
