// Package checker decides whether a history is linearizable under a model.
package checker
