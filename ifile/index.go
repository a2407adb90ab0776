package ifile

import (
	"encoding/binary"
	"hash/crc32"
	"io"
)

// IndexRecord locates one partition's segment in file.out. Both lengths include the header of
// an encrypted segment.
type IndexRecord struct {
	Offset int64
	// RawLength is the length before compression, with the end marker but not the checksum.
	RawLength int64
	// PartLength is the length as stored.
	PartLength int64
}

const (
	indexRecordSize = 24
	// MaxPartitions is the most that an index may hold.
	MaxPartitions = 1 << 22
)

// AppendIndex appends a SpillRecord file.
func AppendIndex(dst []byte, index []IndexRecord) []byte {
	start := len(dst)
	for _, r := range index {
		dst = binary.BigEndian.AppendUint64(dst, uint64(r.Offset))
		dst = binary.BigEndian.AppendUint64(dst, uint64(r.RawLength))
		dst = binary.BigEndian.AppendUint64(dst, uint64(r.PartLength))
	}
	return binary.BigEndian.AppendUint64(dst, uint64(crc32.ChecksumIEEE(dst[start:])))
}

// ReadIndex reads a whole SpillRecord file.
func ReadIndex(r io.Reader) ([]IndexRecord, error) {
	const longest = MaxPartitions*indexRecordSize + 8
	data, err := io.ReadAll(io.LimitReader(r, longest+1))
	if err != nil {
		return nil, err
	}
	if len(data) > longest {
		return nil, corrupt("an index of more than %d partitions", MaxPartitions)
	}
	if len(data)%indexRecordSize != 8 {
		return nil, corrupt("an index of %d bytes is not whole records and a checksum", len(data))
	}
	end := len(data) - 8
	if stored, sum := binary.BigEndian.Uint64(data[end:]), crc32.ChecksumIEEE(data[:end]); stored != uint64(sum) {
		return nil, corrupt("index checksum mismatch at offset %d: stored %08x, computed %08x", end, stored, sum)
	}
	index := make([]IndexRecord, end/indexRecordSize)
	for i := range index {
		field := func(n int) int64 { return int64(binary.BigEndian.Uint64(data[i*indexRecordSize+8*n:])) }
		index[i] = IndexRecord{Offset: field(0), RawLength: field(1), PartLength: field(2)}
		if field(0)|field(1)|field(2) < 0 {
			return nil, corrupt("a negative number in the index of partition %d", i)
		}
	}
	return index, nil
}
