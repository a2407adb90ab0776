package plan

import (
	"slices"

	"gochild/internal/handover"
	"gochild/internal/order"
	"gochild/internal/writable"
)

const decreasingClass = "org.apache.hadoop.io.LongWritable$DecreasingComparator"

func orderingRows() []row[ordering] {
	const keyFieldsNote = "Text keys. See [Orderings](orderings.md)."
	rows := []row[ordering]{
		{decreasingClass, bothAPIs, "", decreasing},
		{mapred + "lib.KeyFieldBasedComparator", bothAPIs, keyFieldsNote, keyFieldOrdering},
		{mapreduce + "lib.partition.KeyFieldBasedComparator", bothAPIs, keyFieldsNote, keyFieldOrdering},
	}
	for _, t := range []*writable.Type{
		writable.Text, writable.Bytes, writable.Null, writable.Boolean, writable.Byte,
		writable.Short, writable.Int, writable.Long, writable.Float, writable.Double,
	} {
		rows = append(rows, row[ordering]{t.Class + "$Comparator", bothAPIs, "", func(u use) (ordering, error) {
			return ordering{Order: order.Natural(t)}, u.needKey(t)
		}})
	}
	return rows
}

func decreasing(u use) (ordering, error) {
	return ordering{Order: order.DecreasingLongs()}, u.needKey(writable.Long)
}

// keyFieldOrdering leaves sameObjects nil: Java's class overrides only the comparison of bytes.
func keyFieldOrdering(u use) (ordering, error) {
	if err := u.needKey(writable.Text); err != nil {
		return ordering{}, err
	}
	o, err := order.KeyFields(u.conf)
	return ordering{Order: o}, err
}

// needKey leaves to Java a class that is used on keys for which it was not written.
func (u use) needKey(allowed ...*writable.Type) error {
	if !slices.Contains(allowed, u.types.Key) {
		return handover.Because(u.property, "is not native for keys of %s", u.types.Key.Class)
	}
	return nil
}
