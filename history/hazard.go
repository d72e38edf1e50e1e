package history

// Hazard is something that happens to clients in production and seldom under a load test.
type Hazard string

// Every hazard comes on top of Contention.
const (
	Contention  Hazard = "contention"
	Crash       Hazard = "crash"
	Expiry      Hazard = "expiry"
	LostReply   Hazard = "lost-reply"
	Resend      Hazard = "resend"
	Reconnect   Hazard = "reconnect"
	ScriptFlush Hazard = "script-flush"
	ClockSkew   Hazard = "clock-skew"
	Failover    Hazard = "failover"

	NodeCut     Hazard = "node-cut"
	NodeRestart Hazard = "node-restart"
	NodeExpiry  Hazard = "node-expiry"
)

// Hazards lists every hazard to one server, in the order that reports show them.
func Hazards() []Hazard {
	return []Hazard{Contention, Crash, Expiry, LostReply, Resend, Reconnect, ScriptFlush, ClockSkew, Failover}
}

// NodeHazards lists those to one of several independent servers.
func NodeHazards() []Hazard { return []Hazard{NodeCut, NodeRestart, NodeExpiry} }

// AllHazards lists both kinds.
func AllHazards() []Hazard { return append(Hazards(), NodeHazards()...) }

// Essential lists the hazards that every deployment meets. A strategy must
// survive them to be recommended.
func Essential() []Hazard { return []Hazard{Contention, Crash, Expiry} }

// Meaning says what happens, in a phrase.
func (h Hazard) Meaning() string { return hazardMeanings[h] }

var hazardMeanings = map[Hazard]string{
	Contention:  "other clients' commands land between any two commands",
	Crash:       "a client stops for good after any command, without its reply",
	Expiry:      "a client stalls for part of a lease or window, or past its end",
	LostReply:   "a command is applied, its reply is lost, and the client repeats the operation",
	Resend:      "a flush is applied, its reply is lost, and the client library sends the same flush again",
	Reconnect:   "the connection is silently replaced between two round trips",
	ScriptFlush: "the script cache is emptied, as after a restart",
	ClockSkew:   "one client's clock runs ahead or behind",
	Failover:    "the primary dies and a lagging replica takes over",
	NodeCut:     "one node becomes unreachable",
	NodeRestart: "one node restarts empty",
	NodeExpiry:  "one node's clock jumps ahead, so its keys expire early",
}

// HazardNames lists every hazard as text.
func HazardNames() (names []string) {
	for _, h := range AllHazards() {
		names = append(names, string(h))
	}
	return names
}
