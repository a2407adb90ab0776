package main

import (
	"fmt"
	"html"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// writePage fills each pair of markers in performance.md from the stored results, and draws the chart.
func writePage(docs string) error {
	name := filepath.Join(docs, "performance.md")
	data, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	page := string(data)
	var machines []string
	for _, g := range groups() {
		results, err := loadResults(docs, g.name)
		if err != nil {
			return err
		}
		text := "Not measured.\n"
		if len(results) > 0 {
			text = table(results)
		}
		if len(results) > 0 && g.name == headline {
			if err := os.WriteFile(filepath.Join(docs, "performance", "chart.svg"), []byte(chart(results)), 0o644); err != nil {
				return err
			}
			text = "![How many times as fast as Java each map is](performance/chart.svg)\n\n" + text
		}
		if page, err = fill(page, g.name, text); err != nil {
			return err
		}
		for _, r := range results {
			machines = append(machines, "- "+r.Machine+"\n")
		}
	}
	slices.Sort(machines)
	if page, err = fill(page, "machine", strings.Join(slices.Compact(machines), "")); err != nil {
		return err
	}
	return os.WriteFile(name, []byte(page), 0o644)
}

func fill(page, name, text string) (string, error) {
	begin, end := "<!-- bench "+name+" -->\n", "<!-- end -->"
	before, rest, _ := strings.Cut(page, begin)
	_, after, ok := strings.Cut(rest, end)
	if !ok {
		return "", fmt.Errorf("performance.md lacks the markers %s and %s", strings.TrimSpace(begin), end)
	}
	return before + begin + text + end + after, nil
}

// cell is a column's heading and one row's entry in it.
type cell struct{ heading, text string }

func (r result) cells() []cell {
	ours, java := r.Sides[0], r.Sides[1]
	cells := []cell{
		{"Work", r.Row}, {"Input", size(r.InputBytes)},
		{javaSide, seconds(java.Wall)}, {ourSide, seconds(ours.Wall)}, {"Gain", "**" + ratio(java.Wall, ours.Wall) + "**"},
	}
	both := func(heading, java, ours string) {
		cells = append(cells, cell{heading + ", Java / gochild", java + " / " + ours})
	}
	if ours.InTasks > 0 {
		both("In tasks", seconds(java.InTasks), seconds(ours.InTasks))
		cells = append(cells, cell{"Gain in tasks", "**" + ratio(java.InTasks, ours.InTasks) + "**"})
		both("A map", seconds(java.PerMap), seconds(ours.PerMap))
	} else {
		both("CPU", seconds(java.CPU), seconds(ours.CPU))
		cells = append(cells, cell{"Gain in CPU", ratio(java.CPU, ours.CPU)})
		both("Peak MiB", fmt.Sprintf("%.0f", java.PeakMiB), fmt.Sprintf("%.0f", ours.PeakMiB))
	}
	if r.OneCore > 0 {
		cells = append(cells, cell{"One core", seconds(r.OneCore)})
	}
	if r.Cold > 0 {
		cells = append(cells, cell{"Cold", seconds(r.Cold)})
	}
	both("Runs", strconv.Itoa(java.Runs), strconv.Itoa(ours.Runs))
	for _, other := range r.Sides[2:] {
		cells = append(cells, cell{other.Name, seconds(other.Wall)})
	}
	return cells
}

func table(results []result) string {
	var headings []string
	for _, r := range results {
		for _, c := range r.cells() {
			if !slices.Contains(headings, c.heading) {
				headings = append(headings, c.heading)
			}
		}
	}
	var b strings.Builder
	fmt.Fprintf(&b, "| %s |\n| --- |%s\n", strings.Join(headings, " | "), strings.Repeat(" ---: |", len(headings)-1))
	for _, r := range results {
		texts := make([]string, len(headings))
		for _, c := range r.cells() {
			texts[slices.Index(headings, c.heading)] = c.text
		}
		fmt.Fprintf(&b, "| %s |\n", strings.Join(texts, " | "))
	}
	return b.String()
}

func chart(results []result) string {
	const width, labels, longest, step = 860, 320, 350, 30
	gain := func(r result) float64 { return r.Sides[1].Wall / r.Sides[0].Wall }
	most := 1.0
	for _, r := range results {
		most = max(most, gain(r))
	}
	var b strings.Builder
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13">
<rect width="100%%" height="100%%" fill="#fff"/>
<text x="%d" y="22" font-weight="bold">Times as fast as Java's map task, whole process</text>
`, width, 45+step*len(results), labels)
	for i, r := range results {
		y, bar := 38+step*i, longest*gain(r)/most
		fmt.Fprintf(&b, `<text x="%d" y="%d" text-anchor="end">%s</text>
<rect x="%d" y="%d" width="%.1f" height="20" fill="#007d9c"/>
<text x="%.1f" y="%[2]d"><tspan font-weight="bold">%[8]s</tspan> %s to %s</text>
`, labels-10, y+15, html.EscapeString(strings.ReplaceAll(r.Row, "`", "")), labels, y, bar, labels+bar+6,
			ratio(r.Sides[1].Wall, r.Sides[0].Wall), seconds(r.Sides[1].Wall), seconds(r.Sides[0].Wall))
	}
	return b.String() + "</svg>\n"
}

// rounded prints x with about that many significant digits.
func rounded(x float64, digits int) string {
	return strconv.FormatFloat(x, 'f', max(0, digits-1-int(math.Floor(math.Log10(max(x, 1e-3))))), 64)
}

func seconds(s float64) string {
	if s < 1 {
		return rounded(s*1000, 2) + " ms"
	}
	return rounded(s, 3) + " s"
}

func ratio(a, b float64) string { return rounded(a/b, 2) + "×" }

func size(bytes int64) string {
	if bytes == 0 {
		return ""
	}
	return rounded(float64(bytes)/mebibyte, 2) + " MiB"
}
