// Command testdriver is a driver for the tests, written from docs/drivers.md with nothing of atombench's. Its argument picks the library.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/gomodule/redigo/redis"
)

type request struct {
	ID       int64    `json:"id"`
	URL      string   `json:"url"`
	URLs     []string `json:"urls"`
	Op       string   `json:"op"`
	Key      string   `json:"key"`
	Owner    string   `json:"owner"`
	Arg      int64    `json:"arg"`
	LeaseMS  int64    `json:"lease_ms"`
	WindowMS int64    `json:"window_ms"`
	Limit    int64    `json:"limit"`
	NowMS    int64    `json:"now_ms"`
}

type answer = map[string]any

type op func(r request) (answer, error)

// library is what the driver calls.
type library struct {
	workload, clock string
	ops             map[string]op
}

var (
	pools  sync.Map // by url
	output sync.Mutex
)

func poolOf(url string) *redis.Pool {
	pool, _ := pools.LoadOrStore(url, &redis.Pool{MaxIdle: 2, Dial: func() (redis.Conn, error) { return redis.DialURL(url) }})
	return pool.(*redis.Pool)
}

// do sends one command on a pooled connection.
func (r request) do(name string, args ...any) (any, error) {
	conn := poolOf(r.URL).Get()
	defer conn.Close()
	return conn.Do(name, args...)
}

func say(message answer) {
	line, _ := json.Marshal(message)
	output.Lock()
	defer output.Unlock()
	fmt.Println(string(line))
}

func main() {
	name := os.Args[1]
	chosen, known := libraries[name]
	if !known {
		log.Fatal("no library ", name)
	}
	fmt.Println("starting")
	say(answer{"protocol": 1, "name": "test-" + name, "workload": chosen.workload, "clock": chosen.clock, "ops": slices.Sorted(maps.Keys(chosen.ops))})
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var r request
		if err := json.Unmarshal(lines.Bytes(), &r); err != nil {
			log.Fatal(err)
		}
		go func() {
			got, err := chosen.ops[r.Op](r)
			if err != nil {
				got = answer{"error": err.Error()}
			}
			got["id"] = r.ID
			say(got)
		}()
	}
}
