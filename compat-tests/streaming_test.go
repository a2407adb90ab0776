//go:build compat

package compat

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gochild/internal/writable"
)

const streamingInput = "11.12.1.2\tb\tc\r\n11.14.2.3\n\n11.11.4.1\t\tx\r11.12.1.1\tcaf\xe9 😀\n\t\n11.14.2.2\tlast"

// shipScript puts a file with no execute bit into the work directory.
func shipScript(t *testing.T, name, content string) {
	t.Helper()
	path := filepath.Join(workDir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.Remove(path) })
}

// streamingCase makes a map of Streaming's options, which are separated by "|".
func streamingCase(t *testing.T, input, options string) mapCase {
	t.Helper()
	return mapCase{Props: streamingProps(t, strings.Split(options, "|")...), Split: wholeFile(tempFile(t, "in", input))}
}

func TestStreamingGuide(t *testing.T) {
	const lib = "org.apache.hadoop.mapred.lib."
	shipScript(t, "tac", "#!/bin/sh\nprintf '%s\\n' \"$0\" \"$@\"\n")
	shipScript(t, "bare", "echo \"no #! in $0\"\n")
	shipScript(t, "archive/bin/run", "#!/bin/sh\ncat archive/words\n")
	shipScript(t, "archive/words", "from\tan archive\n")
	shipScript(t, "aggregate", "#!/bin/sh\nawk '{ print \"LongValueSum:\" NF \"\\t1\"; print \"UniqValueCount:u\\t\" NF }'\n")
	shipScript(t, "variables", `printf '%s\n' "$map_input_file" "$mapreduce_map_input_file" "$map_input_start+$map_input_length" `+
		`"$mapreduce_task_partition $mapred_task_id $mapred_task_is_map" "$A,$B,$my_own__name"`)
	for name, options := range map[string]string{
		"cat":                "-mapper|cat|-numReduceTasks|3",
		"map only":           "-mapper|/bin/cat|-reducer|NONE",
		"wc":                 "-mapper|wc",
		"line ends":          `-mapper|printf 'a\r\nb\rc\n\n\r\r\n\357\273\277d\te\r'`,
		"shipped and quoted": `-mapper|tac  a'b c'"d 'e" '' %41+é\ $HOME *`,
		"no interpreter":     "-mapper|./bare",
		"in an archive":      "-mapper|archive/bin/run",
		"variables":          "-D|my.own-.name=${mapreduce.job.reduces}!|-mapper|variables|-cmdenv|A=1=2|-cmdenv|B=x y",
		"truncated":          "-D|stream.jobconf.truncate.limit=4|-D|my.own-.name=é😀😀|-mapper|variables|-cmdenv|A=uncut value",
		"key fields":         "-D|stream.map.output.field.separator=.|-D|stream.num.map.output.key.fields=3|-mapper|cat",
		"too few fields":     "-D|stream.num.map.output.key.fields=2|-mapper|cat",
		"long separators":    "-D|stream.map.input.field.separator=→1|-D|stream.map.output.field.separator=1.1|-D|stream.map.input.ignoreKey=false|-mapper|cat",
		"key and value":      "-mapper|cat|-inputformat|KeyValueTextInputFormat",
		"n lines":            "-mapper|cat|-inputformat|" + lib + "NLineInputFormat",
		"n lines, no key":    "-D|stream.map.input.ignoreKey=true|-mapper|cat|-inputformat|" + lib + "NLineInputFormat",
		"partitioner and comparator": "-D|stream.map.output.field.separator=.|-D|stream.num.map.output.key.fields=4|-D|map.output.key.field.separator=.|" +
			"-D|mapreduce.partition.keypartitioner.options=-k1,2|-D|mapreduce.partition.keycomparator.options=-k2,2nr -k1|" +
			"-D|mapreduce.job.output.key.comparator.class=" + lib + "KeyFieldBasedComparator|-mapper|grep -a ^11|-numReduceTasks|12|-partitioner|" + lib + "KeyFieldBasedPartitioner",
		"aggregate":    "-mapper|aggregate|-reducer|aggregate",
		"stock mapper": "-mapper|" + lib + "InverseMapper|-inputformat|KeyValueTextInputFormat|-combiner|" + lib + "IdentityReducer|-reducer|cat",
		"field selection": "-D|mapreduce.fieldsel.data.field.separator=1|-D|mapreduce.fieldsel.map.output.key.value.fields.spec=2,1:0-|" +
			"-mapper|" + lib + "FieldSelectionMapReduce|-reducer|cat",
		"combiner":           "-D|stream.num.map.output.key.fields=2|-D|stream.reduce.input.field.separator=:|-mapper|cat|-combiner|sort|-numReduceTasks|2",
		"combiner processes": "-mapper|cat|-combiner|wc -l|-numReduceTasks|16",
		"keyonlytext":        "-io|keyonlytext|-mapper|cat|-combiner|cat",
		"keyonlytext out":    "-D|stream.map.output=keyonlytext|-mapper|cat|-reducer|NONE",
		"rawbytes":           "-io|rawbytes|-mapper|cat|-combiner|cat|-numReduceTasks|2",
		"typedbytes":         "-io|typedbytes|-mapper|cat|-combiner|cat|-numReduceTasks|2",
	} {
		t.Run(name, func(t *testing.T) { sameMap(t, streamingCase(t, streamingInput, options)) })
	}
	t.Run("combined files", func(t *testing.T) {
		task := streamingCase(t, "a\n", "-mapper|variables|-inputformat|"+lib+"CombineTextInputFormat")
		task.Split = append(task.Split, wholeFile(tempFile(t, "second", "bb\n"))...)
		sameMap(t, task)
	})
	t.Run("no input", func(t *testing.T) { sameMap(t, streamingCase(t, "", "-mapper|wc -l")) })
}

