package process

import (
	"os/exec"
	"testing"

	"golang.org/x/sys/unix"
)

func coresOf(t *testing.T, id int) (cores unix.CPUSet) {
	t.Helper()
	if err := unix.SchedGetaffinity(id, &cores); err != nil {
		t.Fatal(err)
	}
	return cores
}

func TestKeepApartSharesNoCoreUntilItIsUndone(t *testing.T) {
	child, err := Start(exec.Command("sleep", "60"))
	defer child.Kill()
	if err != nil {
		t.Fatal(err)
	}
	pid, all := child.Cmd.Process.Pid, coresOf(t, 0)
	restore := KeepApart(pid)
	ours, theirs := coresOf(t, 0), coresOf(t, pid)
	restore()
	switch {
	case all.Count() == 1 || all.Count() > mostCores:
		if ours != all || theirs != all {
			t.Errorf("with %d cores, it left us %d and the child %d", all.Count(), ours.Count(), theirs.Count())
		}
	case theirs.Count() != 1 || ours.Count() != all.Count()-1:
		t.Errorf("of %d cores, we got %d and the child %d", all.Count(), ours.Count(), theirs.Count())
	default:
		for i := range ours {
			if ours[i]&theirs[i] != 0 {
				t.Error("we share the child's core")
			}
		}
	}
	if coresOf(t, 0) != all || coresOf(t, pid) != all {
		t.Error("the cores were not given back")
	}
}
