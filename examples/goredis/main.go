// Command goredis is a driver for two locks on go-redis: give it redislock or redsync.
// Its test judges the same code through the Go API, which needs no driver.
package main

import (
	"bufio"
	"context"
	"encoding/json"
	"log"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/atombench/atombench/harness/proxy"
)

type request struct {
	ID                  int64
	URL, Op, Key, Owner string
	LeaseMS             int64 `json:"lease_ms"`
}

func main() {
	name := os.Args[len(os.Args)-1]
	ops := map[string]proxy.Ops{"redislock": redislockOps(context.Background()), "redsync": redsyncOps()}[name]
	// Redsync reads the clock, to see whether a lock is still valid.
	clock := map[string]string{"redislock": "given", "redsync": "real"}[name]
	if ops == nil {
		log.Fatal("give redislock or redsync")
	}
	var output sync.Mutex
	say := func(message map[string]any) {
		output.Lock()
		defer output.Unlock()
		_ = json.NewEncoder(os.Stdout).Encode(message) // if nobody reads it, the input ends too
	}
	say(map[string]any{"protocol": 1, "name": name, "workload": "lock", "ops": []string{"acquire", "renew", "release"}, "clock": clock})
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var r request
		if err := json.Unmarshal(lines.Bytes(), &r); err != nil {
			log.Fatal(err)
		}
		go func() {
			call := proxy.Call{Addr: strings.TrimPrefix(r.URL, "redis://")}
			call.Key, call.Owner, call.Lease = r.Key, r.Owner, time.Duration(r.LeaseMS)*time.Millisecond
			got, err := ops[r.Op](call)
			if err != nil {
				say(map[string]any{"id": r.ID, "error": err.Error()})
				return
			}
			say(map[string]any{"id": r.ID, "ok": !got.Refused})
		}()
	}
}
