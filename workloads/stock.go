package workloads

import (
	"fmt"
	"slices"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
)

// The operations of stock.
const (
	StockInit history.Kind = iota
	StockReserve
	StockRead
)

const oversold = "oversold"

func stock() *Workload {
	return &Workload{
		Name:    "stock",
		Summary: "a flash sale: move units from available to reserved; never oversell, never turn away an order that fits",
		Unit:    "orders",
		Ops: []OpSpec{
			{Name: "init", Arg: Count},
			{Name: "reserve", Arg: Quantity, Decides: true},
			{Name: "read", Optional: true, Reads: true},
		},
		Value2:   "reserved",
		Variants: stockVariants,
		Closing:  "read",
		Model:    func(history.Rules, []history.Op) checker.Judge { return stockModel },
		Audit:    auditStock,
		Traffic:  stockTraffic,
		// An item sells out within a slice.
		TrafficPeriod: 11,
	}
}

func stockTraffic(c Client, p Params) {
	const initRacers, largestOrder = 4, 5
	// About ten orders a buyer keep the refusals at the end of a sale a minority.
	units, quantity := int64(10*max(p.Clients/p.Keys, 10)), int64(1)
	if !p.Variants.Has(StepsOfOne) {
		units, quantity = units*(largestOrder+1)/2, 1+c.Rand().Int64N(largestOrder)
	}
	item := c.Pick()
	order := func(quantity int64) history.Outcome {
		outcome := c.Do(item, StockReserve, quantity)
		if outcome == history.OK {
			c.Score()
		}
		return outcome
	}
	seeded := p.Variants.Has(seededOnce) || p.Variants.Has(seededFirst)
	switch {
	case seeded && !c.SetUp(item, func() bool { return c.Do(item, StockInit, units) == history.OK }):
		return
	case !seeded && item.Arrival < initRacers:
		c.Do(item, StockInit, units)
	}
	if c.Rand().Float64() < p.Reads {
		c.Do(item, StockRead, 0)
		return
	}
	// An item is only sold out once it surely exists and has not one unit left.
	if order(quantity) == history.Refused && c.Current(item) && (seeded || c.Do(item, StockInit, units).Answered()) &&
		c.Current(item) && order(1) == history.Refused {
		c.Replace(item)
	}
}

const (
	seededOnce  history.Variant = "seeded_once"
	seededFirst history.Variant = "seeded_first"
)

func isInit(a Action) bool { return a.Op == "init" }

var stockVariants = []Variant{
	{Name: StepsOfOne, Says: "Every order is for one unit.", Option: "quantity", On: "1", Off: "any", Shows: never},
	{
		Name: seededOnce, Says: "The stock is seeded once, before the sale: init does not refuse an item that exists.",
		Shows: func(t Trial) bool {
			ops := t.Do(Action{Client: 1, Op: "init", Arg: 2}, Action{Client: 2, Op: "init", Arg: 5})
			return ops[1].Outcome == history.OK
		},
		Allows: func(done []Action, next Action) bool { return !isInit(next) || len(done) == 0 },
	},
	{
		Name: seededFirst, Says: "It expects the item to be seeded before anyone orders or reads.",
		Shows: func(t Trial) bool {
			ops := t.Do(Action{Client: 1, Op: "reserve", Arg: 1}, Action{Client: 2, Op: "read"}, Action{Client: 3, Op: "init", Arg: 2})
			failed := slices.ContainsFunc(ops, func(op history.Op) bool { return op.Outcome == history.Unknown })
			seedsByItself := t.Do(Action{Client: 1, Op: "init", Arg: 2})[0].Outcome == history.OK
			// To sell from an item that nobody has seeded is a fault under any rule.
			return ops[0].Outcome != history.OK && seedsByItself && (failed || ops[len(ops)-1].Outcome == history.Refused)
		},
		Allows: func(done []Action, next Action) bool { return isInit(next) || slices.ContainsFunc(done, isInit) },
	},
}

