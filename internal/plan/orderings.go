package plan

func orderingRows() []row[ordering] {
	return []row[ordering]{}
}
