package results_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/atombench/atombench/internal/analysis"
	"github.com/atombench/atombench/internal/reporttest"
	"github.com/atombench/atombench/results"
)

func TestSavedRunLoadsUnchanged(t *testing.T) {
	run, dir := reporttest.Run(reporttest.Rivals(), reporttest.Load(4)), t.TempDir()
	analysis.Conclude(run)
	if err := run.Save(dir); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{dir, filepath.Join(dir, results.FileName)} {
		loaded, err := results.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(run, loaded); diff != "" {
			t.Error(diff)
		}
	}
}

func TestEmptyRunHasListsAndNoPass(t *testing.T) {
	var out strings.Builder
	if err := new(results.Run).WriteJSON(&out); err != nil {
		t.Fatal(err)
	}
	reporttest.MustContain(t, out.String(), `"format": 1`, `"cells": []`, `"explorations": []`, `"verdict": "undecided"`)
}
