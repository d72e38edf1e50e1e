package history

// numbering gives each name a number, from 0, in the order in which they are met.
type numbering struct {
	names   []string
	numbers map[string]int32
	// latest is the number last asked for, which is often asked for again.
	latest int32
}

func (n *numbering) of(name []byte) int32 {
	if int(n.latest) < len(n.names) && n.names[n.latest] == string(name) {
		return n.latest
	}
	number, known := n.numbers[string(name)]
	if !known {
		if n.numbers == nil {
			n.numbers = map[string]int32{}
		}
		number = int32(len(n.names))
		n.names = append(n.names, string(name))
		n.numbers[n.names[number]] = number
	}
	n.latest = number
	return number
}

// absorb takes the names of another numbering, which it leaves empty. It returns their new numbers, by their old ones.
func (n *numbering) absorb(other *numbering) []int32 {
	numbers := make([]int32, len(other.names))
	for i, name := range other.names {
		numbers[i] = n.of([]byte(name))
	}
	other.names = other.names[:0]
	clear(other.numbers)
	return numbers
}
