package main

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-yaml"
	"golang.org/x/sync/errgroup"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/internal/server/redistest"
	"github.com/atombench/atombench/results"
)

// shardArgsVariable makes this test's binary act as bench, with the arguments that it holds, one a line.
const shardArgsVariable = "ATOMBENCH_TEST_SHARD_ARGS"

// jobArgs are the arguments of the Kubernetes example as one pod gets them, with other values for some flags.
func jobArgs(t *testing.T, index int, values map[string]string) []string {
	t.Helper()
	manifest, err := os.Open("../../examples/kubernetes/job.yaml")
	if err != nil {
		t.Fatal(err)
	}
	defer manifest.Close()
	var args []string
	path, _ := yaml.PathString("$.spec.template.spec.containers[0].args")
	if err := path.Read(manifest, &args); err != nil {
		t.Fatal(err)
	}
	for i, arg := range args {
		if flag, _, _ := strings.Cut(arg, "="); values[flag] != "" {
			arg = flag + "=" + values[flag]
		}
		args[i] = strings.ReplaceAll(arg, "$(JOB_COMPLETION_INDEX)", strconv.Itoa(index))
	}
	return args
}

func TestThreeProcessesRunTheKubernetesJob(t *testing.T) {
	if args := os.Getenv(shardArgsVariable); args != "" {
		os.Exit(execute(t.Context(), strings.Split(args, "\n"), os.Stdout, os.Stderr))
	}
	srv, dir := redistest.Start(t), t.TempDir()
	host, port, _ := net.SplitHostPort(srv.Addr)
	startAt := time.Now().Add(2 * time.Second).Truncate(time.Second)
	var (
		pods   errgroup.Group
		shards []string
	)
	for i := range 3 {
		shards = append(shards, filepath.Join(dir, strconv.Itoa(i)))
		args := jobArgs(t, i, map[string]string{
			"--host": host, "--port": port, "--out": shards[i], "--start-at": startAt.Format(time.RFC3339),
			"--clients": "4", "--duration": "50ms",
		})
		args = append(args, "--repeat=2", "--warmup=0")
		pod := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		pod.Env = append(os.Environ(), shardArgsVariable+"="+strings.Join(args, "\n"), passwordVariable+"="+srv.Password)
		pods.Go(func() error {
			if output, err := pod.CombinedOutput(); err != nil {
				return fmt.Errorf("%q: %w\n%s", args, err, output)
			} else if time.Now().Before(startAt) {
				return fmt.Errorf("shard %d ended before --start-at", i)
			}
			return nil
		})
	}
	if err := pods.Wait(); err != nil {
		t.Fatal(err)
	}
	wantNothingLeft(t, srv)

	merged := filepath.Join(dir, "merged")
	expectFrom(t, exitUsage, "shard 1/3 is missing", "merge", shards[0], shards[2], "--out", merged)
	expectFrom(t, exitUsage, "shard 0/3 is repeated", "merge", shards[0], shards[0], shards[2], "--out", merged)
	expectFrom(t, exitHeld, "Saved in", slices.Concat([]string{"merge", "--out", merged}, shards)...)
	wantSumOfShards(t, merged, shards)
}

func wantSumOfShards(t *testing.T, merged string, shards []string) {
	t.Helper()
	whole, err := results.Load(merged)
	if err != nil || len(whole.Cells) == 0 {
		t.Fatalf("no cells in the merged run: %v", err)
	}
	ops, latencies := map[results.CellKey]int64{}, map[results.CellKey]*results.Histogram{}
	for _, shard := range shards {
		part, err := results.Load(shard)
		if err != nil {
			t.Fatal(err)
		}
		for key, cell := range part.CellsByKey() {
			latency, err := cell.Latency.Histogram()
			if err != nil {
				t.Fatal(err)
			}
			ops[key] += cell.Ops
			latencies[key] = cmp.Or(latencies[key], results.NewHistogram())
			latencies[key].Merge(latency)
		}
	}
	for key, cell := range whole.CellsByKey() {
		// A counter passes only if no other shard has touched its keys.
		if cell.Verdict != checker.Pass || cell.Ops != ops[key] || cell.CheckedOps != cell.Ops {
			t.Errorf("%s: %s with %d of %d operations checked, but the shards did %d",
				cell.Name(), cell.Verdict, cell.CheckedOps, cell.Ops, ops[key])
		}
		if want := latencies[key].Latency(); cell.Latency != want {
			t.Errorf("%s: latency is %+v, but the shards' histograms add up to %+v", cell.Name(), cell.Latency, want)
		}
	}
}
