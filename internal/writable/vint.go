package writable

import "math/bits"

// AppendVLong appends n as WritableUtils.writeVLong does. A VInt has the same encoding.
func AppendVLong(dst []byte, n int64) []byte {
	if n >= -112 && n <= 127 {
		return append(dst, byte(n))
	}
	return appendWideVLong(dst, n)
}

func appendWideVLong(dst []byte, n int64) []byte {
	width, marker := VLongSize(n)-1, -112
	if n < 0 {
		n, marker = ^n, -120
	}
	dst = append(dst, byte(marker-width))
	for shift := 8 * (width - 1); shift >= 0; shift -= 8 {
		dst = append(dst, byte(n>>shift))
	}
	return dst
}

// VLongSize is the length of n's encoding.
func VLongSize(n int64) int {
	if n >= -112 && n <= 127 {
		return 1
	}
	return 1 + (bits.Len64(uint64(n^n>>63))+7)/8
}

// VLongWidth is the length of the encoding that starts with first.
func VLongWidth(first byte) int {
	switch marker := int(int8(first)); {
	case marker >= -112:
		return 1
	case marker >= -120:
		return -111 - marker
	default:
		return -119 - marker
	}
}

// VLong decodes the number at the start of b and returns its length, which is 0 if b is too short.
func VLong(b []byte) (n int64, size int) {
	if len(b) == 0 {
		return 0, 0
	}
	size = VLongWidth(b[0])
	if size == 1 {
		return int64(int8(b[0])), 1
	}
	if len(b) < size {
		return 0, 0
	}
	for _, c := range b[1:size] {
		n = n<<8 | int64(c)
	}
	if int8(b[0]) < -120 {
		n = ^n
	}
	return n, size
}
