package wire

import (
	"math"
	"math/rand/v2"
	"net"
	"strings"
	"testing"
)

func TestEncodingAgreesWithRedigo(t *testing.T) {
	values := []any{"", "a\r\nb", strings.Repeat("x", 5000), []byte(nil), []byte("0123456789"), 0, -7, int64(math.MinInt64), 1.5, true, nil, uint8(3)}
	random := rand.New(rand.NewPCG(1, 1))
	conn, _ := net.Pipe()
	defer conn.Close()
	ours, theirs := newLink("", conn, conn), newLink("", conn, conn)
	for range 500 {
		command := Command{Name: "ECHO"}
		for range random.IntN(12) {
			command.Args = append(command.Args, values[random.IntN(1+random.IntN(len(values)))])
		}
		ours.encode([]Command{command})
		if theirs.codec.Send(command.Name, command.Args...) != nil || theirs.codec.Flush() != nil || string(ours.stream.unwritten) != string(theirs.stream.unwritten) {
			t.Fatalf("they differ on %.80v", command)
		}
	}
}
