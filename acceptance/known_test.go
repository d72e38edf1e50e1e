package acceptance_test

import (
	"os"
	"testing"

	"github.com/goccy/go-yaml"
)

// known is what is known of a workload, from its file in the folder workloads.
type known struct {
	// FailsUnder has the hazards that break each strategy, written apart from its claims.
	// "contention" stands for every hazard, and "repeats" for lost-reply and resend.
	FailsUnder map[string]string `yaml:"fails_under"`
	// An edit changes the workload's starter recipe. It is a list of "old → new", a
	// line each, where "op: " in front keeps a change to that operation and those after it.
	// The sound ones include those that make a harmless variant, or earn only a caveat.
	WrongEdits []string `yaml:"wrong_edits"`
	SoundEdits []string `yaml:"sound_edits"`
}

func knownOf(t *testing.T, workload string) (k known) {
	t.Helper()
	text, err := os.ReadFile("workloads/" + workload + ".yaml")
	if err == nil {
		err = yaml.UnmarshalWithOptions(text, &k, yaml.Strict())
	}
	if err != nil {
		t.Fatal(err)
	}
	return k
}
