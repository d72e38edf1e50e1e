package historytest

import (
	"math/rand/v2"
	"slices"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/workloads"
)

func init() {
	simulators["token-bucket"] = func(shape Shape, r *rand.Rand) simulator {
		return &tokenBucket{Shape: shape, random: r, level: shape.Limit * int64(shape.Window)}
	}
}

type tokenBucket struct {
	Shape
	random *rand.Rand
	// level is the tokens that there were at a time, multiplied by the window so that it is whole.
	level, at int64
}

func (b *tokenBucket) choose(workloads.Holding) history.Op {
	return history.Op{Kind: workloads.LimiterHit, Arg: b.size(b.random)}
}

func (b *tokenBucket) apply(op *history.Op, now int64) bool {
	token := int64(b.Window)
	gained := (now - b.at) * b.Limit
	if b.Variants.Has("whole_tokens") {
		gained = (now*b.Limit/token - b.at*b.Limit/token) * token
	}
	b.level, b.at = min(b.level+gained, b.Limit*token), now
	if b.level < op.Arg*token {
		return false
	}
	b.level -= op.Arg * token
	return true
}

func (b *tokenBucket) intruders([]history.Op, int64) []history.Op {
	return slices.Repeat([]history.Op{{Kind: workloads.LimiterHit, Arg: b.Limit, HasArg: true}}, 3)
}
