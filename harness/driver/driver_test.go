package driver

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/atombench/atombench/history"
)

func TestWholeNumbers(t *testing.T) {
	for text, want := range map[string]int64{`7`: 7, `"-7"`: -7, `7.0`: 7, `1e3`: 1000, `"1e+21"`: -1, `0.0`: 0, `1.5`: -1, `1e-999999999`: 0, `1e999999999`: -1, `true`: -1, `"NaN"`: -1, `""`: -1} {
		if got, whole := wholeNumber(json.RawMessage(text)); whole != (want != -1) || whole && got != want {
			t.Errorf("%s is read as %d, %t", text, got, whole)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		n, form := rapid.Int64().Draw(t, "n"), rapid.SampledFrom([]string{`%d`, `"%d"`, `%d.0`, `"%d.00e0"`}).Draw(t, "form")
		if got, whole := wholeNumber(fmt.Appendf(nil, form, n)); !whole || got != n {
			t.Fatalf("it is read as %d, %t", got, whole)
		}
	})
}

func TestOnlyAnswersAreTakenForAnswers(t *testing.T) {
	for line, want := range map[string]bool{
		`{"id": 7}`: true, `{"id": 7, "ok": null, "took": 3}`: true, `{"id": 7, "url": "redis://…", "ok": true}`: true,
		`{"id": 7, "url": "redis://…", "op": "add"}`: false, `{"level": 30, "id": 7, "msg": "sent"}`: false, `{"id": "worker-1"}`: false, `{"ok": true}`: false,
	} {
		var m message
		if err := json.Unmarshal([]byte(line), &m); err != nil || m.isAnswer() != want {
			t.Errorf("%s: %t, %v", line, m.isAnswer(), err)
		}
	}
}

func TestTheFirstLineDeclaresWhatARecipeDoes(t *testing.T) {
	s, ops, _, err := readHello([]byte(`{"protocol": 1, "name": "my lock & more", "workload": "lock", "ops": ["acquire", "release"], "clock": null,
		"claims": ["crash", "resend"], "options": {"renew": "retakes"}, "terms": {"lease": "30s"}}`))
	if err != nil || s.Name != "my lock & more" || !s.ServerClock || len(ops) != 2 || s.Terms.Lease != 30*time.Second ||
		!s.Variants.Has("renew_retakes") || fmt.Sprint(s.Claims) != fmt.Sprint([]history.Hazard{history.Crash, history.Resend}) {
		t.Errorf("%+v, %q, %v", s, ops, err)
	}
}

func TestADriverThatNeverSpeaks(t *testing.T) {
	_, err := Start(t.Context(), Options{Command: "echo waiting; cat >/dev/null", Patience: 50 * time.Millisecond})
	if failure, is := errors.AsType[*Error](err); !is || !strings.Contains(err.Error(), "it must speak first") || failure.Log != "waiting\n" {
		t.Errorf("%#v", err)
	}
}
