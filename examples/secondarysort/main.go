// Secondarysort lists each player's scores, best first, from lines of "PLAYER SCORE".
// The shuffle does the sorting, so the reducer holds no list however many scores a player has.
//
//	secondarysort run -input scores -output ranking
package main

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"strconv"

	"gochild/mapred"
)

// A key is a player's name and then eight bytes of score.
const scoreSize = 8

func playerOf(key mapred.Bytes) mapred.Text { return mapred.Text(key[:len(key)-scoreSize]) }
func scoreOf(key mapred.Bytes) int64        { return int64(binary.BigEndian.Uint64(key[len(key)-scoreSize:])) }

func parse(offset mapred.Long, line mapred.Text, out *mapred.Output[mapred.Bytes, mapred.Long]) error {
	player, number, _ := bytes.Cut(line, []byte(" "))
	score, err := strconv.ParseInt(string(number), 10, 64)
	if err != nil {
		return fmt.Errorf("the line at offset %d has no score: %w", offset, err)
	}
	var buffer [64]byte
	return out.Emit(binary.BigEndian.AppendUint64(append(buffer[:0], player...), uint64(score)), mapred.Long(score))
}

func rank(key mapred.Bytes, scores *mapred.Values[mapred.Long], out *mapred.Output[mapred.Text, mapred.Text]) error {
	var buffer [64]byte
	place := int64(0)
	for score := range scores.All() {
		place++
		text := append(strconv.AppendInt(buffer[:0], place, 10), '\t')
		if err := out.Emit(playerOf(key), strconv.AppendInt(text, int64(score), 10)); err != nil {
			return err
		}
	}
	return nil
}

var job = mapred.NewJob(parse, rank).
	PartitionBy(func(key mapred.Bytes, partitions int) int { return mapred.HashPartition(playerOf(key), partitions) }).
	SortBy(func(a, b mapred.Bytes) int {
		return cmp.Or(bytes.Compare(playerOf(a), playerOf(b)), cmp.Compare(scoreOf(b), scoreOf(a)))
	}).
	GroupBy(func(a, b mapred.Bytes) bool { return bytes.Equal(playerOf(a), playerOf(b)) }).
	Concurrent()

func main() { mapred.Main(job) }
