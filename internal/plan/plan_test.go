package plan

import (
	"slices"
	"strings"
	"testing"

	"gochild/hdfsinput"
	"gochild/internal/handover"
	"gochild/internal/record"
	"gochild/internal/stock"
	"gochild/internal/writable"
	"gochild/jobconf"
)

const (
	textKeys    = "mapreduce.map.output.key.class=org.apache.hadoop.io.Text"
	intValues   = "mapreduce.map.output.value.class=org.apache.hadoop.io.IntWritable"
	newMap      = "mapred.mapper.new-api=true"
	newReduce   = "mapred.reducer.new-api=true"
	twoReducers = "mapreduce.job.reduces=2"
)

func confOf(settings ...string) *jobconf.Conf { return jobconf.New().Define(settings...) }

func blamed(reasons []*handover.Reason) string {
	var properties []string
	for _, reason := range reasons {
		properties = append(properties, reason.Property)
	}
	slices.Sort(properties)
	return strings.Join(properties, " ")
}

func TestEachReasonNamesItsProperty(t *testing.T) {
	// The last setting of each case is the one to blame, in the maps, in the reduces or in both.
	for _, c := range []struct {
		maps, reduces bool
		settings      []string
	}{
		{false, false, []string{"mapreduce.job.reduces=5"}},
		{true, false, []string{"mapred.mapper.class=my.Mapper"}},
		{false, false, []string{newMap, "mapred.mapper.class=my.Mapper"}},
		{false, false, []string{"mapreduce.job.map.class=my.Mapper"}},
		{true, false, []string{newMap, "mapreduce.job.map.class=" + mapred + "lib.IdentityMapper"}},
		{false, false, []string{"mapred.mapper.class= " + mapred + "lib.IdentityMapper\n"}},
		{true, false, []string{"mapred.map.runner.class=" + mapred + "lib.MultithreadedMapRunner"}},
		{true, false, []string{"mapred.map.runner.class=org.apache.hadoop.streaming.PipeMapRunner"}},
		{false, false, []string{"mapred.partitioner.class=my.Partitioner"}},
		{true, false, []string{twoReducers, "mapred.partitioner.class=my.Partitioner"}},
		{false, true, []string{"mapred.reducer.class=my.Reducer"}},
		{true, false, []string{"mapreduce.job.combine.class=my.Combiner"}},
		{true, true, []string{newMap, newReduce, "mapred.combiner.class=my.Combiner"}},
		{true, true, []string{"mapred.combiner.class=" + mapred + "lib.LongSumReducer"}},
		{false, false, []string{"mapreduce.job.combiner.group.comparator.class=my.Comparator"}},
		{false, true, []string{"mapreduce.job.output.group.comparator.class=my.Comparator"}},
		{true, true, []string{"mapreduce.job.output.key.comparator.class=my.Comparator"}},
		{true, true, []string{twoReducers, "mapreduce.job.output.key.class=my.Key"}},
		{true, false, []string{textKeys}},
		{false, true, []string{"mapred.output.format.class=my.Format"}},
		{true, true, []string{newMap, newReduce, "mapreduce.job.outputformat.class=my.Format"}},
		{true, true, []string{"mapred.output.committer.class=my.Committer"}},
		{false, false, []string{"mapreduce.map.output.compress.codec=my.Codec"}},
		{true, true, []string{"mapreduce.map.output.compress=true", "mapreduce.map.output.compress.codec=my.Codec"}},
		{true, false, []string{"mapreduce.input.fileinputformat.inputdir=file:/a,s3a://b/c"}},
		{true, true, []string{"gochild.enabled=false"}},
		{true, false, []string{"mapreduce.map.maxattempts=1"}},
		{false, false, []string{"gochild.strict=true", "mapreduce.map.maxattempts=1"}},
		{true, false, []string{"mapreduce.map.skip.maxrecords=1"}},
		{false, true, []string{"mapreduce.reduce.skip.maxgroups=1"}},
		{true, true, []string{"mapreduce.task.profile=true"}},
		{true, false, []string{"mapreduce.map.java.opts=-Xmx1g -javaagent:a.jar"}},
		{false, false, []string{"mapreduce.map.java.opts=-Xmx1g -Dhome=${java.home}"}},
		{true, true, []string{"io.serializations=my.Serialization,org.apache.hadoop.io.serializer.WritableSerialization"}},
		{false, false, []string{"io.serializations=org.apache.hadoop.io.serializer.WritableSerialization,my.Serialization"}},
		{true, false, []string{"mapreduce.job.map.output.collector.class=my.Collector"}},
		{true, false, []string{"map.sort.class=my.Sorter"}},
		{false, true, []string{"mapreduce.job.reduce.shuffle.consumer.plugin.class=my.Shuffle"}},
		{false, true, []string{"mapreduce.shuffle.ssl.enabled=true"}},
		{false, false, []string{"hadoop.security.crypto.cipher.suite=SM4/CTR/NoPadding"}},
		{true, true, []string{encryptedName + "=true", "hadoop.security.crypto.cipher.suite=SM4/CTR/NoPadding"}},
		{true, false, []string{"mapreduce.task.spill.files.count.limit=5"}},
		{true, true, []string{"mapreduce.task.local-fs.write-limit.bytes=0"}},
		{true, true, []string{"mapreduce.job.local-fs.single-disk-limit.bytes=9"}},
		{true, true, []string{"mapreduce.job.net.static.resolutions=a=b"}},
		{true, true, []string{"hadoop.rpc.socket.factory.class.default=org.apache.hadoop.net.SocksSocketFactory"}},
		{true, false, []string{"mapreduce.task.io.sort.mb=lots"}},
	} {
		property, _, _ := strings.Cut(c.settings[len(c.settings)-1], "=")
		want := map[bool]string{true: property}
		maps, reduces := Explain(confOf(c.settings...))
		if blamed(maps.Reasons) != want[c.maps] || blamed(reduces.Reasons) != want[c.reduces] ||
			(maps.Runner == JVM) != c.maps || (reduces.Runner == JVM) != c.reduces {
			t.Errorf("%q: the maps' reasons are %v, and the reduces' %v", c.settings, maps.Reasons, reduces.Reasons)
		}
	}
}