func TestStreamingReporterLines(t *testing.T) {
	shipScript(t, "reports", "cat; cat >&2 <<END\n"+strings.ReplaceAll(`say counter:g,c,2
say counter: g,c,+3,,
say counter:g, spaced ,-4
say counter:g,c, 1
say counter:g,c,1,1
say counter:,,7
say counter:g,caf`+"\xe9"+`,1
say counter:`+strings.Repeat("g", 129)+","+strings.Repeat("é", 65)+`,1
say status:busy
reporter:counter:g,other prefix,1
END
`, "say ", "say:"))
	r := sameMap(t, streamingCase(t, "a\n", "-D|stream.stderr.reporter.prefix=say:|-mapper|reports"))
	for _, group := range []string{"g", "", strings.Repeat("g", 127)} {
		if diff := cmp.Diff(r.Java.Counters[group], r.Ours.Counters[group]); diff != "" || len(r.Java.Counters[group]) == 0 {
			t.Errorf("group %q of %v: %s", group, r.Java.Counters, diff)
		}
	}
	for _, stderr := range []string{r.Java.Stderr, r.Ours.Stderr} {
		if !strings.Contains(stderr, "reporter:counter:g,other prefix,1\n") || strings.Contains(stderr, "say:status") {
			t.Errorf("stderr: %s", stderr)
		}
	}
}

