package load

import (
	"strconv"
	"sync/atomic"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/workloads"
)

// keyspace is the keys that are contended at a time. Each slot packs its key's
// id with the number of turns to it, so that both change together.
type keyspace struct {
	slots  []atomic.Uint64
	lastID atomic.Int32
	// ready holds, for each slot, one more than the id of the latest key that was set up.
	ready []atomic.Int32
}

const idShift = 32

func newKeyspace(n int) *keyspace {
	k := &keyspace{slots: make([]atomic.Uint64, n), ready: make([]atomic.Int32, n)}
	for i := range k.slots {
		k.slots[i].Store(uint64(i) << idShift)
	}
	k.lastID.Store(int32(n - 1))
	return k
}

func (k *keyspace) arrive(slot int) workloads.Key {
	packed := k.slots[slot].Add(1) - 1
	return workloads.Key{Slot: int32(slot), ID: int32(packed >> idShift), Arrival: int32(packed)}
}

func (k *keyspace) current(key workloads.Key) bool {
	return int32(k.slots[key.Slot].Load()>>idShift) == key.ID
}

func (k *keyspace) setReady(key workloads.Key) { k.ready[key.Slot].Store(key.ID + 1) }

func (k *keyspace) isReady(key workloads.Key) bool { return k.ready[key.Slot].Load() == key.ID+1 }

func (k *keyspace) replace(key workloads.Key) {
	slot := &k.slots[key.Slot]
	for packed := slot.Load(); int32(packed>>idShift) == key.ID; packed = slot.Load() {
		slot.CompareAndSwap(packed, uint64(k.lastID.Add(1))<<idShift)
	}
}

func (r *round) keyName(id int32) string {
	return strconv.FormatUint(r.number, 10) + "." + strconv.Itoa(int(id))
}

// renumberKeys turns the operations' key ids into indexes of the returned list of ids.
func renumberKeys(ops []history.Op) (ids []int32) {
	indexes := map[int32]int32{}
	for i := range ops {
		index, seen := indexes[ops[i].Key]
		if !seen {
			index = int32(len(ids))
			ids = append(ids, ops[i].Key)
			indexes[ops[i].Key] = index
		}
		ops[i].Key = index
	}
	return ids
}
