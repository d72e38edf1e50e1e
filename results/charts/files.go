package charts

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/atombench/atombench/internal/analysis"
	"github.com/atombench/atombench/internal/folder"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/results/internal/prose"
)

// File is a chart on disk.
type File struct {
	Workload       string
	Kind           Kind
	Title, Caption string
	// SVG and PNG are paths that start with the folder given to WriteFiles.
	SVG, PNG string
}

// WriteFiles writes each of the run's charts into dir as SVG and as PNG, and
// creates dir if need be. A run that timed nothing has no charts.
func WriteFiles(dir string, run *results.Run) ([]File, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, fmt.Errorf("create the folder for charts: %w", err)
	}
	analyses := analysis.Of(run)
	palette := NewPalette(analyses)
	var files []File
	var all []Chart
	names := fileNames{}
	for _, a := range analyses {
		charts, err := Of(a, palette)
		if err != nil {
			return nil, err
		}
		for _, c := range charts {
			path := filepath.Join(dir, names.claim(a.Workload.Name+" "+c.name))
			files = append(files, File{a.Workload.Name, c.Kind, c.Title, c.Caption, path + ".svg", path + ".png"})
		}
		all = append(all, charts...)
	}
	var writers errgroup.Group
	writers.SetLimit(runtime.GOMAXPROCS(0))
	source := prose.Source(run)
	for i, c := range all {
		s := sheet{c, source}
		writers.Go(func() error { return folder.WriteFile(files[i].SVG, s.writeSVG) })
		writers.Go(func() error { return folder.WriteFile(files[i].PNG, s.writePNG) })
	}
	if err := writers.Wait(); err != nil {
		return nil, err
	}
	return files, nil
}

// fileNames hands out names that differ, and are safe in a path or a link on any system.
type fileNames map[string]bool

var lettersAndDigits = regexp.MustCompile(`[a-z0-9]+`)

func (taken fileNames) claim(title string) string {
	const longest = 120
	base := strings.Join(lettersAndDigits.FindAllString(strings.ToLower(strings.ReplaceAll(title, "µ", "u")), -1), "-")
	base = base[:min(len(base), longest)]
	name := base
	for n := 2; taken[name]; n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	taken[name] = true
	return name
}
