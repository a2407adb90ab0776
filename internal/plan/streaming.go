package plan

import (
	"gochild/internal/stage"
	"gochild/internal/streaming"
)

const streamingProtocols = "The text, keyonlytext, rawbytes and typedbytes protocols."

func streamingMapperRows() []row[stage.Mapper] {
	return []row[stage.Mapper]{
		{streaming.MapperClass, oldAPI, streamingProtocols, fromConf(streaming.NewMapper)},
	}
}

func streamingReducerRows() []row[stage.Reducer] {
	return []row[stage.Reducer]{
		{streaming.CombinerClass, oldAPI, streamingProtocols, fromConf(streaming.NewCombiner)},
		{streaming.ReducerClass, oldAPI, streamingProtocols, fromConf(streaming.NewReducer)},
	}
}
