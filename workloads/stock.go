package workloads

import (
	"fmt"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
)

// The operations of stock.
const (
	StockInit history.Kind = iota
	StockReserve
	StockRead
)

func stock() *Workload {
	return &Workload{
		Name:      "stock",
		Summary:   "a flash sale: move units from available to reserved; never oversell, never turn away an order that fits",
		Unit:      "orders",
		Ops:       []OpSpec{{Name: "init", Arg: Count}, {Name: "reserve", Arg: Quantity}, {Name: "read", Optional: true}},
		Closing:   "read",
		Model:     func(history.Rules, []history.Op) checker.Judge { return stockModel },
		Audit:     auditStock,
		Traffic:   stockTraffic,
		Scenarios: stockScenarios,
	}
}

func stockTraffic(c Client, p Params) {
	const initRacers, largestOrder = 4, 5
	// About ten orders a buyer keep the refusals at the end of a sale a minority.
	units, quantity := int64(10*max(p.Clients/p.Keys, 10)), int64(1)
	if !p.OneUnit {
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
	if item.Arrival < initRacers {
		c.Do(item, StockInit, units)
	}
	if c.Rand().Float64() < p.Reads {
		c.Do(item, StockRead, 0)
		return
	}
	// An item is only sold out once it surely exists and has not one unit left.
	if order(quantity) == history.Refused && c.Current(item) && c.Do(item, StockInit, units).Answered() &&
		c.Current(item) && order(1) == history.Refused {
		c.Replace(item)
	}
}

func stockScenarios(p Params) []Scenario {
	put := func(client int, n int64) Action { return Action{Client: client, Op: "init", Arg: n} }
	buy := func(client int, n int64) Action { return Action{Client: client, Op: "reserve", Arg: n} }
	read := func(client int) Action { return Action{Client: client, Op: "read"} }
	scenarios := []Scenario{
		{Before: steps(put(3, 1)), Race: steps(buy(1, 1), buy(2, 1)), After: steps(buy(3, 1))},
		{Before: steps(put(3, 3)), Race: steps(buy(1, 1), buy(2, 1)), After: steps(buy(3, 1), buy(3, 1))},
		{Before: steps(put(3, 2)), Race: steps(buy(1, 1), read(2))},
		{Race: steps(put(1, 1), buy(1, 1), put(2, 2)), After: steps(buy(3, 1), buy(3, 1))},
		{Before: steps(put(4, 2)), Race: steps(buy(1, 1), buy(2, 1), buy(3, 1))},
		inTurn(buy(1, 1), read(1), put(1, 2), put(2, 9), read(1), buy(1, 1), buy(2, 1), buy(1, 1), read(2), put(2, 2), buy(1, 1)),
	}
	if p.OneUnit {
		return scenarios
	}
	return append(scenarios,
		Scenario{Before: steps(put(3, 2)), Race: steps(buy(1, 3), buy(2, 2)), After: steps(buy(3, 1))},
		inTurn(put(1, 5), buy(1, 6), buy(2, 2), buy(1, 4), read(2), buy(1, 3), buy(2, 1)),
		// Compared as text, 10 is less than 9 and 9 is more than 10.
		inTurn(put(1, 19), buy(1, 9), buy(2, 1), buy(1, 10), buy(2, 9), buy(1, 1)),
	)
}

type item struct {
	exists bool
	// vague is set where a proof starts from a reply that left out the reserved count.
	vague               bool
	available, reserved int64
}

var stockModel = &checker.Model[item]{
	Step: stepStock,
	Describe: func(s item) string {
		if !s.exists {
			return "item missing"
		} else if s.vague {
			return fmt.Sprint(s.available, " available")
		}
		return fmt.Sprintf("%d available, %d reserved", s.available, s.reserved)
	},
	Explain:         explainStock,
	Observes:        func(op *history.Op) bool { return op.Kind == StockRead },
	Interchangeable: func(*history.Op) bool { return true },
	Outlook:         stockOutlook,
	Anchor: func(op *history.Op) (item, bool) {
		exists := op.Kind == StockReserve || op.Kind == StockRead && (op.Value != 0 || op.Reserved != 0)
		return item{exists: true, vague: !op.HasReserved, available: op.Value, reserved: op.Reserved}, op.HasValue && exists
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
	return s, (!op.HasValue || op.Value == s.available) && (!op.HasReserved || s.vague || op.Reserved == s.reserved)
}

// stockOutlook rests on this: once an item exists, every write lowers what is available and raises what is reserved.
func stockOutlook(s item, op *history.Op) checker.Outlook {
	left, counted := s.available-op.Arg, op.HasReserved && !s.vague
	switch {
	case op.Outcome == history.Refused, !s.exists && op.Kind != StockInit:
		return checker.Open
	case op.Kind == StockInit && !s.exists:
		return checker.Forced
	case op.Kind == StockInit, left < 0, op.HasValue && left < op.Value, counted && s.reserved+op.Arg > op.Reserved:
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
		return turnedAway, who + " was told that the item exists, though nobody had stocked it"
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
	case op.HasValue && op.Value < available && (!op.HasReserved || op.Value+op.Reserved == available+reserved):
		return countedTwice, fmt.Sprintf("%s saw %d available where the orders leave %d: an order was counted twice", who, op.Value, available)
	}
	return wrongReply, fmt.Sprintf("%s got a reply that does not match the %d available and %d reserved that the orders leave", who, available, reserved)
}
