package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/shirou/gopsutil/v4/mem"
	"github.com/spf13/cobra"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/folder"
	"github.com/atombench/atombench/internal/suggest"
	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/results/text"
	"github.com/atombench/atombench/workloads"
)

var checkers = []string{"guided", "porcupine"}

type checkFlags struct {
	checker, memory, picture string
	timeout                  time.Duration
	strict                   bool
}

func newCheckCommand() *cobra.Command {
	var flags checkFlags
	cmd := &cobra.Command{
		Use:   "check FILE",
		Short: "Check a history file, with no server",
		Long: `Decides whether a history of operations is linearizable, and audits it. FILE is JSON
Lines, plain or .zst, or - for standard input. A test in any language can write one.`,
		Example: `  bench check history.jsonl
  bench check --picture why.html runs/first/histories/counter-naive-contention-7.jsonl.zst
  bench check --checker porcupine --timeout 10s --format json history.jsonl`,
		Args: cobra.ExactArgs(1),
	}
	format := addFormatFlag(cmd, "table", "json")
	cmd.Flags().StringVar(&flags.checker, "checker", checkers[0], "guided finds an order, which porcupine replays; porcupine searches by itself, as a reference for short histories")
	cmd.Flags().DurationVar(&flags.timeout, "timeout", time.Minute, "how long the check may take before it is undecided; 0 is no limit")
	cmd.Flags().StringVar(&flags.memory, "memory", "", "`size` that the search may use beyond the history (default 1GiB; for porcupine, half of what is free)")
	cmd.Flags().StringVar(&flags.picture, "picture", "", "write porcupine's picture of a violation to this HTML `file`")
	cmd.Flags().BoolVar(&flags.strict, "strict", false, "exit with 1 for a caveat too, such as a key with no expiry")
	complete(cmd, "checker", checkers)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		options, err := flags.options()
		if err != nil {
			return err
		}
		h, err := readHistory(args[0], cmd.InOrStdin())
		if err != nil {
			return err
		}
		if !options.Unaided {
			// Histories hold no pointers, so collecting often costs little, and keeps the peak near their size.
			defer debug.SetGCPercent(debug.SetGCPercent(40))
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), cmp.Or(flags.timeout, math.MaxInt64))
		defer cancel()
		result, err := judge(ctx, h, options)
		if err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		nameClients(&result, h.ClientNames)
		notes := notesOn(h)
		if err := printCheck(cmd.OutOrStdout(), format.name, h, result, notes); err != nil {
			return err
		}
		if flags.picture != "" && result.Counterexample != nil {
			err = folder.WriteFile(flags.picture, result.Counterexample.WritePicture)
		}
		if flags.strict && len(notes.Caveats) > 0 {
			result.Verdict = checker.Violation
		}
		return cmp.Or(err, statusFor(result.Verdict))
	}
	return cmd
}

func (f checkFlags) options() (options checker.Options, err error) {
	options.Unaided = f.checker == "porcupine"
	switch {
	case f.checker != "guided" && !options.Unaided:
		return options, suggest.Unknown("checker", f.checker, checkers)
	case f.picture != "" && options.Unaided:
		return options, errors.New("--picture needs the guided checker, which finds the few operations to draw")
	case f.picture != "" && !strings.EqualFold(filepath.Ext(f.picture), ".html"):
		return options, fmt.Errorf("--picture writes a page, so its name must end in .html, not %q", f.picture)
	case f.timeout < 0:
		return options, errors.New("--timeout cannot be negative")
	case f.memory != "":
		size, err := humanize.ParseBytes(f.memory)
		if err != nil || size == 0 || size > math.MaxInt64 {
			return options, fmt.Errorf("--memory takes a size such as 500MB, not %q", f.memory)
		}
		options.Memory = int64(size)
	case options.Unaided:
		machine, err := mem.VirtualMemory()
		if err != nil {
			return options, fmt.Errorf("give --memory: %w", err)
		}
		options.Memory = int64(machine.Available / 2)
	}
	return options, nil
}

