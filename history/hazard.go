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
)

// Hazards lists every hazard, in the order that reports show them.
func Hazards() []Hazard {
	return []Hazard{Contention, Crash, Expiry, LostReply, Resend, Reconnect, ScriptFlush, ClockSkew, Failover}
}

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
}

// HazardNames lists every hazard as text.
func HazardNames() (names []string) {
	for _, h := range Hazards() {
		names = append(names, string(h))
	}
	return names
}
