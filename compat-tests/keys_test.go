//go:build compat

package compat

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gochild/internal/fsys"
	"gochild/internal/javaregex"
	"gochild/internal/plan"
	"gochild/internal/record"
	"gochild/internal/writable"
	"gochild/internal/writable/keytest"
	"gochild/jobconf"
)

var keyRounds = flag.Int("key-rounds", 1, "multiplies the random cases of the TestKey tests")

const (
	keyComparatorClass = "mapreduce.job.output.key.comparator.class"
	keyFieldComparator = "org.apache.hadoop.mapred.lib.KeyFieldBasedComparator"
	keyFieldOptions    = "mapreduce.partition.keycomparator.options"
	keyFieldSeparator  = "mapreduce.map.output.key.field.separator"
	keyPartitioner     = "mapreduce.job.partitioner.class"
	keyPartitioners    = "org.apache.hadoop.mapreduce.lib.partition."
)

// keyJob is a new-API job with keys of the given type, and settings given as names and values in turn.
func keyJob(key *writable.Type, settings ...string) props {
	p := props{
		"mapred.mapper.new-api": "true", "mapred.reducer.new-api": "true", "mapreduce.job.reduces": "7",
		"mapreduce.map.output.key.class": key.Class, "mapreduce.map.output.value.class": writable.Text.Class,
	}
	for ; len(settings) > 0; settings = settings[2:] {
		p[settings[0]] = settings[1]
	}
	return p
}

func askAboutKeys(t *testing.T, question string, p props, key *writable.Type, keys [][]byte) [][]byte {
	t.Helper()
	var serialized [][]byte
	for _, k := range keys {
		serialized = append(serialized, key.AppendSerialized(nil, k))
	}
	return probeFields(t, "KeyProbe", serialized, jobArgs(p, "ask="+question)...)
}

func drawKeys(n int, draw func() []byte) (keys [][]byte) {
	for range n {
		keys = append(keys, draw())
	}
	return keys
}

// keyPlan plans a map over a SequenceFile, whose types suit any job, with an identity combiner of
// the new or the old API.
func keyPlan(t *testing.T, p props, newAPI bool) *plan.Map {
	t.Helper()
	conf := jobconf.New()
	for name, value := range p {
		conf.Set(name, value)
	}
	conf.Set("mapreduce.job.inputformat.class", "org.apache.hadoop.mapreduce.lib.input.SequenceFileInputFormat")
	if newAPI {
		conf.Set("mapreduce.job.combine.class", "org.apache.hadoop.mapreduce.Reducer")
	} else {
		conf.Set("mapred.combiner.class", "org.apache.hadoop.mapred.lib.IdentityReducer")
	}
	files := fsys.New(conf, fsys.Options{})
	defer files.Close()
	m, err := plan.ForMap(conf, plan.Options{Files: files, WorkDir: workDir})
	if err != nil {
		t.Fatalf("%v\n%q", err, p)
	}
	return m
}

func TestKeyHashesAndStrings(t *testing.T) {
	for _, key := range keytest.Keyed() {
		s, n := keytest.New(1), 500
		if key == writable.Text || key == writable.Float || key == writable.Double {
			n = 30000 * *keyRounds
		}
		keys := drawKeys(n, func() []byte { return s.Value(key) })
		for i, want := range askAboutKeys(t, "describe", keyJob(key), key, keys) {
			if got := fmt.Sprintf("%d %s", key.Hash(keys[i]), key.AppendString(nil, keys[i])); got != string(want) {
				t.Fatalf("%s %x: got %q, want %q", key.Class, keys[i], got, want)
			}
		}
	}
}

