package main

import (
	"strings"

	"github.com/atombench/atombench/results"
)

// inFlags rewords a message of the library's, which names the fields of harness.Config, for the command line.
var inFlags = strings.NewReplacer(
	"Address.Cluster", "--cluster",
	"Address.TLS", "--tls",
	"Explore.Commands", "--max-commands",
	"Explore.Depth", "--depth",
	"Explore.Preemptions", "--preemptions",
	"Explore.Schedules", "--max-schedules",
	"Load.CheckTimeout", "--check-timeout",
	"Load.Clients", "--clients",
	"Load.Connections", "--connections",
	"Load.Distribution", "--distribution",
	"Load.Duration", "--duration",
	"Load.HazardRate", "--hazard-rate",
	"Load.Hold", "--hold",
	"Load.Keys", "--keys",
	"Load.Lease", "--lease",
	"Load.Limit", "--limit",
	"Load.RTTs", "--rtt",
	"Load.Rates", "--rate",
	"Load.Reads", "--reads",
	"Load.Repeat", "--repeat",
	"Load.Requests", "--requests",
	"Load.Shard", "--shard",
	"Load.Warmup", "--warmup",
	"Load.Window", "--window",
	"Server.AllowEviction", "--allow-eviction",
	"Server.AllowUnrehearsed", "--allow-unrehearsed",
	"Server.Binary", "--server-bin",
	"Server.Nodes", "--nodes",
	"Server.Prefix", "--prefix",
	"TLS.RootCAs", "--cacert",
	"TLS.ServerName", "--sni",
	"Address.Password", "-a, "+passwordVariable,
	"Server.Address", "-u",
	"TLS.Certificates", "--cert and --key",
	"failover in Explore.Hazards", "--hazard failover",
).Replace

// nameFlags rewords the advice in a run.
func nameFlags(run *results.Run) {
	run.Stopped = inFlags(run.Stopped)
	for i := range run.Cells {
		run.Cells[i].Explanation = inFlags(run.Cells[i].Explanation)
	}
	for i := range run.Explorations {
		run.Explorations[i].Explanation = inFlags(run.Explorations[i].Explanation)
	}
}
