package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gochild/internal/fsys"
	"gochild/internal/handover"
	"gochild/internal/plan"
	"gochild/jobconf"
)

func explainCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "explain FILE-OR-DIR...",
		Short: "Tell which tasks of a job run natively, and why the others do not",
		Long: `For each job.xml, explain tells whether its maps and its reduces run natively or in the JVM.
A folder is searched for .xml files at any depth, so the job history's folder serves.
An argument is a local path, or a URI such as hdfs:///history. The answer does not change the exit status.`,
		Example: `  gochild explain job.xml
  gochild explain --json hdfs:///tmp/hadoop-yarn/staging/history/done`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			site, err := loadConf("")
			if err != nil {
				return err
			}
			files := fsys.New(site, fsys.Options{Patience: cmd.Context()})
			defer files.Close()
			report := explanation{Jobs: []jobVerdict{}, Summary: summary{Reasons: []reasonCount{}}}
			var failures []error
			for _, arg := range args {
				paths, err := findJobFiles(files, arg)
				failures = append(failures, err)
				for _, path := range paths {
					if err := cmd.Context().Err(); err != nil {
						return err
					}
					failures = append(failures, report.add(files, path))
				}
			}
			slices.SortStableFunc(report.Summary.Reasons, func(a, b reasonCount) int { return cmp.Compare(b.Jobs, a.Jobs) })
			if asJSON {
				err = json.NewEncoder(cmd.OutOrStdout()).Encode(report)
			} else {
				_, err = io.WriteString(cmd.OutOrStdout(), report.String())
			}
			if err := errors.Join(append(failures, err)...); err != nil {
				return errors.New(err.Error()) // a file that we cannot read is a failure, whatever the cause
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object, with the jobs and the summary")
	return cmd
}

func isURI(arg string) bool { return strings.Contains(arg, "://") || strings.HasPrefix(arg, "file:") }

// findJobFiles returns arg if it is a file, and else the job configurations below it.
func findJobFiles(files *fsys.Files, arg string) (paths []string, err error) {
	if isURI(arg) {
		paths, err = findRemote(files, arg)
	} else if info, statErr := os.Stat(arg); statErr != nil {
		return nil, statErr
	} else if !info.IsDir() {
		return []string{arg}, nil
	} else {
		err = filepath.WalkDir(arg+string(filepath.Separator), func(path string, entry os.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && isJobFile(entry.Name()) {
				paths = append(paths, path)
			}
			return err
		})
	}
	if err == nil && paths == nil {
		err = fmt.Errorf("%s holds no job's .xml file", arg)
	}
	return paths, err
}

func findRemote(files *fsys.Files, uri string) (paths []string, err error) {
	if status, err := files.Stat(uri); err != nil {
		return nil, err
	} else if !status.IsDir {
		return []string{uri}, nil
	}
	entries, err := files.List(uri)
	for _, entry := range entries {
		if entry.IsDir {
			below, belowErr := findRemote(files, entry.Path)
			paths, err = append(paths, below...), errors.Join(err, belowErr)
		} else if isJobFile(fsys.Base(entry.Path)) {
			paths = append(paths, entry.Path)
		}
	}
	return paths, err
}

func isJobFile(name string) bool {
	return strings.HasSuffix(name, ".xml") && !strings.HasPrefix(name, ".") &&
		!strings.HasSuffix(name, "-site.xml") && !strings.HasSuffix(name, "-default.xml")
}

func readJob(files *fsys.Files, path string) (*jobconf.Conf, error) {
	if !isURI(path) {
		return loadConf(path)
	}
	file, err := files.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return jobconf.Read(path, file)
}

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
