package cli

import (
	"fmt"
	"slices"
	"strings"

	"gochild/internal/fsys"
	"gochild/internal/handover"
	"gochild/internal/plan"
)

// explanation is what explain prints.
type explanation struct {
	Jobs    []jobVerdict `json:"jobs"`
	Summary summary      `json:"summary"`
}

type jobVerdict struct {
	File    string       `json:"file"`
	Name    string       `json:"name,omitempty"`
	Maps    plan.Verdict `json:"maps"`
	Reduces plan.Verdict `json:"reduces"`
}

type summary struct {
	Jobs          int           `json:"jobs"`
	NativeMaps    int           `json:"nativeMaps"`
	WithReduces   int           `json:"withReduces"`
	NativeReduces int           `json:"nativeReduces"`
	Reasons       []reasonCount `json:"reasons"`
}

type reasonCount struct {
	handover.Reason
	Jobs int `json:"jobs"`
}

func (e *explanation) add(files *fsys.Files, path string) error {
	conf, err := readJob(files, path)
	if err != nil {
		return err
	}
	job := jobVerdict{File: path, Name: conf.Get("mapreduce.job.name", "")}
	job.Maps, job.Reduces = plan.Explain(conf)
	e.Jobs = append(e.Jobs, job)
	e.Summary.add(job)
	return nil
}

func (s *summary) add(job jobVerdict) {
	s.Jobs++
	if job.Maps.Runner == plan.Native {
		s.NativeMaps++
	}
	if job.Reduces.Runner != plan.NoTasks {
		s.WithReduces++
	}
	if job.Reduces.Runner == plan.Native {
		s.NativeReduces++
	}
	counted := map[handover.Reason]bool{}
	for _, reason := range slices.Concat(job.Maps.Reasons, job.Reduces.Reasons) {
		if counted[*reason] {
			continue
		}
		counted[*reason] = true
		if i := slices.IndexFunc(s.Reasons, func(c reasonCount) bool { return c.Reason == *reason }); i >= 0 {
			s.Reasons[i].Jobs++
		} else {
			s.Reasons = append(s.Reasons, reasonCount{*reason, 1})
		}
	}
}

func (e *explanation) String() string {
	var text strings.Builder
	for _, job := range e.Jobs {
		text.WriteString(job.File)
		if job.Name != "" {
			fmt.Fprintf(&text, " %q", job.Name)
		}
		text.WriteString("\n")
		writeVerdict(&text, "maps", job.Maps)
		writeVerdict(&text, "reduces", job.Reduces)
	}
	if s := e.Summary; s.Jobs > 1 {
		const shown = 10
		fmt.Fprintf(&text, "\nMaps are native in %d of %d jobs, and reduces in %d of %d.\n", s.NativeMaps, s.Jobs, s.NativeReduces, s.WithReduces)
		if len(s.Reasons) > 0 {
			text.WriteString("The commonest reasons, by jobs:\n")
		}
		for _, count := range s.Reasons[:min(shown, len(s.Reasons))] {
			fmt.Fprintf(&text, "%6d  %s\n", count.Jobs, count.Error())
		}
	}
	return text.String()
}

func writeVerdict(text *strings.Builder, kind string, v plan.Verdict) {
	fmt.Fprintf(text, "  %s: %s\n", kind, strings.Replace(string(v.Runner), "jvm", "JVM", 1))
	for _, reason := range v.Reasons {
		fmt.Fprintf(text, "    %s\n", reason)
	}
	for _, condition := range v.Conditions {
		fmt.Fprintf(text, "    if %s\n", condition)
	}
}