func TestStreamingCommandsThatStopEarly(t *testing.T) {
	const lenient = "-D|stream.non.zero.exit.is.failure=false|"
	shipScript(t, "killed", "cat; kill -KILL $$")
	shipScript(t, "crlf", "#!/bin/sh\r\ncat\r\n")
	shipScript(t, "counters", `for i in $(seq 130); do echo reporter:counter:g,$i,1; done >&2`)
	shipScript(t, "early", "head -n 2; sleep 0.2")
	for i, c := range []struct {
		options string
		lines   int
		failure string
	}{
		{"-mapper|head -n 1", 1200, ""},
		{"-mapper|head -n 1", 5000, "Broken pipe"},
		{"-D|stream.minRecWrittenToEnableSkip_=1|-mapper|early", 20000, ""},
		{"-mapper|false", 1, "subprocess failed with code 1"},
		{"-mapper|false", 5000, "subprocess failed with code 1"},
		{lenient + "-mapper|false", 1, ""},
		{lenient + "-mapper|false", 5000, "Broken pipe"},
		{"-mapper|killed", 1, "subprocess failed with code 137"},
		{"-mapper|cat|-combiner|false", 1, "subprocess failed with code 1"},
		{"-mapper|crlf", 1, "CRLF"},
		{"-mapper|no-such-program", 1, "no-such-program"},
		{"-mapper|counters", 1, "too many counters"},
		{"-D|big=" + strings.Repeat("x", 140_000) + "|-mapper|cat", 1, "largest variable is big"},
		{"-D|stream.map.output=rawbytes|-mapper|printf '\\0\\0\\0\\1k'", 1, "ends within a record"},
		{"-D|stream.map.output=rawbytes|-mapper|printf '\\0\\0\\0\\1k\\0\\0\\0\\0\\0\\0'", 1, ""},
		{"-D|stream.map.output=typedbytes|-mapper|printf '\\1k\\11\\11\\1v'", 1, ""},
		{"-D|stream.map.output=typedbytes|-mapper|printf '\\1k\\1v\\377rest'", 1, ""},
		{"-D|stream.map.output=typedbytes|-mapper|cat", 1, "reading TypedBytes"},
	} {
		t.Run(fmt.Sprint(i, " ", c.failure), func(t *testing.T) {
			task := streamingCase(t, strings.Repeat(strings.Repeat(" ", 99)+"\n", c.lines), c.options)
			task.Fails = c.failure != ""
			r := sameMap(t, task)
			if !strings.Contains(r.Ours.Stderr, c.failure) {
				t.Errorf("%q is missing from: %s", c.failure, r.Ours.Stderr)
			}
			if strings.HasPrefix(c.failure, "subprocess") && !strings.Contains(r.Java.Err.Error()+r.Java.Stderr, c.failure) {
				t.Errorf("Java does not say %q: %v", c.failure, r.Java.Err)
			}
		})
	}
}

func TestStreamingGivesEachClassToEachProtocol(t *testing.T) {
	sample := func(class *writable.Type) []byte {
		value := map[*writable.Type][]byte{
			writable.Text: []byte("caf\xe9\n"), writable.Bytes: {0, 255}, writable.TypedBytes: {1, 7}, writable.Boolean: {1},
			writable.VInt: writable.AppendVLong(nil, -300), writable.VarLong: writable.AppendVLong(nil, 1<<40),
		}[class]
		if value == nil {
			value = []byte("\xc1\x23\x45\x67\x89\xab\xcd\xef")[:class.Size]
		}
		return class.AppendSerialized(nil, value)
	}
	for _, protocol := range []string{"text", "rawbytes", "typedbytes"} {
		task := streamingCase(t, "", "-D|stream.map.input="+protocol+"|-mapper|od -tx1|-inputformat|SequenceFileInputFormat")
		for classes := range slices.Chunk(writable.All(), 2) {
			key, value := classes[0], classes[len(classes)-1]
			t.Run(protocol+" "+key.Class, func(t *testing.T) {
				file := sequenceFile{KeyClass: key.Class, ValueClass: value.Class}.bytes(t, [][]byte{sample(key), sample(value)})
				task.Split = wholeFile(tempFile(t, "in", file))
				sameMap(t, task)
			})
		}
	}
}

