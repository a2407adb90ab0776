package local

import (
	"os"
	"strings"

	"gochild/hdfsinput"
)

// findUTF16 returns the first local input that starts as Windows starts "Unicode" text, or "".
// Hadoop takes such a file's bytes for UTF-8 and so must we, but that is seldom what was meant.
func findUTF16(splits []hdfsinput.Split) string {
	for _, split := range splits {
		for _, r := range split.Ranges {
			if path, local := strings.CutPrefix(r.Path, "file:"); local && r.Start == 0 && r.Length >= 2 && hasUTF16Mark(path) {
				return path
			}
		}
	}
	return ""
}

// hasUTF16Mark leaves a file that it cannot read for its task to report.
func hasUTF16Mark(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var mark [2]byte
	_, err = file.ReadAt(mark[:], 0)
	return err == nil && (mark == [2]byte{0xff, 0xfe} || mark == [2]byte{0xfe, 0xff})
}
