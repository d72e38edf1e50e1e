package workloads

import "strings"

// Param is a named input of an operation, with the values to try.
type Param struct {
	Name   string
	Values []string
}

// Combinations counts the ways to choose a value for each of the operation's Params.
func (op *OpSpec) Combinations() int64 {
	count := int64(1)
	for _, param := range op.Params {
		count *= int64(len(param.Values))
	}
	return count
}

// Choice says which of its values one of the Params has in a combination. The first varies fastest.
func (op *OpSpec) Choice(combination int64, param int) int {
	for _, earlier := range op.Params[:param] {
		combination /= int64(len(earlier.Values))
	}
	return int(combination % int64(len(op.Params[param].Values)))
}

// Chosen lists the value of each of the Params in a combination.
func (op *OpSpec) Chosen(combination int64) (values []string) {
	for i, param := range op.Params {
		values = append(values, param.Values[op.Choice(combination, i)])
	}
	return values
}

// describeChosen names the values where there are several: "ann", but "from: ann, to: bob".
func (op *OpSpec) describeChosen(combination int64) string {
	values := op.Chosen(combination)
	for i := 0; i < len(values) && len(values) > 1; i++ {
		values[i] = op.Params[i].Name + ": " + values[i]
	}
	return strings.Join(values, ", ")
}