// appendTypedValue draws a value of typed bytes with the given code.
func appendTypedValue(dst []byte, random *rand.Rand, code byte, depth int) []byte {
	dst = append(dst, code)
	n := random.IntN(5)
	child := func() byte { return []byte{0, 1, 2, 3, 4, 5, 6, 7, 60, 8, 9, 10}[random.IntN(max(9, 12-depth))] }
	switch {
	case writable.TypedWidth(code) > 0:
		for range writable.TypedWidth(code) {
			dst = append(dst, []byte{0, 1, 0x3f, 0x42, 0xc0}[random.IntN(5)])
		}
	case writable.TypedIsSized(code):
		dst = writable.Bytes.AppendSerialized(dst, []byte([]string{"", "a", "\uFFEE", "😀", "b\xff"}[n]))
	case code == writable.TypedCodeList:
		for range n {
			dst = appendTypedValue(dst, random, child(), depth+1)
		}
		dst = append(dst, writable.TypedCodeMarker)
	default:
		dst = binary.BigEndian.AppendUint32(dst, uint32(n))
		keyCode := byte(random.IntN(writable.TypedCodeVector))
		for range n {
			if code == writable.TypedCodeMap {
				dst = appendTypedValue(dst, random, keyCode, depth+1)
			}
			dst = appendTypedValue(dst, random, child(), depth+1)
		}
	}
	return dst
}

func TestStreamingTypedBytesAreSortedAndPrinted(t *testing.T) {
	var values []byte
	random := rand.New(rand.NewPCG(5, 5))
	for i := range 2000 {
		values = appendTypedValue(values, random, byte(i%11), 0)
	}
	options := "-D|stream.map.output=typedbytes|-mapper|cat " + tempFile(t, "values", values) + "|-numReduceTasks|"
	sameMap(t, streamingCase(t, "", options+"3"))
	sameMap(t, streamingCase(t, "", options+"0"))
}

func TestStreamingEnvironmentIsJavas(t *testing.T) {
	r := runBoth(t, streamingCase(t, "a\n", "-D|mapred.job.name=an old name|-mapper|env"))
	variables := func(side mapRun) (all []string) {
		for _, record := range r.records(t, side) {
			// The oracle gives Java a local directory of its own.
			if line, _ := writable.Text.Bare(record.Key); !bytes.Contains(line, []byte("_local_dir=")) {
				all = append(all, string(line))
			}
		}
		return all
	}
	if diff := cmp.Diff(variables(r.Java), variables(r.Ours)); diff != "" || !slices.Contains(variables(r.Ours), "mapreduce_job_name=an old name") {
		t.Errorf("(-Java +gochild)\n%s", diff)
	}
}

func TestStreamingReducers(t *testing.T) {
	input := tempFile(t, "in", "a.1\tx\nb.2\ty\na.1\tx\ncaf\xe9\n\n")
	shipScript(t, "counts", "wc -l; echo reporter:counter:g,runs,1 >&2")
	for name, options := range map[string]string{
		"cat":         "-mapper|cat|-reducer|cat|-numReduceTasks|2",
		"no input":    "-mapper|head -n 1|-reducer|sh " + filepath.Join(workDir, "counts") + "|-numReduceTasks|3",
		"separators":  "-D|stream.reduce.input.field.separator=..|-D|stream.reduce.output.field.separator=.|-D|stream.num.reduce.output.key.fields=2|-mapper|cat|-reducer|cat",
		"combiner":    "-mapper|cat|-combiner|uniq|-reducer|uniq -c",
		"variables":   "-mapper|cat|-reducer|printenv mapred_task_partition mapreduce_task_ismap A|-cmdenv|A=1",
		"keyonlytext": "-D|stream.reduce.input=keyonlytext|-D|stream.reduce.output=keyonlytext|-mapper|cat|-reducer|cat",
		"rawbytes":    "-io|rawbytes|-mapper|cat|-reducer|cat",
		"typedbytes":  "-io|typedbytes|-mapper|cat|-reducer|cat",
	} {
		t.Run(name, func(t *testing.T) {
			javaDir, ourDir := filepath.Join(t.TempDir(), "java"), filepath.Join(t.TempDir(), "ours")
			args := slices.Clip(append(strings.Split("-D|mapreduce.client.completion.pollinterval=20|"+options, "|"), "-input", input, "-output"))
			if _, err := javaStreaming(t, append(args, javaDir)...); err != nil {
				t.Fatal(err)
			}
			if log, err := gochildCommand(t, slices.Concat([]string{"run"}, args, []string{ourDir})...).CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, log)
			}
			sameParts(t, javaDir, ourDir)
		})
	}
}
