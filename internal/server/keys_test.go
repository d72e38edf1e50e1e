package server_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/atombench/atombench/internal/server"
	"github.com/atombench/atombench/internal/server/redistest"
)

func fill(t testing.TB, srv *server.Server, prefix string, n int) {
	conn := redistest.Dial(t, srv)
	for i := range n {
		_ = conn.Send("SET", fmt.Sprintf("%s{%d}%d", prefix, i/50, i), 1)
	}
	redistest.Do(t, conn, "PING")
}

func TestDeleteKeysTakesItsPrefixLiterally(t *testing.T) {
	srv := redistest.Start(t)
	conn := redistest.Dial(t, srv)
	name := rapid.StringMatching(`[aA*?\[\]\\^é-]{1,3}`)
	rapid.Check(t, func(t *rapid.T) {
		must(conn.Do("FLUSHDB"))
		keys, prefix := rapid.SliceOfDistinct(name, rapid.ID).Draw(t, "keys"), name.Draw(t, "prefix")
		for _, key := range keys {
			must(conn.Do("SET", key, 1))
		}
		others := slices.DeleteFunc(slices.Sorted(slices.Values(keys)), func(key string) bool { return strings.HasPrefix(key, prefix) })
		deleted := must(srv.DeleteKeys(prefix))
		if left := must(srv.Keys("")); !slices.Equal(left, others) || deleted != len(keys)-len(others) {
			t.Fatalf("deleted %d and left %q", deleted, left)
		}
	})
}

func TestDeleteFunctions(t *testing.T) {
	srv := redistest.Start(t)
	for _, name := range []string{"ours_a", "ours_b", "OURS_c", "theirs"} {
		redistest.LoadLibrary(t, srv, name)
	}
	guest := redistest.Guest(t, srv, "")
	if n := must(connect(t, guest).DeleteFunctions("ours_")); n != 2 {
		t.Errorf("deleted %d", n)
	}
	admin := redistest.Dial(t, srv)
	redistest.Do(t, admin, "FCALL", "OURS_c", 0)
	redistest.Do(t, admin, "FCALL", "theirs", 0)

	redistest.Do(t, admin, "ACL", "SETUSER", guest.User, "-@scripting")
	if n := must(connect(t, guest).DeleteFunctions("theirs")); n != 0 {
		t.Errorf("a user without scripting deleted %d", n)
	}
}

func TestCluster(t *testing.T) {
	t.Parallel()
	cluster := redistest.StartCluster(t)
	address := redistest.Guest(t, cluster, "ours:")
	guest := connect(t, address)
	if cluster.Primaries() != 3 || guest.Primaries() != 3 {
		t.Errorf("%d primaries, and %d for a guest", cluster.Primaries(), guest.Primaries())
	}
	address.Cluster = false
	_, err := server.Connect(t.Context(), address)
	wantError(t, err, "add Address.Cluster")

	fill(t, guest, "ours:", 5000)
	fill(t, cluster, "theirs:", 100)
	redistest.LoadLibrary(t, guest, "ours")
	migration := redistest.Migrate(t, cluster, "{0}")
	migration.Move("ours:{0}0", "ours:{0}1")
	listed := len(must(guest.Keys("ours:")))
	keys, libraries := must(guest.DeleteKeys("ours:")), must(guest.DeleteFunctions("ours"))
	if left := must(guest.KeyCount()); listed != 5000 || keys != 5000 || libraries != 1 || left != 100 {
		t.Errorf("listed %d keys, deleted %d and %d libraries, and left %d", listed, keys, libraries, left)
	}
	migration.Finish()

	check(t, cluster.Restart(t.Context()))
	fill(t, cluster, "again:", 500)
}

func BenchmarkDeleteKeys(b *testing.B) {
	srv := redistest.Start(b)
	fill(b, srv, "ours:", b.N)
	b.ResetTimer()
	if n := must(srv.DeleteKeys("ours:")); n != b.N {
		b.Fatalf("deleted %d of %d", n, b.N)
	}
}
