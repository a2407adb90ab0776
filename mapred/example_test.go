package mapred_test

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"log"

	"gochild/mapred"
	"gochild/mapred/mapredtest"
)

type counts = mapred.Output[mapred.Text, mapred.Long]

func split(_ mapred.Long, line mapred.Text, out *counts) error {
	for word := range bytes.FieldsSeq(line) {
		if err := out.Emit(word, 1); err != nil {
			return err
		}
	}
	return nil
}

func sum(word mapred.Text, ns *mapred.Values[mapred.Long], out *counts) error {
	var total mapred.Long
	for n := range ns.All() {
		total += n
	}
	return out.Emit(word, total)
}

// A program would pass the job to Main.
func Example() {
	job := mapred.NewJob(split, sum).Combine(sum)

	result, err := mapredtest.Try(context.Background(), job, mapredtest.Lines("to be or", "not to be"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(result)
	// Output:
	// be	2
	// not	1
	// or	1
	// to	2
}

func ExampleNewMapJob() {
	job := mapred.NewMapJob(func(offset mapred.Long, line mapred.Text, out *mapred.Output[mapred.Long, mapred.Text]) error {
		if !bytes.HasPrefix(line, []byte("ERROR")) {
			out.Task().Counter("Log", "Other lines").Add(1)
			return nil
		}
		return out.Emit(offset, line)
	})

	result, err := mapredtest.Try(context.Background(), job, mapredtest.Lines("INFO up", "ERROR down", "INFO up"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(result)
	fmt.Println(result.Counters["Log"])
	// Output:
	// 8	ERROR down
	// map[Other lines:2]
}

// Each map writes only its longest line.
func ExampleJob_CleanupMap() {
	var longest mapred.Text
	job := mapred.NewMapJob(func(_ mapred.Long, line mapred.Text, _ *counts) error {
		if len(line) > len(longest) {
			longest = bytes.Clone(line)
		}
		return nil
	}).SetupMap(func(*mapred.Task) error {
		longest = nil
		return nil
	}).CleanupMap(func(out *counts) error {
		return out.Emit(longest, mapred.Long(len(longest)))
	})

	result, err := mapredtest.Try(context.Background(), job, mapredtest.Lines("one", "three", "four"), mapredtest.Lines("six"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(result)
	// Output:
	// three	5
	// six	3
}

func ExampleJob_SortBy() {
	job := mapred.NewJob(split, mapred.Sum).SortBy(func(a, b mapred.Text) int {
		return cmp.Or(cmp.Compare(len(b), len(a)), bytes.Compare(a, b))
	})

	result, err := mapredtest.Try(context.Background(), job, mapredtest.Lines("a long word is a word"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(result)
	// Output:
	// long	1
	// word	2
	// is	1
	// a	2
}
