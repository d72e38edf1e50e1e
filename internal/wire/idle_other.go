//go:build !unix

package wire

import "net"

// hungUp cannot look here, so it assumes the worst, at the cost of a dial.
func hungUp(net.Conn) bool { return true }