type item struct {
	exists bool
	// reservedUnknown is set where a proof starts from a reply that left out the reserved count.
	reservedUnknown     bool
	available, reserved int64
}

var stockModel = &checker.Model[item]{
	Step: stepStock,
	Describe: func(s item) string {
		if !s.exists {
			return "item missing"
		} else if s.reservedUnknown {
			return fmt.Sprint(s.available, " available")
		}
		return fmt.Sprintf("%d available, %d reserved", s.available, s.reserved)
	},
	Explain:         explainStock,
	Observes:        func(op *history.Op) bool { return op.Kind == StockRead },
	Interchangeable: func(*history.Op) bool { return true },
	Outlook:         stockOutlook,
	Anchor: func(op *history.Op) (item, bool) {
		exists := op.Kind == StockReserve || op.Kind == StockRead && (op.Value != 0 || op.Value2 != 0)
		return item{exists: true, reservedUnknown: !op.HasValue2, available: op.Value, reserved: op.Value2}, op.HasValue && exists
	},
}

func stepStock(s item, op *history.Op, _ int) (item, bool) {
	granted := op.Outcome != history.Refused
	switch fits := s.exists && s.available >= op.Arg; {
	case op.Kind == StockInit && granted:
		return item{exists: true, available: op.Arg}, !s.exists
	case op.Kind == StockInit:
		return s, s.exists
	case !granted:
		return s, op.Kind == StockReserve && !fits
	case op.Kind == StockReserve && !fits:
		return s, false
	}
	s.available, s.reserved = s.available-op.Arg, s.reserved+op.Arg
	return s, (!op.HasValue || op.Value == s.available) && (!op.HasValue2 || s.reservedUnknown || op.Value2 == s.reserved)
}

// stockOutlook rests on this: once an item exists, every write lowers what is available and raises what is reserved.
func stockOutlook(s item, op *history.Op) checker.Outlook {
	left, counted := s.available-op.Arg, op.HasValue2 && !s.reservedUnknown
	switch {
	case op.Outcome == history.Refused, !s.exists && op.Kind != StockInit:
		return checker.Open
	case op.Kind == StockInit && !s.exists:
		return checker.Forced
	case op.Kind == StockInit, left < 0, op.HasValue && left < op.Value, counted && s.reserved+op.Arg > op.Value2:
		return checker.Doomed
	case op.HasValue || counted:
		return checker.Forced
	}
	return checker.Open
}

func explainStock(s item, op *history.Op) (harm, sentence string) {
	who := fmt.Sprint("client ", op.Client)
	switch refused := op.Outcome == history.Refused; {
	case op.Kind == StockInit && refused:
		return wrongReply, who + " was told that the item exists, though nobody had stocked it"
	case op.Kind == StockInit:
		return lostUpdate, who + " stocked an item that already existed, wiping out its sales"
	case op.Kind == StockReserve && refused:
		return turnedAway, fmt.Sprintf("%s's order of %d was turned away with %d available", who, op.Arg, s.available)
	case op.Kind == StockReserve && s.available < op.Arg:
		return oversold, fmt.Sprintf("%s was sold %d with only %d available: the item is oversold", who, op.Arg, s.available)
	}
	available, reserved := s.available-op.Arg, s.reserved+op.Arg
	switch {
	case op.HasValue && op.Value > available:
		return lostUpdate, fmt.Sprintf("%s saw %d available where the orders leave %d: a sale was lost", who, op.Value, available)
	case op.HasValue && op.Value < available:
		return wrongReply, fmt.Sprintf("%s saw %d available where the orders leave %d", who, op.Value, available)
	case op.HasValue2:
		return wrongReply, fmt.Sprintf("%s saw %d reserved where the orders come to %d", who, op.Value2, reserved)
	}
	return wrongReply, fmt.Sprintf("%s got a reply that does not match the %d available and %d reserved that the orders leave", who, available, reserved)
}
