package plan

import (
	"gochild/internal/stage"
	"gochild/internal/stock"
	"gochild/internal/writable"
)

// reducerRows serve as reducers and as combiners.
func reducerRows() []row[stage.Reducer] {
	return []row[stage.Reducer]{
		{mapred + "lib.IdentityReducer", oldAPI, "", always(stock.IdentityReducer())},
		{mapreduce + "Reducer", newAPI, "", always(stock.IdentityReducer())},
		{mapred + "lib.LongSumReducer", oldAPI, "", always(stock.Sum(writable.Long))},
		{mapreduce + "lib.reduce.LongSumReducer", newAPI, "", always(stock.Sum(writable.Long))},
		{mapreduce + "lib.reduce.IntSumReducer", newAPI, "", always(stock.Sum(writable.Int))},
		{examples + "WordCount$IntSumReducer", newAPI, "", always(stock.Sum(writable.Int))},
	}
}
