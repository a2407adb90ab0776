package writable

// Skip is the length of the prefix at the start of a serialized value that is known to be sound.
func (p Prefix) Skip(serialized []byte) int {
	switch p {
	case VIntPrefix:
		return VLongWidth(serialized[0])
	case Int32Prefix:
		return 4
	}
	return 0
}
