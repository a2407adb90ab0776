package plan

import "gochild/internal/stage"

func streamingMapperRows() []row[stage.Mapper] {
	return []row[stage.Mapper]{}
}

func streamingReducerRows() []row[stage.Reducer] {
	return []row[stage.Reducer]{}
}
