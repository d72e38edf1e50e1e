package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/atombench/atombench/harness/driver"
	"github.com/atombench/atombench/strategies/recipe"
	"github.com/atombench/atombench/workloads"
)

func newInitCommand() *cobra.Command {
	names := append(workloads.Names(), workloads.CustomName)
	var language string
	cmd := &cobra.Command{
		Use:   "init WORKLOAD [SCRIPT.lua...] [FILE]",
		Short: "Write a recipe for your own script, or a driver for your library",
		Long: `Write a working, commented recipe for a workload to FILE, or to my-WORKLOAD.yaml.
Given Lua scripts, write one that runs them, with their KEYS and ARGV listed for
you to fill in. With --lang, write a driver instead, to my-WORKLOAD.js or .py.
An existing file is never overwritten.`,
		Example: `  bench init lock
  bench init lock acquire.lua release.lua
  bench init custom buy.lua cancel.lua
  bench explore --recipe my-lock.yaml
  bench init lock --lang node
  bench explore --driver 'node my-lock.js'`,
		ValidArgs: names,
		Args:      cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return fmt.Errorf("name a workload: %s", strings.Join(names, ", "))
			}
			w, err := recipe.FindWorkload(args[0])
			if err != nil {
				return err
			}
			if cmd.Flags().Changed("lang") {
				return initDriver(cmd.OutOrStdout(), w, strings.ToLower(language), args[1:])
			}
			path, scripts, err := initFiles(w, args[1:])
			if err != nil {
				return err
			}
			text, err := recipe.Starter(w)
			next := "Put your own code in it"
			if len(scripts) > 0 {
				text, err = recipe.Draft(w, path, scripts)
				next = "Replace every FILL_IN in it"
			}
			if err != nil {
				return err
			}
			if err := writeNewFile(path, text); err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s\n%s, then give it to bench explore --recipe, or to bench run --recipe.\n", path, next)
			return nil
		},
	}
	cmd.Flags().StringVar(&language, "lang", "", "write a driver in this `language`: "+strings.Join(driver.Languages(), " or "))
	complete(cmd, "lang", driver.Languages())
	return cmd
}

func initDriver(out io.Writer, w *workloads.Workload, language string, files []string) error {
	text, chosen, err := driver.Starter(w.Name, language)
	if err != nil {
		return err
	}
	path := "my-" + w.Name + chosen.Extension
	switch {
	case len(files) > 1 || len(files) == 1 && strings.EqualFold(filepath.Ext(files[0]), ".lua"):
		return errors.New("with --lang, name one file to write and no scripts: a driver's library sends its own")
	case len(files) == 1:
		path = files[0]
	}
	if err := writeNewFile(path, text); err != nil {
		return err
	}
	command := shellescape.QuoteCommand([]string{chosen.Program, path})
	fmt.Fprintf(out, "Wrote %s\nPut the calls to your library in it, then run: bench explore --driver %s\n", path, shellescape.Quote(command))
	return nil
}

// initFiles tells the scripts to read from the recipe to write.
func initFiles(w *workloads.Workload, files []string) (path string, scripts []string, err error) {
	for _, file := range files {
		switch {
		case strings.EqualFold(filepath.Ext(file), ".lua"):
			scripts = append(scripts, file)
		case path != "":
			return "", nil, fmt.Errorf("name one recipe to write, not both %s and %s; the name of a script ends in .lua", path, file)
		default:
			path = file
		}
	}
	return cmp.Or(path, "my-"+w.Name+".yaml"), scripts, nil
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
