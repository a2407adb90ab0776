package stock

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"gochild/internal/handover"
	"gochild/internal/record"
	"gochild/internal/stage"
	"gochild/internal/writable"
	"gochild/jobconf"
)

// pairs reads records written as key=value, and then gives its error.
type pairs struct {
	left []string
	err  error
}

func (p *pairs) Next() (key, value []byte, err error) {
	if len(p.left) == 0 {
		return nil, nil, p.err
	}
	k, v, _ := strings.Cut(p.left[0], "=")
	p.left = p.left[1:]
	return []byte(k), []byte(v), nil
}

func pairsOf(text string) *pairs { return &pairs{strings.Split(text, " "), io.EOF} }

type written []string

func (w *written) Write(key, value []byte) error {
	*w = append(*w, fmt.Sprintf("%s=%s", key, value))
	return nil
}

func reduced(r stage.Reducer, in *pairs) (string, error) {
	var out written
	err := r.Run(nil, texts(), record.NewGroups(in, record.Grouping{}), &out)
	return strings.Join(out, " "), err
}

func confOf(settings ...string) *jobconf.Conf {
	conf := jobconf.New()
	for ; len(settings) > 0; settings = settings[2:] {
		conf.Set(settings[0], settings[1])
	}
	return conf
}

func TestSumWraps(t *testing.T) {
	got, err := reduced(Sum(writable.Int), pairsOf("a=\x7f\xff\xff\xff a=\x00\x00\x00\x02 b=\xff\xff\xff\xff"))
	if want := "a=\x80\x00\x00\x01 b=\xff\xff\xff\xff"; got != want || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestReadErrorLeavesNoPartialResult(t *testing.T) {
	broken := errors.New("broken")
	for _, r := range []stage.Reducer{Sum(writable.Int), AggregateCombiner(confOf(), false)} {
		if got, err := reduced(r, &pairs{[]string{"LongValueSum:a=1234"}, broken}); got != "" || !errors.Is(err, broken) {
			t.Errorf("got %q, %v", got, err)
		}
	}
}

func TestAggregate(t *testing.T) {
	const input = "LongValueSum:a=1 LongValueSum:a=+2 StringValueMax:b=\uffff StringValueMax:b=😀 " +
		"UniqValueCount:c=z UniqValueCount:c=y UniqValueCount:c=x ValueHistogram:d=y ValueHistogram:d=x\t2 ValueHistogram:d=x"
	conf := confOf(uniqueLimitName, "1", "aggregate.max.num.unique.values", "1")
	reducer, err := AggregateReducer(conf, false)
	if err != nil {
		t.Fatal(err)
	}
	combined := func(unique string) string {
		return "LongValueSum:a=3 StringValueMax:b=\uffff " + unique + "UniqValueCount:c=y UniqValueCount:c=z ValueHistogram:d=x\t3 ValueHistogram:d=y\t1"
	}
	for want, r := range map[string]stage.Reducer{
		"a=3 b=\uffff c=2 d=2\t1\t3\t3\t2.0\t1.0": reducer,
		combined(""):                    AggregateCombiner(conf, true),
		combined("UniqValueCount:c=x "): AggregateCombiner(conf, false),
	} {
		if got, err := reduced(r, pairsOf(input)); got != want || err != nil {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}

func TestFieldMapper(t *testing.T) {
	for spec, want := range map[string]string{"2,0:1-": "c,ka=b,c", ":1-": "b,c=", "0-:": "=", "5,-1": ",ka,b="} {
		mapper, err := FieldMapper(confOf("mapreduce.fieldsel.data.field.separator", ",", "mapreduce.fieldsel.map.output.key.value.fields.spec", spec), false)
		var out written
		if err := errors.Join(err, mapper.Run(nil, texts(), pairsOf("k=a,b,c,,"), &out)); err != nil || len(out) != 1 || out[0] != want {
			t.Errorf("%s: got %q, %v; want %q", spec, out, err, want)
		}
	}
}

func TestSettingsLeftToJava(t *testing.T) {
	_, pattern := RegexMapper(confOf("mapreduce.mapper.regex", `\bword`))
	_, separator := FieldReducer(confOf("mapreduce.fieldsel.data.field.separator", "|"))
	_, spec := FieldReducer(confOf("mapreduce.fieldsel.reduce.output.key.value.fields.spec", "0-2000000000:"))
	_, descriptor := AggregateReducer(confOf("aggregator.descriptor.num", "1"), false)
	_, types := Sum(writable.Long).Output(texts())
	for i, err := range []error{pattern, separator, spec, descriptor, types} {
		if handover.Reasons(err) == nil {
			t.Errorf("case %d: %v", i, err)
		}
	}
}

func FuzzFieldSpec(f *testing.F) {
	f.Add("4,3,0-2,,-1:5,7-", []byte("a\tb\t\t"))
	f.Fuzz(func(t *testing.T, spec string, line []byte) {
		s, err := newSelector(confOf("spec", spec), "spec")
		if err != nil {
			return
		}
		var out written
		if err := s.write(line, &out); err != nil || len(out) != 1 || strings.Count(out[0], "\t") < len(s.key.listed)-1 {
			t.Errorf("got %q, %v", out, err)
		}
	})
}
