package driver

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/atombench/atombench/harness/proxy"
	"github.com/atombench/atombench/internal/suggest"
	"github.com/atombench/atombench/strategies"
	"github.com/atombench/atombench/strategies/recipe"
	"github.com/atombench/atombench/workloads"
)

// protocol is the version that this build speaks.
const protocol = "1"

// message is a line of the driver's output that is a JSON object.
type message map[string]json.RawMessage

// has reports whether a field is there. Many languages write null for one that is not.
func (m message) has(field string) bool { return m[field] != nil && string(m[field]) != "null" }

func (m message) id() (int64, bool) { return wholeNumber(m["id"]) }

// isAnswer tells an answer from a line of a JSON log, and from a request that was printed for debugging.
func (m message) isAnswer() bool {
	_, numbered := m.id()
	says := m.has("ok") || m.has("error") || m.has("value")
	isOther := slices.ContainsFunc([]string{"url", "level", "msg"}, m.has)
	return numbered && (says || !isOther)
}

// wholeNumber reads a number or a numeric string, in any notation, without rounding it.
func wholeNumber(raw json.RawMessage) (int64, bool) {
	const longest = 40
	text := strings.Trim(string(raw), `"`)
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n, true
	}
	// A huge exponent is ruled out first, since working it out exactly could take for ever.
	if rough, err := strconv.ParseFloat(text, 64); err != nil || len(text) > longest || rough > -1 && rough < 1 {
		return 0, err == nil && rough == 0
	}
	exact, isNumber := new(big.Rat).SetString(text)
	if !isNumber || !exact.IsInt() || !exact.Num().IsInt64() {
		return 0, false
	}
	return exact.Num().Int64(), true
}

// readHello reads the driver's first message.
func readHello(line []byte) (s strategies.Strategy, ops []string, w *workloads.Workload, err error) {
	var m message
	_ = json.Unmarshal(line, &m) // it has been read once before
	if string(m["protocol"]) != protocol {
		return s, nil, nil, fmt.Errorf("it speaks protocol %.20s, and this build speaks %s", m["protocol"], protocol)
	}
	asInRecipe := message{}
	for field := range m {
		switch known := []string{"protocol", "ops", "clock", "name", "workload", "claims", "options", "terms", "summary"}; {
		case !slices.Contains(known, field):
			if !strings.HasPrefix(field, "x-") {
				return s, nil, nil, fmt.Errorf("its first line: %w", suggest.Unknown("field", field, known))
			}
		case slices.Index(known, field) > slices.Index(known, "clock") && m.has(field):
			asInRecipe[field] = m[field]
		}
	}
	for _, required := range []string{"name", "workload", "ops"} {
		if !m.has(required) {
			return s, nil, nil, fmt.Errorf("its first line has no %q", required)
		}
	}
	text, _ := json.Marshal(asInRecipe) // it was JSON a moment ago
	if s, w, err = recipe.Declared("its first line", string(text)); err != nil {
		return s, nil, nil, err
	}
	s.ServerClock, err = readClock(m)
	if err == nil {
		ops, err = readOps(m, w)
	}
	if err != nil {
		return s, nil, nil, fmt.Errorf("its first line: %w", err)
	}
	return s, ops, w, nil
}

func readClock(m message) (real bool, err error) {
	clock := "real"
	if m.has("clock") && json.Unmarshal(m["clock"], &clock) != nil || clock != "real" && clock != "given" {
		return false, fmt.Errorf(`clock must be "given" or "real", not %.40s`, m["clock"])
	}
	return clock == "real", nil
}

func readOps(m message, w *workloads.Workload) (ops []string, err error) {
	known := slices.DeleteFunc(w.OpNames(), func(name string) bool { return name == workloads.TTL })
	if json.Unmarshal(m["ops"], &ops) != nil {
		return nil, fmt.Errorf("ops must be a list of names, from %s", strings.Join(known, ", "))
	}
	for _, name := range ops {
		if !slices.Contains(known, name) {
			return nil, suggest.Unknown(w.Name+" operation", name, known)
		}
	}
	for _, spec := range w.Ops {
		if !spec.Optional && !slices.Contains(ops, spec.Name) {
			return nil, fmt.Errorf("a %s driver needs the operation %q", w.Name, spec.Name)
		}
	}
	return ops, nil
}

// request has the same fields for every workload.
type request struct {
	ID        int64    `json:"id"`
	Client    int      `json:"client"`
	URL       string   `json:"url"`
	URLs      []string `json:"urls,omitempty"`
	Op        string   `json:"op"`
	Key       string   `json:"key"`
	Owner     string   `json:"owner"`
	Arg       int64    `json:"arg"`
	RequestID string   `json:"request_id"`
	LeaseMS   int64    `json:"lease_ms"`
	WindowMS  int64    `json:"window_ms"`
	Limit     int64    `json:"limit"`
	NowMS     int64    `json:"now_ms"`
}

func requestLine(id int64, w *workloads.Workload, spec *workloads.OpSpec, call proxy.Call) []byte {
	var urls []string
	for _, addr := range call.Addrs {
		urls = append(urls, "redis://"+addr)
	}
	line, _ := json.Marshal(request{ // it has only numbers and text
		ID: id, Client: call.Client, URL: "redis://" + call.Addr, URLs: urls, Op: spec.Name, Key: call.Key, Owner: call.Owner, Arg: call.Arg,
		RequestID: call.ID(), LeaseMS: call.Lease.Milliseconds(), WindowMS: call.Window.Milliseconds(), Limit: call.Limit, NowMS: call.Now.UnixMilli(),
	})
	add := func(field string, value int64) { line = fmt.Appendf(line[:len(line)-1], ",%q:%d}", field, value) }
	if spec.Arg == workloads.Unique || spec.Arg == workloads.Held {
		add(w.ArgName, call.Arg)
	}
	if spec.Arg2 != workloads.NoArg {
		add(w.Arg2, call.Arg2)
	}
	return append(line, '\n')
}

// answer is a message with the id of a request.
type answer message

func (a answer) String() string {
	text, _ := json.Marshal(message(a)) // it was JSON a moment ago
	return fmt.Sprintf("%.200s", text)
}

// failure is the library's error, if there was one.
func (a answer) failure() error {
	if !message(a).has("error") {
		return nil
	}
	text := string(a["error"])
	_ = json.Unmarshal(a["error"], &text) // anything but a string stays as it is
	return fmt.Errorf("the driver answered with an error: %.300s", cmp.Or(text, "an empty one"))
}

// reply reads the rest. Its error goes on from "its answer".
func (a answer) reply(w *workloads.Workload, spec *workloads.OpSpec) (reply strategies.Reply, err error) {
	m := message(a)
	switch ok := string(m["ok"]); {
	case ok == "false":
		return strategies.Reply{Refused: true}, nil
	case m.has("ok") && ok != "true":
		return reply, errors.New(`has an "ok" that is neither true nor false`)
	case !m.has("ok") && spec.Decides:
		return reply, errors.New(`has no "ok", and the point of this operation is its yes or no`)
	case (spec.Reads || spec.Yields) && !m.has("value"):
		return reply, errors.New(`has no "value", which is the point of this operation`)
	}
	number := func(field string) (int64, bool) {
		n, whole := wholeNumber(m[field])
		if m.has(field) && !whole {
			err = fmt.Errorf("has a %q that is not a whole number of 64 bits", field)
		}
		return n, whole
	}
	reply.Silent = !m.has("ok")
	reply.Value, reply.HasValue = number("value")
	if w.Value2 != "" {
		reply.Value2, reply.HasValue2 = number(w.Value2)
	}
	return reply, err
}