// sameComparisons requires each API's groups to be Java's, and so too the sign of each comparison
// that ordered picks, given Java's sign.
func sameComparisons(t *testing.T, p props, key *writable.Type, keys [][]byte, ordered func(a, b []byte, sign int) bool) {
	t.Helper()
	tables := askAboutKeys(t, "compare", p, key, keys)
	inNew, inOld := keyPlan(t, p, true).Shuffle, keyPlan(t, p, false).Shuffle
	together := func(g record.Grouping, a, b []byte) bool {
		return g.Same == nil && bytes.Equal(a, b) || g.Same != nil && g.Same(a, b)
	}
	for i := range tables[0] {
		a, b, want := keys[i/len(keys)], keys[i%len(keys)], int(int8(tables[0][i]))
		switch got := cmp.Compare(inNew.Order.Compare(a, b), 0); {
		case got != want && ordered(a, b, want):
			t.Fatalf("%q against %q gives %d, want %d\n%q", a, b, got, want, p)
		case together(inNew.CombineGrouping, a, b) != (want == 0):
			t.Fatalf("the new API groups %q and %q: %v in Java\n%q", a, b, want == 0, p)
		case together(inOld.CombineGrouping, a, b) != (tables[1][i] == 0):
			t.Fatalf("the old API groups %q and %q: %v in Java\n%q", a, b, tables[1][i] == 0, p)
		}
	}
}

func everyPair(_, _ []byte, _ int) bool { return true }

func TestKeyNaturalOrders(t *testing.T) {
	s := keytest.New(2)
	for _, key := range keytest.Keyed() {
		keys := drawKeys(120, func() []byte { return s.Value(key) })
		sameComparisons(t, keyJob(key), key, keys, everyPair)
		if key != writable.VInt && key != writable.VarLong {
			sameComparisons(t, keyJob(key, keyComparatorClass, key.Class+"$Comparator"), key, keys, everyPair)
		}
		if key == writable.Long {
			sameComparisons(t, keyJob(key, keyComparatorClass, key.Class+"$DecreasingComparator"), key, keys, everyPair)
		}
	}
}

func keyFieldJob(options, separator string) props {
	return keyJob(writable.Text, keyComparatorClass, keyFieldComparator, keyFieldOptions, options, keyFieldSeparator, separator)
}

func TestKeyFieldsWithAnyOptions(t *testing.T) {
	s := keytest.New(3)
	for range 150 * *keyRounds {
		options, separator := s.FieldOptions(), s.Separator()
		keys := drawKeys(60, func() []byte { return s.FieldKey(separator) })
		p := keyFieldJob(options, separator)
		// A key that Java finds equal to itself has every field.
		same := keyPlan(t, p, true).Shuffle.Order.Same
		sameComparisons(t, p, writable.Text, keys, func(a, b []byte, _ int) bool {
			return same == nil || !strings.Contains(options, "n") && (same(a, a) || same(b, b))
		})
	}
}

func TestKeyFieldsWithNumbers(t *testing.T) {
	s := keytest.New(4)
	numbers := map[string]func() string{
		"plain": func() string {
			return s.OneOf("", "-") + s.OneOf("0", "1", "9", "10", "19", "100", strings.Repeat("7", 130)) + s.OneOf("", "."+s.Join(3, "0", "1", "5"))
		},
		"padded integers": func() string { return s.OneOf("", "-") + s.Join(2, "0", "1") + s.OneOf("0", "2") },
		"words and units": func() string { return s.Join(2, "0", "1", "2") + s.Join(2, "x", "y", " ", "\r", "é", "+") },
		"addresses":       func() string { return "1." + s.OneOf("1", "2", "12") + "." + s.OneOf("1", "3", "21") },
	}
	for _, name := range []string{"plain", "padded integers", "words and units", "addresses"} {
		keys := drawKeys(150, func() []byte { return []byte(numbers[name]() + "\t" + numbers[name]() + "\t" + s.OneOf("a", "b")) })
		for _, options := range []string{"-k2,2nr -k1,1", "-k1,1n -k3", "-nr -k2,2 -k1,1"} {
			sameComparisons(t, keyFieldJob(options, "\t"), writable.Text, keys, everyPair)
		}
	}
}

