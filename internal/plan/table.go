package plan

import (
	"errors"
	"fmt"

	"gochild/internal/handover"
	"gochild/internal/record"
	"gochild/jobconf"
)

// api is a set of Hadoop's two MapReduce APIs.
type api uint8

const (
	oldAPI   api = 1 << iota // org.apache.hadoop.mapred
	newAPI                   // org.apache.hadoop.mapreduce
	bothAPIs = oldAPI | newAPI
)

func (a api) String() string {
	return [...]string{oldAPI: "old", newAPI: "new", bothAPIs: "both"}[a]
}

// The packages of the stock classes.
const (
	mapred    = "org.apache.hadoop.mapred."
	mapreduce = "org.apache.hadoop.mapreduce."
	// A class from the examples counts only if its class file is that of a Hadoop release.
	examples = "org.apache.hadoop.examples."
)

// row is one Java class that we implement.
type row[T any] struct {
	class string
	// api says in which API's property the class may stand.
	api api
	// note is shown on the compatibility page: the limits, if there are any.
	note  string
	build func(use) (T, error)
}

// use is the place in a job where a row's class was named.
type use struct {
	Options
	conf     *jobconf.Conf
	api      api
	property string
	// inMap says that the plan is for map tasks, and combining that the class is the combiner.
	inMap, combining bool
	// types are those of the map output. They are unset in a job with no reducers.
	types      record.Types
	partitions int
}

// always builds a part that has no settings.
func always[T any](part T) func(use) (T, error) {
	return func(use) (T, error) { return part, nil }
}

// fromConf builds a part that needs only the configuration.
func fromConf[T any](build func(*jobconf.Conf) (T, error)) func(use) (T, error) {
	return func(u use) (T, error) { return build(u.conf) }
}

// slot is a property that names a class, and its default.
type slot struct{ property, class string }

// slots is one setting in each API.
type slots struct{ old, new slot }

func (s slots) in(a api) slot {
	if a == newAPI {
		return s.new
	}
	return s.old
}

// builder gathers every reason why a plan cannot be made, so that a user sees them all at once.
type builder struct {
	use
	custom Custom
	// sorting is the sort order, once it is chosen.
	sorting *ordering
	errs    []error
	// classes are the stock classes that the plan relies on.
	classes []slot
}

// ok remembers err and reports whether it is nil.
func (b *builder) ok(err error) bool {
	if err != nil {
		b.errs = append(b.errs, err)
	}
	return err == nil
}

func (b *builder) refuse(property, format string, args ...any) {
	b.ok(handover.Because(property, format, args...))
}

func (b *builder) err() error { return errors.Join(append(b.errs, b.conf.Err())...) }

// overridden reports whether a Go job has its own part for s, and checks that the configuration agrees.
func (b *builder) overridden(s slot, has bool) bool {
	if class := b.conf.Trimmed(s.property, CustomClass); has && class != CustomClass {
		b.ok(fmt.Errorf("%s: names %s, but the Go job has its own", s.property, class))
	}
	return has
}

// find returns the row of the class that s names.
func find[T any](b *builder, rows []row[T], a api, s slot) (row[T], bool) {
	class := b.conf.Trimmed(s.property, s.class)
	problem := "%s has no native implementation"
	for _, r := range rows {
		if r.class != class {
			continue
		}
		if r.api&a != 0 {
			b.classes = append(b.classes, slot{s.property, class})
			return r, true
		}
		problem = "%s belongs to the " + r.api.String() + " API, and the task uses the other"
	}
	b.refuse(s.property, problem, class)
	return row[T]{}, false
}

// choose builds the class that s names.
func choose[T any](b *builder, rows []row[T], a api, s slot) (part T, ok bool) {
	r, ok := find(b, rows, a, s)
	if !ok {
		return part, false
	}
	u := b.use
	u.api, u.property = a, s.property
	part, err := r.build(u)
	return part, b.ok(blame(s.property, err))
}

// blame gives property to each reason in err that names none.
func blame(property string, err error) error {
	for _, reason := range handover.Reasons(err) {
		if reason.Property == "" {
			reason.Property = property
		}
	}
	return err
}
