package plan

import "gochild/hdfsinput"

func inputRows() []row[hdfsinput.Format] {
	return []row[hdfsinput.Format]{}
}