func TestKeyFieldsKeepEveryPairThatJavaOrders(t *testing.T) {
	s := keytest.New(5)
	for range 3 * *keyRounds {
		keys := drawKeys(400, func() []byte { return append(s.FieldKey(","), '\t') })
		keys = slices.DeleteFunc(keys, func(key []byte) bool {
			afterZeros := bytes.TrimLeft(key, "-0.")
			return key[0] == '-' && (afterZeros[0] < '1' || afterZeros[0] > '9')
		})
		sameComparisons(t, keyFieldJob("-k1,1n", "\t"), writable.Text, keys, func(_, _ []byte, sign int) bool { return sign != 0 })
	}
}

func samePartitions(t *testing.T, p props, key *writable.Type, keys [][]byte) {
	t.Helper()
	partition := keyPlan(t, p, true).Partitioner
	for i, want := range askAboutKeys(t, "partition", p, key, keys) {
		if got := partition(keys[i]); strconv.Itoa(got) != string(want) {
			t.Fatalf("%q goes to %d, want %s\n%q", keys[i], got, want, p)
		}
	}
}

func TestKeyHashingPartitioners(t *testing.T) {
	const byFields = keyPartitioners + "KeyFieldBasedPartitioner"
	s := keytest.New(6)
	for _, key := range keytest.Keyed() {
		keys := drawKeys(300, func() []byte { return s.Value(key) })
		samePartitions(t, keyJob(key, "mapreduce.job.reduces", s.OneOf("2", "16", "5000", "4194301")), key, keys)
		if key != writable.Float && key != writable.Double {
			samePartitions(t, keyJob(key, keyPartitioner, byFields), key, keys)
			samePartitions(t, keyJob(key, keyPartitioner, byFields, "mapreduce.partition.keypartitioner.options", "-k1.2"), key, keys)
		}
	}
	for range 80 * *keyRounds {
		separator := s.Separator()
		keys := drawKeys(100, func() []byte { return []byte(s.OneOf(s.Text(), string(s.FieldKey(separator)))) })
		p := keyJob(writable.Text, keyPartitioner, byFields, keyFieldSeparator, separator, "mapred.text.key.partitioner.options", s.FieldOptions())
		if s.IntN(5) == 0 {
			p["num.key.fields.for.partition"] = s.OneOf("0", "1", "2", "-1")
		}
		samePartitions(t, p, writable.Text, keys)
		offset := func() string { return strconv.Itoa(s.IntN(13) - 6) }
		samePartitions(t, keyJob(writable.Bytes, keyPartitioner, keyPartitioners+"BinaryPartitioner",
			"mapreduce.partition.binarypartitioner.left.offset", offset(), "mapreduce.partition.binarypartitioner.right.offset", offset()), writable.Bytes, keys)
	}
}

func drawEdgeKey(s keytest.Source) []byte {
	return []byte(s.OneOf("", "", "shared prefix") + s.Join(4, "\x00", "\x01", "a", "b", "\xfd", "\xfe", "\xff"))
}

func TestKeyTotalOrderPartitioner(t *testing.T) {
	s := keytest.New(7)
	for range 40 * *keyRounds {
		key := []*writable.Type{writable.Text, writable.Bytes, writable.Text, writable.Long, writable.Double}[s.IntN(5)]
		keys := drawKeys(500, func() []byte {
			if key.Size == writable.Variable {
				return drawEdgeKey(s)
			}
			return s.Value(key)
		})
		splits := slices.SortedFunc(slices.Values(keys[:1+s.IntN(60)]), key.Compare)
		splits = slices.CompactFunc(splits, func(a, b []byte) bool { return key.Compare(a, b) == 0 })
		p := keyJob(key, keyPartitioner, keyPartitioners+"TotalOrderPartitioner", "mapreduce.job.reduces", fmt.Sprint(len(splits)+1),
			"mapreduce.totalorderpartitioner.naturalorder", s.OneOf("true", "true", "false"),
			"mapreduce.totalorderpartitioner.trie.maxdepth", s.OneOf("200", "200", "2", "0"))
		if key == writable.Long && s.IntN(2) == 0 {
			p[keyComparatorClass] = key.Class + "$DecreasingComparator"
			slices.Reverse(splits)
		} else if key == writable.Text && s.IntN(2) == 0 {
			p[keyComparatorClass], p[keyFieldOptions] = keyFieldComparator, "-r"
		}
		var records [][]byte
		for _, split := range splits {
			records = append(records, key.AppendSerialized(nil, split), nil)
		}
		file := sequenceFile{KeyClass: key.Class, ValueClass: writable.Null.Class, Compression: s.OneOf("NONE", "RECORD", "BLOCK")}
		p["mapreduce.totalorderpartitioner.path"] = tempFile(t, "splits", file.bytes(t, records))
		samePartitions(t, p, key, keys)
	}
}

