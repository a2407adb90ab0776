package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// result is one row's measurement, as it is stored in docs/performance/GROUP.json.
type result struct {
	Row        string `json:"row"`
	InputBytes int64  `json:"inputBytes"`
	Machine    string `json:"machine"`
	// Sides start with gochild and Java.
	Sides   []figures `json:"sides"`
	OneCore float64   `json:"oneCore,omitempty"`
	Cold    float64   `json:"cold,omitempty"`
}

func resultsFile(docs, group string) string { return filepath.Join(docs, "performance", group+".json") }

func loadResults(docs, group string) ([]result, error) {
	data, err := os.ReadFile(resultsFile(docs, group))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var results []result
	return results, json.Unmarshal(data, &results)
}

func findResult(results []result, row string) (result, bool) {
	if i := slices.IndexFunc(results, func(r result) bool { return r.Row == row }); i >= 0 {
		return results[i], true
	}
	return result{}, false
}

// report prints a result, and stores it in the place of the row's last one.
func (b *bench) report(g group, res result) error {
	stored, err := loadResults(b.docs, g.name)
	if err != nil {
		return err
	}
	if old, ok := findResult(stored, res.Row); ok && b.quick && old.InputBytes == res.InputBytes {
		res.Sides = append(res.Sides, old.Sides[1:]...)
	}
	ours := res.Sides[0]
	fmt.Printf("%-52s %8.3f s %8.3f s CPU %5.0f MiB", res.Row, ours.Wall, ours.CPU, ours.PeakMiB)
	for _, other := range res.Sides[1:] {
		fmt.Printf(" | %s %s, %s", other.Name, seconds(other.Wall), ratio(other.Wall, ours.Wall))
		if ours.InTasks > 0 {
			fmt.Printf(", in tasks %s against %s", seconds(other.InTasks), seconds(ours.InTasks))
		}
	}
	fmt.Println()
	if !b.stores() {
		return nil
	}
	if err := storeResults(b.docs, g.name, append([]result{res}, stored...)); err != nil {
		return err
	}
	return writePage(b.docs)
}

// storeResults keeps the first result of each row, in the table's order.
func storeResults(docs, name string, results []result) error {
	all := groups()
	var kept []result
	for _, r := range all[slices.IndexFunc(all, func(g group) bool { return g.name == name })].rows {
		if res, ok := findResult(results, r.name); ok {
			kept = append(kept, res)
		}
	}
	data, err := json.MarshalIndent(kept, "", " ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(resultsFile(docs, name)), 0o755); err != nil {
		return err
	}
	return os.WriteFile(resultsFile(docs, name), append(data, '\n'), 0o644)
}
