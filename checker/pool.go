package checker

import "iter"

// pool holds the unknown operations that have been called. They never fall
// due, so they are kept apart from the flight, in classes of interchangeable
// ones of which only the oldest unused is on offer.
type pool struct {
	// reusable lets an operation be placed any number of times. That allows
	// more orders, with far fewer cases to tell apart.
	reusable bool

	classOf    map[int32]*class
	byLikeness map[Op]*class
	// arrivals has an entry for each operation called, in order.
	arrivals []arrival
	classes  int
}

type class struct {
	members []int32
	used    int
}

type arrival struct {
	class *class
	rank  int
}

func (p *pool) admit(op int32, like Op, interchangeable bool) {
	if p.classOf == nil {
		p.classOf, p.byLikeness = map[int32]*class{}, map[Op]*class{}
	}
	c := p.classOf[op]
	if c == nil && interchangeable {
		c = p.byLikeness[like]
	}
	if c == nil {
		c = &class{}
		if interchangeable {
			p.byLikeness[like] = c
		}
	}
	if len(c.members) == 0 {
		p.classes++
	}
	p.classOf[op] = c
	c.members = append(c.members, op)
	p.arrivals = append(p.arrivals, arrival{c, len(c.members)})
}

func (p *pool) retract() {
	c := p.arrivals[len(p.arrivals)-1].class
	p.arrivals, c.members = p.arrivals[:len(p.arrivals)-1], c.members[:len(c.members)-1]
	if len(c.members) == 0 {
		p.classes--
	}
}

// use counts a placement (+1) or its undoing (-1), and reports whether the pool changed.
func (p *pool) use(op int32, times int) bool {
	if !p.reusable {
		p.classOf[op].used += times
	}
	return !p.reusable
}

// offers yields one operation of each class that has any left. Recent classes
// come first, since an unknown usually takes effect soon after its call.
func (p *pool) offers() iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for i, unseen := len(p.arrivals)-1, p.classes; unseen > 0; i-- {
			c := p.arrivals[i].class
			if p.arrivals[i].rank < len(c.members) {
				continue
			}
			unseen--
			if c.used < len(c.members) && !yield(c.members[c.used]) {
				return
			}
		}
	}
}
