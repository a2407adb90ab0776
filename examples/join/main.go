// Join gives each order its customer's name. Customers are lines of "ID<tab>NAME", in a folder named
// by the property join.customers. All other input is orders, as lines of "ID<tab>ITEM".
//
//	join run -input customers -input orders -output named
package main

import (
	"bytes"
	"fmt"
	"path"

	"gochild/mapred"
)

type records = mapred.Output[mapred.Text, mapred.Text]

// A tag ends each key and starts each value. It sorts a customer before the orders.
const customerTag, orderTag = 0, 1

func idOf(key mapred.Text) mapred.Text { return key[:len(key)-1] }

type tagger struct {
	customers  string
	key, value mapred.Text
}

func (t *tagger) setup(task *mapred.Task) error {
	t.customers = task.Conf().Get("join.customers", "customers")
	return nil
}

func (t *tagger) tag(id, rest mapred.Text, out *records) error {
	if bytes.ContainsAny(id, "\x00\x01") {
		return fmt.Errorf("the id %q holds a tag's byte", id)
	}
	tag := byte(orderTag)
	if folder, _ := path.Split(out.Task().Split().Path); path.Base(folder) == t.customers {
		tag = customerTag
	}
	t.key, t.value = append(append(t.key[:0], id...), tag), append(append(t.value[:0], tag), rest...)
	return out.Emit(t.key, t.value)
}

type joiner struct {
	orphans *mapred.Counter
	line    mapred.Text
}

func (j *joiner) setup(task *mapred.Task) error {
	j.orphans = task.Counter("Join", "Orders with no customer")
	return nil
}

func (j *joiner) join(key mapred.Text, values *mapred.Values[mapred.Text], out *records) error {
	j.line = j.line[:0]
	for value := range values.All() {
		switch tag, text := value[0], value[1:]; {
		case tag == customerTag && len(j.line) > 0:
			return fmt.Errorf("two customers have the id %q", idOf(key))
		case tag == customerTag:
			j.line = append(append(j.line, text...), '\t') // a copy: the value ends with this step
		case len(j.line) == 0:
			j.orphans.Add(1)
		default:
			name := len(j.line)
			j.line = append(j.line, text...)
			if err := out.Emit(idOf(key), j.line); err != nil {
				return err
			}
			j.line = j.line[:name]
		}
	}
	return nil
}

var (
	mapper  tagger
	reducer joiner

	job = mapred.NewJob(mapper.tag, reducer.join).SetupMap(mapper.setup).SetupReduce(reducer.setup).
		InputFormat("org.apache.hadoop.mapred.KeyValueTextInputFormat").
		PartitionBy(func(key mapred.Text, partitions int) int { return mapred.HashPartition(idOf(key), partitions) }).
		GroupBy(func(a, b mapred.Text) bool { return bytes.Equal(idOf(a), idOf(b)) })
)

func main() { mapred.Main(job) }
