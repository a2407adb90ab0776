package shuffle

import "gochild/internal/offheap"

// mappedSize is the size from which a segment is worth a mapping of its own.
const mappedSize = 256 << 10

func allocate(size int) ([]byte, error) {
	if size < mappedSize {
		return make([]byte, size), nil
	}
	data, err := offheap.Map(size)
	offheap.UseHugePages(data)
	return data, err
}

func free(data []byte) {
	if len(data) >= mappedSize {
		_ = offheap.Unmap(&data) // fails only for memory that allocate did not return
	}
}
