package recipe

// shape is what is known of an argument before it has a value. The zero value is the empty string.
type shape struct {
	// text is the argument as errors show it. It is the value itself unless varies is set.
	text   string
	varies bool
	start  start
	// holdsKey means that Request.Key is surely somewhere in it, and mayHoldKey that it could be.
	holdsKey, mayHoldKey bool
	// optional means that it is built on an argument left empty, which a script may test before using it.
	optional bool
}

// start is what an argument starts with.
type start int

const (
	nothing start = iota
	requestKey
	otherText
	anything
)

var (
	keyShape     = shape{text: "$" + keyName, varies: true, start: requestKey, holdsKey: true, mayHoldKey: true}
	unknownShape = shape{text: "…", varies: true, start: anything, mayHoldKey: true}
)

func constantShape(text string) shape {
	if text == "" {
		return shape{}
	}
	return shape{text: text, start: otherText}
}

// then is the shape of two things joined.
func (s shape) then(next shape) shape {
	const longest = 1000 // Names that double each other would otherwise fill the memory.
	if s.start == nothing {
		s.start = next.start
	}
	s.text += next.text
	s.varies = s.varies || next.varies
	s.holdsKey = s.holdsKey || next.holdsKey
	s.mayHoldKey = s.mayHoldKey || next.mayHoldKey
	s.optional = s.optional || next.optional
	if len(s.text) > longest {
		s.text, s.varies = s.text[:longest], true
	}
	return s
}

func (s shape) isConstant() bool { return !s.varies }

// isOutside reports whether, as a key, it is surely not the recipe's own.
func (s shape) isOutside() bool { return !s.mayHoldKey && !s.optional }

// isPrefixed reports whether it has something before Request.Key, if it has that at all.
func (s shape) isPrefixed() bool {
	return s.mayHoldKey && s.start == otherText || s.holdsKey && s.start == anything
}

// mayBeOption reports whether it could turn out to be a word such as STORE.
func (s shape) mayBeOption() bool { return s.start == anything && !s.holdsKey }