func TestAllReasonsAreListed(t *testing.T) {
	_, err := ForMap(confOf(twoReducers, "mapred.mapper.class=a", "mapred.partitioner.class=b", "mapreduce.map.output.key.class=c"), Options{})
	if got, want := blamed(handover.Reasons(err)), "mapred.mapper.class mapred.partitioner.class mapreduce.map.output.key.class"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestValuesOutOfRangeAreErrors(t *testing.T) {
	for _, setting := range []string{
		"mapreduce.task.io.sort.mb=0", "mapreduce.task.io.sort.mb=2048", "mapreduce.task.io.sort.factor=1", "mapreduce.job.reduces=-1",
		"mapreduce.job.reduces=two", "mapreduce.job.reduces=2000000000", "mapreduce.map.sort.spill.percent=0", "mapreduce.map.sort.spill.percent=1.01",
	} {
		property, _, _ := strings.Cut(setting, "=")
		if _, err := ForMap(confOf(setting), Options{}); err == nil || handover.Reasons(err) != nil || !strings.HasPrefix(err.Error(), property+": ") {
			t.Errorf("%s: got %v", setting, err)
		}
	}
	if m, err := ForMap(confOf("io.sort.mb=2047"), Options{}); err != nil || m.Shuffle.SortBytes != 2047<<20 {
		t.Errorf("the largest buffer: %v", err)
	}
}

func TestEachAPIGroupsByItsOwnRule(t *testing.T) {
	byFirstField := []string{
		textKeys, "mapreduce.job.output.key.comparator.class=" + mapred + "lib.KeyFieldBasedComparator",
		"mapreduce.partition.keycomparator.options=-k1,1",
	}
	for flag, want := range map[string]bool{newReduce: true, "mapred.reducer.new-api=false": false} {
		r, err := ForReduce(confOf(append(byFirstField, flag)...), Options{})
		if err != nil {
			t.Fatal(err)
		}
		if same := r.Grouping.Same != nil && r.Grouping.Same([]byte("a\t1"), []byte("a\t2")); same != want || r.Grouping.KeyFollowsValues != want {
			t.Errorf("%s: keys with one first field are one group: %v", flag, same)
		}
	}
}

func TestGoJobMustAgreeWithItsConfiguration(t *testing.T) {
	mapper, sum := stock.Tokens(writable.Int), stock.Sum(writable.Int)
	options := Options{Job: &Custom{Mapper: &mapper, Combiner: &sum, Reducer: &sum, Types: record.Types{Key: writable.Text, Value: writable.Int}}}
	for setting, agrees := range map[string]bool{
		textKeys: true, "gochild.enabled=false": true, "mapred.mapper.class=" + CustomClass: true,
		"mapred.mapper.class=my.Mapper": false, "mapreduce.map.output.value.class=org.apache.hadoop.io.Text": false,
	} {
		property, _, _ := strings.Cut(setting, "=")
		m, err := ForMap(confOf(setting), options)
		if agrees && (err != nil || !m.Shuffle.Combiner.Sums) {
			t.Errorf("%s: %v", setting, err)
		} else if !agrees && (err == nil || handover.Reasons(err) != nil || !strings.HasPrefix(err.Error(), property)) {
			t.Errorf("%s: got %v", setting, err)
		}
	}
}

func TestOnlyCombiningFormatsTakeSeveralRanges(t *testing.T) {
	ranges := []hdfsinput.Range{{Path: "file:/a"}, {Path: "file:/b"}}
	for format, want := range map[string]bool{"TextInputFormat": false, "lib.CombineTextInputFormat": true} {
		m, err := ForMap(confOf("mapred.input.format.class="+mapred+format), Options{})
		if err != nil {
			t.Fatal(err)
		}
		if split, err := m.SplitOf(ranges); split.Combined != want || (err == nil) != want {
			t.Errorf("%s: got %v, %v", format, split, err)
		}
	}
}
