package recipe

import "strings"

var (
	// clockCommands read the server's clock, or keep time where exploration cannot move it.
	clockCommands = strings.Fields(`TIME EXPIREAT PEXPIREAT EXPIRETIME PEXPIRETIME
		HEXPIRE HPEXPIRE HEXPIREAT HPEXPIREAT HSETEX HGETEX XADD CL.THROTTLE`)
	clockOptions = strings.Fields("EXAT PXAT")
)
