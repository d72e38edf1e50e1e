package server

import (
	"context"

	"github.com/mna/redisc"
)

// clusterSize is the smallest that Redis recommends.
const clusterSize = 3

// formCluster shares the slots out evenly and introduces every node to every
// other, which is quicker than waiting for gossip.
func formCluster(ctx context.Context, nodes []*child) error {
	for i, node := range nodes {
		first, next := i*redisc.HashSlots/len(nodes), (i+1)*redisc.HashSlots/len(nodes)
		addSlots := []any{"ADDSLOTS"} // Redis 6.2 takes no range
		for slot := first; slot < next; slot++ {
			addSlots = append(addSlots, slot)
		}
		steps := [][]any{{"SET-CONFIG-EPOCH", i + 1}, addSlots}
		for _, earlier := range nodes[:i] {
			steps = append(steps, []any{"MEET", DefaultHost, earlier.port})
		}
		for _, step := range steps {
			if err := node.do("CLUSTER", step...); err != nil {
				return err
			}
		}
	}
	return awaitCluster(ctx, nodes)
}

// awaitCluster takes two seconds after a start: a new primary refuses writes for that long.
func awaitCluster(ctx context.Context, nodes []*child) error {
	for _, node := range nodes {
		conn := node.dial()
		err := await(ctx, "the nodes to agree", func() (bool, error) {
			facts, err := readInfo(conn, "CLUSTER", "INFO")
			return facts["cluster_state"] == "ok", err
		})
		_ = conn.Close()
		if err != nil {
			return err
		}
	}
	return nil
}
