package plan

import "gochild/internal/output"

func outputRows() []row[output.Format] {
	return []row[output.Format]{}
}
