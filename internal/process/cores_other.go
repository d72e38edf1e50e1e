//go:build !linux

package process

// KeepApart does nothing where threads cannot be tied to cores.
func KeepApart(int) (restore func()) { return func() {} }
