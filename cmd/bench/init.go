package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/atombench/atombench/strategies/recipe"
	"github.com/atombench/atombench/workloads"
)

func newInitCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init WORKLOAD [FILE]",
		Short: "Write a working recipe to put your own script in",
		Long: `Write a working, commented recipe for a workload to FILE, or to my-WORKLOAD.yaml.
An existing file is never overwritten.`,
		Example: `  bench init lock
  bench explore --recipe my-lock.yaml`,
		ValidArgs: workloads.Names(),
		Args:      cobra.MaximumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return fmt.Errorf("name a workload: %s", strings.Join(workloads.Names(), ", "))
			}
			w, err := workloads.Find(args[0])
			if err != nil {
				return err
			}
			path := "my-" + w.Name + ".yaml"
			if len(args) == 2 {
				path = args[1]
			}
			text, err := recipe.Starter(w)
			if err != nil {
				return err
			}
			if err := writeNewFile(path, text); err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s\nPut your own code in it, then give it to bench explore --recipe, or to bench run --recipe.\n", path)
			return nil
		},
	}
}

func writeNewFile(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s already exists; name another file after the workload", path)
	} else if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(path) // Half a recipe would block the next try.
	}
	return err
}