func readHistory(path string, stdin io.Reader) (*history.History, error) {
	if path == "-" {
		return history.Read("standard input", stdin, workloads.SchemaFor)
	}
	return history.ReadFile(path, workloads.SchemaFor)
}

func judge(ctx context.Context, h *history.History, options checker.Options) (checker.Result, error) {
	w, err := workloads.Find(h.Workload)
	if err != nil { // only a file with no lines gets this far without a workload
		return checker.Result{Verdict: checker.Undecided, Explanation: "the history is empty"}, nil
	}
	result := w.Judge(ctx, h, options)
	if w.NeedsValue && !slices.ContainsFunc(h.Ops, func(op history.Op) bool { return op.HasValue }) {
		result = result.Join(checker.Result{
			Verdict:     checker.Undecided,
			Explanation: `no operation has a "value", so there is nothing to check; if the replies are under another name, rename it`,
		})
	}
	return result, checkTimeUnit(ctx, w, h, options, result.Verdict)
}

var clientNumber = regexp.MustCompile(`\bclient \d+`)

// nameClients puts back the names that the history file gave to its clients.
func nameClients(result *checker.Result, names map[int32]string) {
	labels := map[string]string{}
	for number, name := range names {
		labels[fmt.Sprint("client ", number)] = fmt.Sprintf("client %.80q", name)
	}
	rename := func(text string) string {
		return clientNumber.ReplaceAllStringFunc(text, func(client string) string { return cmp.Or(labels[client], client) })
	}
	result.Explanation = rename(result.Explanation)
	if example := result.Counterexample; example != nil {
		example.Start = rename(example.Start)
		for i := range example.Ops {
			op := &example.Ops[i]
			op.Name, op.After = names[int32(op.Client)], rename(op.After)
		}
	}
}

// checkNotes are what a history shows besides its verdict.
type checkNotes struct {
	Caveats    []results.Caveat `json:"caveats,omitempty"`
	Outlived   int64            `json:"outlived,omitempty"`
	Overlapped int64            `json:"overlapped,omitempty"`
}

// notesOn is for a history that has been checked, and so is in order.
func notesOn(h *history.History) (notes checkNotes) {
	w, err := workloads.Find(h.Workload)
	if err != nil {
		return notes
	}
	if leak := w.Leak(h); leak != "" {
		notes.Caveats = []results.Caveat{{Workload: w.Name, Kind: results.CaveatLeak, Text: leak}}
	}
	if w.Holds() {
		overrun := w.Overruns(h)
		notes.Outlived, notes.Overlapped = overrun.Outlived, overrun.Overlapped
	}
	return notes
}

func (n checkNotes) write(w io.Writer) {
	for _, caveat := range n.Caveats {
		fmt.Fprintf(w, "Caveat (%s): %s\n", caveat.Kind, words.Printable(caveat.Text))
	}
	if n.Outlived > 0 {
		fmt.Fprintf(w, "%s outlived the lease, and %s of them overlapped another client's.\n", words.Plural(n.Outlived, "hold"), words.Count(n.Overlapped))
		fmt.Fprintln(w, "No lock can prevent that. Lengthen or renew the lease, and guard the work itself with a fencing token.")
	}
}

func printCheck(w io.Writer, format string, h *history.History, result checker.Result, notes checkNotes) error {
	if format == "table" {
		fmt.Fprintf(w, "%s: %s on %s\n", cmp.Or(h.Workload, "no workload"), words.Plural(len(h.Ops), "operation"), words.Plural(len(h.Keys), "key"))
		if result.Counterexample != nil {
			fmt.Fprintf(w, "The key that fails is %.200q.\n", result.Counterexample.Key)
		}
		defer notes.write(w)
		return text.WriteResult(w, result)
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", " ")
	return encoder.Encode(struct {
		checker.Result
		checkNotes
		Explanation string `json:"explanation"`
		Workload    string `json:"workload"`
		Ops         int    `json:"ops"`
		Keys        int    `json:"keys"`
	}{
		Result: result, checkNotes: notes, Workload: h.Workload, Ops: len(h.Ops), Keys: len(h.Keys),
		Explanation: cmp.Or(result.Explanation, "all the operations fit one legal order, and every audit holds"),
	})
}
