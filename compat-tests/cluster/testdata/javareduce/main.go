// Javareduce has a Java class find the longest word for each first letter. It panics at "boom".
package main

import "gochild/mapred"

func lengths(_ mapred.Long, line mapred.Text, out *mapred.Output[mapred.Text, mapred.Int]) error {
	for word := range line.Words() {
		if string(word) == "boom" {
			panic("the mapper met a boom")
		}
		if err := out.Emit(word[:1], mapred.Int(len(word))); err != nil {
			return err
		}
	}
	return nil
}

func main() { mapred.Main(mapred.NewJavaReduceJob(lengths, "Largest")) }
