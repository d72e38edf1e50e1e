package acceptance_test

import (
	"path/filepath"
	"testing"

	"github.com/atombench/atombench/history"
)

func TestAQuorumBuysServiceAndNotSafety(t *testing.T) {
	t.Parallel()
	for strategy, cut := range map[string]string{"redlock": "ok", "lock/lua": "unavailable"} {
		t.Run(strategy, func(t *testing.T) {
			t.Parallel()
			o := bench(t, "explore", "--nodes", "3", "--strategy", strategy, "--hazard", "contention,crash,expiry,node-cut,node-restart,node-expiry")
			o.expect(t, 0)
			o.expectLabels(t, labels{
				history.Contention: "ok", history.Crash: "ok", history.Expiry: "ok",
				history.NodeCut: cut, history.NodeRestart: "two holders", history.NodeExpiry: "two holders",
			})
			schedule := filepath.Join(o.dir, "schedules", "lock-"+filepath.Base(strategy)+"-node-restart.json")
			bench(t, "explore", "--replay", schedule).expectLabels(t, labels{history.NodeRestart: "two holders"})
		})
	}
}

func TestRedlockIsTimedAndChecked(t *testing.T) {
	t.Parallel()
	o := bench(t, "run", "--nodes", "3", "--strategy", "redlock", "--no-explore", "-c", "8", "-n", "1000", "--repeat", "1")
	o.expect(t, 0)
	if len(o.run.Cells) != 1 || o.run.Cells[0].Successes == 0 || o.run.Cells[0].RoundTrips < 3*2*o.run.Cells[0].Successes {
		t.Errorf("each hold must reach every node twice: %s", o.printed)
	}
}

func TestADriverGetsAnAddressForEachNode(t *testing.T) {
	t.Parallel()
	exploreUnder(t, testDriver("majority"), labels{history.Contention: "ok", history.NodeCut: "ok"}, "--nodes", "3", "--depth", "1")
	exploreUnder(t, testDriver("minority"), labels{history.Contention: "two holders"}, "--nodes", "3", "--depth", "1")
}

func TestNodesAreAskedForClearly(t *testing.T) {
	t.Parallel()
	bench(t, "explore", "--strategy", "redlock").expect(t, 2, "needs --nodes")
	bench(t, "explore", "--hazard", "node-cut").expect(t, 2, "needs --nodes")
	bench(t, "explore", "--nodes", "2").expect(t, 2, "--nodes must be from 3 to 9")
	bench(t, "explore", "--nodes", "3", "--cluster").expect(t, 2, "no cluster")
}
