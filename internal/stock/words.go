package stock

// WordBlock is the number of bytes that Letters looks at.
const WordBlock = blockSize

// Letters has a bit for each of the first WordBlock bytes of text that StringTokenizer leaves in a word.
func Letters(text []byte) uint64 {
	if len(text) >= blockSize {
		return ^spaceBits((*[blockSize]byte)(text))
	}
	var padded [blockSize]byte
	return (1<<copy(padded[:], text) - 1) &^ spaceBits(&padded)
}
