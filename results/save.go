package results

import (
	"encoding/json"
	"io"
	"path/filepath"

	"github.com/samber/lo"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/internal/folder"
)

// FileName is the name of the result document in a run's folder.
const FileName = "result.json"

// Save writes result.json into dir, atomically. A run may save as often as it likes.
func (r *Run) Save(dir string) error {
	return folder.WriteFile(filepath.Join(dir, FileName), r.WriteJSON)
}

// WriteJSON writes the result document. For scripts it adds the verdict of Standing, and writes no list as null.
func (r *Run) WriteJSON(w io.Writer) error {
	run := *r
	run.Format = Format
	run.Command, run.Workloads, run.Strategies = lo.CoalesceSliceOrEmpty(r.Command), lo.CoalesceSliceOrEmpty(r.Workloads), lo.CoalesceSliceOrEmpty(r.Strategies)
	run.Cells, run.Explorations, run.Recommendations = lo.CoalesceSliceOrEmpty(r.Cells), lo.CoalesceSliceOrEmpty(r.Explorations), lo.CoalesceSliceOrEmpty(r.Recommendations)
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", " ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(struct {
		Run
		Verdict checker.Verdict `json:"verdict"`
	}{Run: run, Verdict: r.Standing().Verdict})
}
