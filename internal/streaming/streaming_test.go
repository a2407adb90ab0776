package streaming

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gochild/internal/counters"
	"gochild/internal/handover"
	"gochild/internal/record"
)

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%.3000s", diff)
	}
}

func TestSplitArgs(t *testing.T) {
	for line, want := range map[string][]string{
		`  a  b `:           {"a", "b"},
		`sh -c 'a "b" c'`:   {"sh", "-c", `a "b" c`},
		`--x="it's" '' ""y`: {"--x=", "it's", "y"},
		"a\\ b\tc":          {`a\`, "b\tc"},
		`a 'open b`:         {"a", "open b"},
	} {
		same(t, splitArgs(line), want)
	}
}

func TestSettingsThatNeedTheJVM(t *testing.T) {
	for _, setting := range []string{
		mapCommand + "=%zz", mapCommand + "=''", "stream.map.input.writer.class=my.Writer",
		"stream.map.output.reader.class=my.Reader", "mapred.map.runner.class=org.apache.hadoop.mapred.MapRunner",
	} {
		_, err := NewMapper(newTrial(t, "cat", setting).Conf)
		if reasons := handover.Reasons(err); len(reasons) != 1 || !strings.HasPrefix(setting, reasons[0].Property+"=") {
			t.Errorf("%s: %v", setting, err)
		}
	}
}

func TestMapperInputAndOutput(t *testing.T) {
	const nLines = "mapred.input.format.class=org.apache.hadoop.mapred.lib.NLineInputFormat"
	for _, c := range []struct {
		settings []string
		want     pair
	}{
		{nil, pair{"a", "b\tc::d"}},
		{[]string{nLines}, pair{"k", "a\tb\tc::d"}},
		{[]string{nLines, "stream.map.input.ignoreKey=true"}, pair{"a", "b\tc::d"}},
		{[]string{nLines, "stream.map.input.field.separator=::", "stream.map.output.field.separator=::", "stream.num.map.output.key.fields=2"}, pair{"k::a\tb\tc", "d"}},
		{[]string{"stream.num.map.output.key.fields=3"}, pair{"a\tb\tc::d", ""}},
		{[]string{"stream.num.map.output.key.fields=0"}, pair{"a", "b\tc::d"}},
		{[]string{"stream.map.input.writer.class=" + keyOnlyText.class("InputWriter")}, pair{"k", ""}},
		{[]string{"stream.map.output.reader.class=" + keyOnlyText.class("OutputReader")}, pair{"a\tb\tc::d", ""}},
	} {
		same(t, newTrial(t, "cat", c.settings...).mustMap(pairs{{"k", "a\tb\tc::d"}}), pairs{c.want})
	}
	same(t, scriptTrial(t, `printf 'a\r\nb\rc\n\nd\te'`).mustMap(nil), pairs{{"a", ""}, {"b", ""}, {"c", ""}, {"", ""}, {"d", "e"}})
}

func TestRecordsOfEverySizePassThrough(t *testing.T) {
	var in pairs
	for size := 0; size < 3<<20; size += 1 + size/2 {
		in = append(in, pair{fmt.Sprint(size), strings.Repeat("v", size)})
	}
	if got := newTrial(t, "cat").mustReduce(NewReducer, in); !slices.Equal(got, in) {
		t.Error("cat changed the records")
	}
}

func TestReducers(t *testing.T) {
	in := pairs{{"a", "1"}, {"a", "2"}, {"b", ""}}
	settings := []string{"stream.reduce.input.field.separator=,", "stream.num.map.output.key.fields=2"}
	same(t, newTrial(t, `tr , \t`, settings...).mustReduce(NewCombiner, in), in)
	same(t, newTrial(t, "NONE").mustReduce(NewReducer, in), in)

	r := scriptTrial(t, "wc -l; echo reporter:counter:g,c,1 >&2; echo ran >&2")
	same(t, r.mustReduce(NewReducer, nil), nil)
	same(t, r.stderr.String(), "ran\n")
	same(t, len(r.Counters.Snapshot()), 0)
}

func TestShippedProgramComesBeforePathAndNeedsNoExecuteBit(t *testing.T) {
	for _, head := range []string{"#!/bin/sh\n", ""} {
		r := newTrial(t, "cat 'a b'")
		r.ship("cat", head+`echo "$0 $1"`)
		same(t, r.mustMap(nil), pairs{{r.WorkDir + "/./cat a b", ""}})
	}
}

func TestExtremeSettingsTakeLittleTime(t *testing.T) {
	r := newTrial(t, "cat", "stream.map.output.field.separator=", "stream.num.map.output.key.fields=2000000000")
	same(t, len(r.mustMap(kibibytes(1000))), 1000)

	r = newTrial(t, "cat", "long="+strings.Repeat("x", 1<<20))
	for n := 1; n < 2000; n++ {
		r.Conf.Set(strings.Repeat("p", n), "${long}${long}")
	}
	_, err := r.tryMap(nil)
	mustContain(t, err, "expand to more than 64 MiB")
}

func TestEnvironment(t *testing.T) {
	r := newTrial(t, "env", "mapreduce.map.input.file=f", "my.größe😀=${other}!", "other=é😀😀", "HOME=conf", "long=123456",
		truncateLimit+"=4", "stream.addenvironment=A=1=2 skipped HOME=cmdenv TMPDIR=lost E=")
	env, err := environment([]string{"HOME=inherited", "KEPT=whole value", "LINES=1\nB=2"}, r.Conf, r.Log)
	same(t, err, nil)
	for _, want := range []string{
		"map_input_file=f", "mapreduce_map_input_file=f", "my_gr__e__=é😀?", "long=1234", "A=1=2", "E=",
		"HOME=cmdenv", "KEPT=whole value", "LINES=1", "B=2", "TMPDIR=" + os.TempDir(),
	} {
		name, _, _ := strings.Cut(want, "=")
		same(t, slices.DeleteFunc(slices.Clone(env), func(v string) bool { return !strings.HasPrefix(v, name+"=") }), []string{want})
	}
}

func TestReporterLines(t *testing.T) {
	long := strings.Repeat("n", 65)
	r := scriptTrial(t, `cat >&2 <<END
reporter:counter:g,c,2
reporter:counter: g,c,+3,,
reporter:counter:g,c, 1
reporter:counter:g,c,1,1
reporter:counter:g,`+long+`,-1
reporter:counter:`+counters.TaskGroup+`,NEW,1
reporter:status:  busy now
reporter:other
plain
END
echo record`, "mapreduce.task.max.status.length=6")
	r.mustMap(nil)
	same(t, r.Counters.ByGroup(), map[string]map[string]int64{"g": {"c": 5, long[:63]: -1}})
	same(t, r.Status(), "busy n")
	same(t, r.stderr.String(), "plain\n")
	same(t, strings.Count(r.log.String(), "Cannot parse"), 3)
}

func TestEndlessLineOfStderrIsLoggedInPieces(t *testing.T) {
	r := newTrial(t, "unused")
	const size = 5 * longestLogLine
	same(t, newReporter(r.Task, newReportSettings(r.Conf), true).consume(strings.NewReader(strings.Repeat("x", size))), nil)
	same(t, strings.Count(r.stderr.String(), "x"), size)
	same(t, strings.Count(r.stderr.String(), "\n"), 5)
}

func TestCounterLimits(t *testing.T) {
	const script = `for i in $(seq %d); do echo "reporter:counter:%s,1" >&2; done`
	scriptTrial(t, fmt.Sprintf(script, 120, "g,$i")).mustMap(nil)
	_, err := scriptTrial(t, fmt.Sprintf(script, 121, "g,$i")+"; sleep 1000").tryMap(nil)
	mustContain(t, err, "too many counters: 121 max=120")
	_, err = scriptTrial(t, fmt.Sprintf(script, 51, "$i,c")).tryMap(nil)
	mustContain(t, err, "too many counter groups: 51 max=50")
}

func TestFailureSaysWhy(t *testing.T) {
	r := scriptTrial(t, "cat; seq 5000 >&2; exit 3", "mapreduce.map.input.file=file:/in", "mapreduce.map.input.start=5", "mapreduce.map.input.length=7")
	_, err := r.tryMap(pairs{{"", "private"}, {"", "private"}})
	mustContain(t, err, "subprocess failed with code 3\n", "mapper: sh script", "split: file:/in:5+7", "2 sent, 2 received", "4999\n    5000")
	if text := fmt.Sprint(err) + r.log.String(); strings.Contains(text, "private") || len(text) > 8<<10 {
		t.Errorf("says too much: %s", text)
	}
	_, err = scriptTrial(t, "kill -KILL $$").tryMap(kibibytes(4000))
	mustContain(t, err, "subprocess failed with code 137 (SIGKILL")
	_, err = scriptTrial(t, `printf '\0\0\0\7ab'; exit 2`, "stream.map.output.reader.class="+rawBytes.class("OutputReader")).tryMap(nil)
	mustContain(t, err, "subprocess failed with code 2")
}

func TestPlainCauses(t *testing.T) {
	for script, cause := range map[string]string{
		"#!/bin/sh\r\ncat\r\n":          "job has CRLF after its #! line",
		"#!/usr/bin/env sh\r\ncat\r\n":  "job has CRLF after its #! line",
		"#!/no/python\n":                "the interpreter /no/python, which job names after #!, does not exist",
		"#!/usr/bin/env no-python\n":    "the interpreter no-python, which job names after #!, is not on PATH",
		"\uFEFF#!/bin/sh\nexit 1\n":     "byte order mark",
		"#!/bin/sh\nno-such-program \n": "no-such-program: ",
	} {
		r := newTrial(t, "job")
		r.ship("job", script)
		_, err := r.tryMap(nil)
		mustContain(t, err, cause)
	}
	_, err := newTrial(t, "no-such-program").tryMap(nil)
	mustContain(t, err, "neither in the work directory nor on PATH")

	_, err = newTrial(t, "cat | no-such-file").tryMap(nil)
	mustContain(t, err, "| is only an argument")
	python := newTrial(t, "job.py")
	python.ship("job.py", "print(1)\n")
	_, err = python.tryMap(nil)
	mustContain(t, err, "job.py has no #! line")

	plain := filepath.Join(t.TempDir(), "plain")
	same(t, os.WriteFile(plain, nil, 0o644), nil)
	_, err = newTrial(t, plain).tryMap(nil)
	mustContain(t, err, "is not executable")

	inputs := "mapreduce.input.fileinputformat.inputdir=" + strings.Repeat("/input,", 1<<20)
	_, err = newTrial(t, "true", inputs).tryMap(nil)
	mustContain(t, err, "largest variable is mapred", "input", truncateLimit)
	newTrial(t, "true", inputs, truncateLimit+"=20000").mustMap(nil)
}

func TestUnreadInput(t *testing.T) {
	const lenient, enough = "stream.non.zero.exit.is.failure=false", "stream.minRecWrittenToEnableSkip_="
	for _, c := range []struct {
		script, setting string
		kib             int
		failure         string
	}{
		{"head -n 1", "", 128, ""},
		{"head -c 4000000 >/dev/null", "", 4000, ""},
		{"head -n 1", "", 500, "before it had read its input"},
		{"head -n 1", "", 4000, "before it had read its input"},
		{"exec <&-; sleep 0.1", "", 4000, "before it had read its input"},
		{"exit 1", "", 1, "code 1"},
		{"exit 1", lenient, 1, ""},
		{"exit 1", lenient, 4000, "Broken pipe"},
		{"head -n 2", enough + "2", 4000, ""},
		{"head -n 2", enough + "3", 4000, "Broken pipe"},
	} {
		t.Run(c.script, func(t *testing.T) {
			t.Parallel()
			_, err := scriptTrial(t, c.script, strings.Fields(c.setting)...).tryMap(kibibytes(c.kib))
			if c.failure == "" && err != nil {
				t.Error(err)
			}
			mustContain(t, err, c.failure)
		})
	}
}

func TestNoUseOfThePipesDeadlocks(t *testing.T) {
	for script, records := range map[string]int{
		"seq 300000; cat >/dev/null":     300000,
		"seq 300000 >&2; cat":            3000,
		"exec >&- 2>&-; cat >/dev/null":  0,
		"tee /dev/stderr":                3000,
		"cat >all; cat all all":          6000,
		"cat /dev/stdin >/dev/stdout":    3000,
		"cat; (sleep 0.2; echo late) & ": 3001,
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			same(t, len(scriptTrial(t, script).mustMap(kibibytes(3000))), records)
		})
	}
}

type failingReader struct{ err error }

func (r failingReader) Next() (key, value []byte, err error) { return nil, nil, r.err }

func TestErrorsOfTheEngineEndTheCommand(t *testing.T) {
	fault := errors.New("disk fault")
	in := kibibytes(4000)
	err := scriptTrial(t, "trap '' TERM; yes").mapTo(&in, record.WriterFunc(func(_, _ []byte) error { return fault }))
	same(t, errors.Is(err, fault), true)

	err = newTrial(t, "yes").mapTo(&in, record.WriterFunc(func(_, _ []byte) error { panic("a bug") }))
	mustContain(t, err, "panic: a bug")

	fault = fmt.Errorf("connection cut: %w", io.EOF)
	r := scriptTrial(t, "cat; echo saw the end >&2")
	same(t, errors.Is(r.mapTo(failingReader{fault}, new(pairs)), fault), true)
	same(t, r.stderr.String(), "")
}
