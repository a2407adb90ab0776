package main

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gochild/internal/testenv"
)

func TestPageShowsTheStoredResults(t *testing.T) {
	docs := t.TempDir()
	name := filepath.Join(docs, "performance.md")
	page, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", "performance.md"))
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, page, 0o644); err != nil {
		t.Fatal(err)
	}
	fresh := result{Row: "Word count", InputBytes: 128 * mebibyte, Machine: "a machine", Cold: 0.4, Sides: []figures{
		{Name: ourSide, Runs: 5, Wall: 0.25, CPU: 0.5, PeakMiB: 100}, {Name: javaSide, Runs: 3, Wall: 25, CPU: 30, PeakMiB: 400},
	}}
	if err := storeResults(docs, headline, []result{fresh, {Row: fresh.Row}, {Row: "a row that is gone"}}); err != nil {
		t.Fatal(err)
	}
	if err := writePage(docs); err != nil {
		t.Fatal(err)
	}
	page, _ = os.ReadFile(name)
	const want = "---: |\n| Word count | 128 MiB | 25.0 s | 250 ms | **100×** | 30.0 s / 500 ms | 60× | 400 / 100 | 400 ms | 3 / 5 |\n<!-- end -->"
	if !strings.Contains(string(page), want) || !strings.Contains(string(page), "- a machine\n") {
		t.Errorf("the page is:\n%s", page)
	}
	svg, _ := os.ReadFile(filepath.Join(docs, "performance", "chart.svg"))
	if err := xml.Unmarshal(svg, new(any)); err != nil || !strings.Contains(string(svg), "100×</tspan> 25.0 s to 250 ms") {
		t.Errorf("%v: the chart is:\n%s", err, svg)
	}
}
