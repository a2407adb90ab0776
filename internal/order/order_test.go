package order

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"testing"

	"gochild/internal/writable"
	"gochild/internal/writable/keytest"
	"gochild/jobconf"
)

func keyFields(options, separator string) (Order, error) {
	conf := jobconf.New()
	conf.Set("mapreduce.partition.keycomparator.options", options)
	conf.Set("mapreduce.map.output.key.field.separator", separator)
	return KeyFields(conf)
}

func mustKeyFields(t testing.TB, options, separator string) Order {
	t.Helper()
	o, err := keyFields(options, separator)
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func sortKeyAgrees(o Order, a, b []byte) bool {
	return o.Bytewise || bytes.Compare(o.AppendSortKey([]byte("kept"), a), o.AppendSortKey([]byte("kept"), b)) == cmp.Compare(o.Compare(a, b), 0)
}

func TestKeyFieldSortKeysAgreeWithCompare(t *testing.T) {
	s := keytest.New(1)
	for i := range 300 {
		options, separator := s.FieldOptions(), s.Separator()
		if i%3 == 0 {
			options = s.OneOf("-n", "-k1,1nr -k2")
		}
		o := mustKeyFields(t, options, separator)
		for range 500 {
			a, b := s.FieldKey(separator), s.FieldKey(separator)
			b = append(bytes.Clone(a[:s.IntN(len(a)+1)]), b[s.IntN(len(b)+1):]...)
			if !sortKeyAgrees(o, a, b) {
				t.Fatalf("%q by %q: %q against %q", options, separator, a, b)
			}
		}
	}
}

func FuzzKeyFields(f *testing.F) {
	f.Add("-k2,2nr -k1,1", "\t", []byte("a\t-1.50x"), []byte("a\t-1.5"))
	f.Add("-r -k 2.3,1.1", "::", []byte("a::bcd::e"), []byte("\x00::"))
	f.Fuzz(func(t *testing.T, options, separator string, a, b []byte) {
		o, err := keyFields(options, separator)
		if err == nil && (!sortKeyAgrees(o, a, b) || o.Same != nil && o.Same(a, b) != o.Same(b, a)) {
			t.Errorf("%q against %q", a, b)
		}
	})
}

// Each string lists keys in order. Keys that are joined by = compare equal.
func TestDocumentedOrders(t *testing.T) {
	long := strings.Repeat("9", 125)
	for options, want := range map[string]string{
		"-n":          "-10 -1.5 -1=-01=-1.0 -0=0=0.0 abc xyz 0.5x 0.5=0.50 01=001 1=1.0=01.0 1x 2 10 " + long + " 1" + long + " 11" + long,
		"-k2,2 -k1,1": "a=a, b a,,c b,a a,b",
		"-k2,2nr":     "a,10 b,9 a=b",
	} {
		o, previous := mustKeyFields(t, options, ","), []byte(nil)
		for group := range strings.FieldsSeq(want) {
			for i, key := range bytes.Split([]byte(group), []byte("=")) {
				if previous != nil && (cmp.Compare(o.Compare(previous, key), 0) != min(i, 1)-1 || !sortKeyAgrees(o, previous, key)) {
					t.Errorf("%s: %q against %q gives %d", options, previous, key, o.Compare(previous, key))
				}
				previous = key
			}
		}
	}
}

func TestKeyThatLacksAFieldJoinsNoGroup(t *testing.T) {
	if o := mustKeyFields(t, "-k2,2", ","); o.Same([]byte("a"), []byte("a")) || !o.Same([]byte("a,x"), []byte("b,x")) {
		t.Error("the groups are not those of the second field")
	}
}

func TestDecreasingLongs(t *testing.T) {
	s, o := keytest.New(2), DecreasingLongs()
	for range 1000 {
		a, b := s.Value(writable.Long), s.Value(writable.Long)
		if o.Compare(a, b) != cmp.Compare(writable.LongOf(b), writable.LongOf(a)) || !sortKeyAgrees(o, a, b) {
			t.Fatalf("%x against %x", a, b)
		}
	}
}

const (
	countedURLOptions = "-k2,2nr -k1,1"
	countedURL        = "https://www.example.com/catalog/items/0123456789\t48213"
)

func TestSortKeyIsShortAndAllocatesNothing(t *testing.T) {
	o, key := mustKeyFields(t, countedURLOptions, "\t"), []byte(countedURL)
	dst := slices.Grow([]byte(nil), len(key))
	if allocations := testing.AllocsPerRun(10, func() { dst = o.AppendSortKey(dst[:0], key) }); allocations != 0 || len(dst) >= len(key) {
		t.Errorf("%v allocations for %d bytes", allocations, len(dst))
	}
}

func BenchmarkKeyFieldSortKey(b *testing.B) {
	o, key := mustKeyFields(b, countedURLOptions, "\t"), []byte(countedURL)
	for dst := []byte{}; b.Loop(); {
		dst = o.AppendSortKey(dst[:0], key)
	}
}
