package search

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/atombench/atombench/harness/internal/explore/schedule"
	"github.com/atombench/atombench/history"
)

// play stands in for the executor: each client has so many steps, and a crash can strike any of them.
func play(steps []int, moves []schedule.Move) (points []schedule.Point) {
	left, last := slices.Clone(steps), -1
	for slices.Max(left) > 0 {
		point := schedule.Point{Preempts: last >= 0 && left[last] > 0}
		point.Taken.Client = slices.IndexFunc(left, func(n int) bool { return n > 0 })
		if point.Preempts {
			point.Taken.Client = last
		}
		if len(points) < len(moves) {
			point.Taken = moves[len(points)]
		}
		last = point.Taken.Client
		for client, n := range left {
			if n > 0 && client != last {
				point.Others = append(point.Others, schedule.Move{Client: client})
			}
		}
		left[last]--
		if point.Taken.Hazard == "" {
			point.Strikes = []schedule.Move{{Client: last, Hazard: history.Crash}}
		} else {
			left[last] = 0
		}
		points = append(points, point)
	}
	return points
}

// everyOrder counts the schedules by brute force.
func everyOrder(left []int, last, preemptions, crashes int) (count int) {
	if slices.Max(left) == 0 {
		return 1
	}
	for client, n := range left {
		budget := preemptions
		if last >= 0 && left[last] > 0 && client != last {
			budget--
		}
		if n == 0 || budget < 0 {
			continue
		}
		left[client] = n - 1
		count += everyOrder(left, client, budget, crashes)
		if crashes > 0 {
			left[client] = 0
			count += everyOrder(left, client, budget, 0)
		}
		left[client] = n
	}
	return count
}

func searchAll(bounds Bounds, scenarios ...[]int) (s *Search, ran []string, byScenario []int) {
	bounds.Work, bounds.Weight = func(int) int { return 1 }, func(int) int { return 1 }
	s, byScenario = New(bounds), make([]int, len(scenarios))
	for i := range scenarios {
		s.Start(i)
	}
	for nodes := s.Next(); nodes != nil; nodes = s.Next() {
		for _, node := range nodes {
			points := play(scenarios[node.Scenario], node.Moves)
			ran = append(ran, fmt.Sprint(node.Scenario, schedule.Moves(points)))
			byScenario[node.Scenario]++
			s.Extend(&Visit{Node: node, Points: points})
		}
	}
	return s, ran, byScenario
}

func TestEveryScheduleWithinTheBoundsRunsOnce(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		steps := []int{1 + r.IntN(3), 1 + r.IntN(3), r.IntN(3)}
		preemptions, crashes := r.IntN(4), r.IntN(2)
		bounds := Bounds{Hazard: []history.Hazard{history.Contention, history.Crash}[crashes], Preemptions: preemptions, Allowance: func(int) int { return math.MaxInt }}
		s, ran, _ := searchAll(bounds, steps)
		distinct := len(slices.Compact(slices.Sorted(slices.Values(ran))))
		if want := everyOrder(steps, -1, preemptions, crashes); len(ran) != want || distinct != want || s.Sampled {
			t.Fatalf("%v with %d preemptions and %d crashes: ran %d, %d distinct, want %d", steps, preemptions, crashes, len(ran), distinct, want)
		}
	}
}

func TestASampleIsRepeatableAndLeavesRoomForASmallScenario(t *testing.T) {
	bounds := Bounds{Hazard: history.Contention, Preemptions: 2, Allowance: func(int) int { return 40 }}
	small, large := []int{2, 2}, []int{20, 20, 20}
	s, ran, byScenario := searchAll(bounds, large, small)
	_, again, _ := searchAll(bounds, large, small)
	if !s.Sampled || len(ran) > 3*40 || !slices.Equal(ran, again) || byScenario[1] != everyOrder(small, -1, 2, 0) {
		t.Errorf("sampled %t; ran %v", s.Sampled, byScenario)
	}
}
