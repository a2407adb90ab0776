// Wordcount counts the words of text files. Its output is that of Hadoop's own example.
//
//	wordcount run -input books -output counts
package main

import "gochild/mapred"

type counts = mapred.Output[mapred.Text, mapred.Long]

func split(_ mapred.Long, line mapred.Text, out *counts) error {
	for word := range line.Words() {
		if err := out.Emit(word, 1); err != nil {
			return err
		}
	}
	return nil
}

var job = mapred.NewJob(split, mapred.Sum).CombineSums().Concurrent()

func main() { mapred.Main(job) }