func TestKeyTeraSortPartitioners(t *testing.T) {
	const teraSort = "org.apache.hadoop.examples.terasort.TeraSort$"
	s, list := keytest.New(8), filepath.Join(workDir, "_partition.lst")
	defer os.Remove(list)
	for range 10 * *keyRounds {
		keys := drawKeys(500, func() []byte { return drawEdgeKey(s) })
		splits := slices.SortedFunc(slices.Values(keys[:1+s.IntN(60)]), bytes.Compare)
		var data []byte
		for _, split := range splits {
			data = writable.Text.AppendSerialized(data, split)
		}
		if err := os.WriteFile(list, data, 0o644); err != nil {
			t.Fatal(err)
		}
		for _, class := range []string{"TotalOrderPartitioner", "SimplePartitioner"} {
			samePartitions(t, keyJob(writable.Text, keyPartitioner, teraSort+class, "mapreduce.job.reduces", fmt.Sprint(len(splits)+1)), writable.Text, keys)
		}
	}
}

func drawPattern(s keytest.Source, depth int) string {
	var pattern string
	for range 1 + s.IntN(3) {
		atom := s.OneOf("a", "b", "k", "S", "ab", "é", ".", ".", `\d`, `\w`, `\s`, `\S`, `\W`, `\D`, `\.`, `\t`, `\x41`, `\u00e9`, "^", "$", "]", "}", " ",
			"["+s.OneOf("", "^")+s.Join(3, "a", "b-k", "A-a", `\s`, `\W`, `\d`, "-", ".", "^", "&", "é", `\]`, `\n`, ":")+"]")
		if depth > 0 && s.IntN(3) == 0 {
			atom = s.OneOf("(", "(", "(?:") + drawPattern(s, depth-1) + ")"
		}
		pattern += atom + s.OneOf("", "", "", "", "", "+", "+", "*", "?", "+?", "*?", "??", "{2}", "{1,2}", "{0,2}?", "{1,}")
	}
	if s.IntN(4) == 0 {
		pattern += "|" + drawPattern(s, depth)
	}
	return pattern
}

func TestKeyPatternsThatWeAccept(t *testing.T) {
	s, accepted := keytest.New(9), 0
	for range 2500 * *keyRounds {
		source, group := s.OneOf("", "", "(?i)")+drawPattern(s, 2), s.IntN(3)/2
		pattern, err := javaregex.Compile(source, group)
		if err != nil {
			continue
		}
		accepted++
		texts := drawKeys(40, func() []byte {
			return []byte(s.Join(10, "a", "a", "b", "ab", "A", "k", "K", "\u212a", "s", "ſ", "é", "É", "1", "٣", ".", "-", "]", "^", "&", "_",
				" ", "\t", "\v", "\n", "\r", "\u0085", "\u2028", "😀", "\xe9", "\xf0\x9f"))
		})
		for i, want := range probeFields(t, "KeyProbe", texts, "ask=find", "pattern="+source, fmt.Sprint("group=", group)) {
			var got []byte
			err := pattern.Each(writable.AppendDecoded(nil, texts[i]), func(match []byte) error {
				got = fmt.Appendf(got, "<%s>", match)
				return nil
			})
			if err != nil || !bytes.Equal(got, want) {
				t.Fatalf("group %d of %q in %q: got %q, %v; want %q", group, source, texts[i], got, err, want)
			}
		}
	}
	if accepted < 500 {
		t.Errorf("only %d patterns were accepted", accepted)
	}
}
