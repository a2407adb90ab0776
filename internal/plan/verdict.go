package plan

import (
	"fmt"
	"strings"

	"gochild/internal/fsys"
	"gochild/internal/handover"
	"gochild/jobconf"
)

// Runner is where a job's tasks of one kind run.
type Runner string

// The runners.
const (
	Native  Runner = "native"
	JVM     Runner = "jvm"
	NoTasks Runner = "none"
)

// Verdict is what a job's configuration alone tells of its maps or of its reduces.
type Verdict struct {
	Runner Runner `json:"runs"`
	// Reasons say why the runner is the JVM.
	Reasons []*handover.Reason `json:"reasons,omitempty"`
	// Conditions are checked when a native task starts. It goes to the JVM if one fails.
	Conditions []string `json:"conditions,omitempty"`
}

// Explain foretells where a job's tasks run on a cluster.
func Explain(conf *jobconf.Conf) (maps, reduces Verdict) {
	mapConf := conf.Clone()
	m, err := ForMap(mapConf, Options{})
	maps = verdict(mapConf, "map", err, checkInputPaths(mapConf))
	if maps.Runner == Native {
		maps.Conditions = append(m.conditions(), commonConditions(conf, m.commitDir, m.examples)...)
	}
	if conf.Int(reducesName, 1) == 0 {
		return maps, Verdict{Runner: NoTasks}
	}
	reduceConf := conf.Clone()
	r, err := ForReduce(reduceConf, Options{})
	reduces = verdict(reduceConf, "reduce", err)
	if reduces.Runner == Native {
		reduces.Conditions = commonConditions(conf, r.commitDir, r.examples)
	}
	return maps, reduces
}

func verdict(conf *jobconf.Conf, kind string, errs ...error) Verdict {
	var reasons []*handover.Reason
	for _, err := range append(errs, CheckRetry(conf, kind)) {
		reasons = append(reasons, asReasons(err)...)
	}
	if reasons == nil {
		return Verdict{Runner: Native}
	}
	return Verdict{Runner: JVM, Reasons: reasons}
}

// asReasons counts a wrong value as a reason too: on a cluster, Java is left to complain of it.
func asReasons(err error) (reasons []*handover.Reason) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, inner := range joined.Unwrap() {
			reasons = append(reasons, asReasons(inner)...)
		}
		return reasons
	}
	if reasons = handover.Reasons(err); reasons != nil || err == nil {
		return reasons
	}
	if property, text, ok := strings.Cut(err.Error(), ": "); ok && !strings.Contains(property, " ") {
		return []*handover.Reason{{Property: property, Text: text}}
	}
	return []*handover.Reason{{Text: err.Error()}}
}

// IsStrict reports whether the job would rather fail than go to the JVM. Switching gochild off overrides that.
func IsStrict(conf *jobconf.Conf) bool {
	return conf.Bool("gochild.strict", false) && conf.Bool(enabledName, true)
}

// CheckRetry returns a reason if a fault of ours would fail the job, because a task of the kind,
// "map" or "reduce", gets no second attempt.
func CheckRetry(conf *jobconf.Conf, kind string) error {
	property := "mapreduce." + kind + ".maxattempts"
	if conf.Int(property, 4) < 2 && !IsStrict(conf) {
		return handover.Because(property, "the job allows no second attempt, which a fault of gochild's would need")
	}
	return nil
}

func checkInputPaths(conf *jobconf.Conf) error {
	const property = "mapreduce.input.fileinputformat.inputdir"
	files := fsys.New(conf, fsys.Options{})
	for _, path := range conf.Strings(property) {
		if err := files.CheckSupported(path); handover.Reasons(err) != nil {
			return blame(property, err)
		}
	}
	return nil
}

func (m *Map) conditions() []string {
	conditions := []string{"the split's files are not erasure coded or in an encryption zone"}
	if _, known := m.Input.Types(); known {
		return append(conditions, "their names end in no suffix of a codec that gochild lacks")
	}
	return append(conditions, "their headers name a codec and classes that gochild has, and that suit the mapper")
}

func commonConditions(conf *jobconf.Conf, outputDir string, examples []slot) (conditions []string) {
	if outputDir != "" {
		conditions = append(conditions, "the output folder is not erasure coded or in an encryption zone")
	}
	jar := conf.Get(JobJar, "")
	if _, checked := onThisMachine(jar); !checked && !conf.Bool(trustJars, false) {
		if jar != "" {
			conditions = append(conditions, "the job's jars hold no class in Hadoop's packages but a release's, and register no codec")
		}
		for _, s := range examples {
			conditions = append(conditions, fmt.Sprintf("the job's %s is that of a known Hadoop release", s.class))
		}
	}
	if conf.Bool("mapreduce.job.ubertask.enable", false) {
		conditions = append(conditions, "the job is too large for uber mode, which runs tasks in the master's JVM")
	}
	return conditions
}
