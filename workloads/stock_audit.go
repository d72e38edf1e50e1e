package workloads

import (
	"fmt"
	"slices"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
)

func auditStock(_ history.Rules, ops []history.Op) *checker.Finding {
	var stocking *history.Op
	for i := range ops {
		if op := &ops[i]; op.Kind == StockInit && mayHaveApplied(op) && (stocking == nil || op.Arg > stocking.Arg) {
			stocking = op
		}
	}
	if stocking == nil {
		return nil
	}
	for _, audit := range []func(*history.Op, []history.Op) *checker.Finding{auditSales, auditStockTotal, auditRefusals} {
		if finding := audit(stocking, ops); finding != nil {
			return finding
		}
	}
	return nil
}

// auditSales compares what was sold with the most that can have been stocked.
func auditSales(stocking *history.Op, ops []history.Op) *checker.Finding {
	var (
		sold           int64
		before, tipped *history.Op
	)
	for i := range ops {
		op := &ops[i]
		if op.Kind != StockReserve || op.Outcome != history.OK {
			continue
		}
		sold = later(sold, op.Arg)
		if sold <= stocking.Arg {
			before = op
		} else if tipped == nil {
			tipped = op
		}
	}
	if tipped == nil {
		return nil
	}
	// Replies with values show it better: the order that went below nothing, and the one before it.
	if below := slices.IndexFunc(ops, func(op history.Op) bool { return op.Kind == StockReserve && op.Value < 0 && op.Value+op.Arg >= 0 }); below >= 0 {
		tipped = &ops[below]
		for i := range ops {
			if op := &ops[i]; op.Kind == StockReserve && op.HasValue && op.Value == tipped.Value+tipped.Arg {
				before = op
			}
		}
	}
	evidence := []*history.Op{stocking, tipped}
	if before != nil && before != tipped {
		evidence = []*history.Op{stocking, before, tipped}
	}
	return &checker.Finding{
		Harm: oversold, Evidence: evidence, Damage: []checker.Damage{{Count: sold - stocking.Arg, What: "units oversold"}},
		Sentence: fmt.Sprintf("the accepted orders come to %d, from a stock of %d: the item is oversold", sold, stocking.Arg),
	}
}

// auditStockTotal finds more gone at the last look than all the orders sent can have taken.
func auditStockTotal(stocking *history.Op, ops []history.Op) *checker.Finding {
	last := lastValued(ops, StockReserve, StockRead)
	if last == nil || last.Kind == StockRead && last.Value == 0 && last.Value2 == 0 || stocking.Outcome != history.OK {
		return nil
	}
	var ordered, refused int64
	for i := range ops {
		switch op := &ops[i]; {
		case op.Kind != StockReserve || op.Call > last.Return:
		case mayHaveApplied(op):
			ordered = later(ordered, op.Arg)
		case op.Outcome == history.Refused:
			refused = later(refused, op.Arg)
		}
	}
	gone := stocking.Arg - max(last.Value, 0)
	if gone <= ordered {
		return nil
	}
	// To say that an order was counted twice, it must be the only explanation.
	harm, cause := countedTwice, "an order was counted twice"
	if extra := gone - ordered; extra > ordered || extra <= refused {
		harm, cause = unitsLost, "units are gone that nobody got"
	}
	return &checker.Finding{
		Harm: harm, Evidence: []*history.Op{stocking, last}, Damage: []checker.Damage{{Count: gone - ordered, What: "units taken with no order"}},
		Sentence: fmt.Sprintf("the stock is down by %d, but the accepted orders come to %d: %s", gone, ordered, cause),
	}
}

// auditRefusals finds refused orders that fitted even if every order sent by then came first.
func auditRefusals(stocking *history.Op, ops []history.Op) (finding *checker.Finding) {
	var ordered int64
	next := 0
	for i := range ops {
		op := &ops[i]
		if op.Kind != StockReserve || op.Outcome != history.Refused || op.Call <= stocking.Return {
			continue
		}
		for ; next < len(ops) && ops[next].Call <= op.Return; next++ {
			if ops[next].Kind == StockReserve && mayHaveApplied(&ops[next]) {
				ordered = later(ordered, ops[next].Arg)
			}
		}
		if op.Arg > stocking.Arg-ordered {
			continue
		}
		if finding == nil {
			finding = &checker.Finding{
				Harm: turnedAway, Evidence: []*history.Op{stocking, op}, Damage: []checker.Damage{{What: "orders turned away"}},
				Sentence: fmt.Sprintf("client %d's order of %d was turned away with at least %d available", op.Client, op.Arg, stocking.Arg-ordered),
			}
		}
		finding.Damage[0].Count++
	}
	return finding
}
