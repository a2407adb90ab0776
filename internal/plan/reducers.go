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
		{mapred + "lib.FieldSelectionMapReduce", oldAPI, fieldSelectionNote, fromConf(stock.FieldReducer)},
		{mapreduce + "lib.fieldsel.FieldSelectionReducer", newAPI, fieldSelectionNote, fromConf(stock.FieldReducer)},
		{mapred + "lib.aggregate.ValueAggregatorCombiner", oldAPI, "", aggregateCombiner},
		{mapreduce + "lib.aggregate.ValueAggregatorCombiner", newAPI, "", aggregateCombiner},
		{mapred + "lib.aggregate.ValueAggregatorReducer", oldAPI, aggregateNote, aggregateReducer},
		{mapreduce + "lib.aggregate.ValueAggregatorReducer", newAPI, aggregateNote, aggregateReducer},
	}
}

const aggregateNote = "Not with descriptor classes of the job's own."

func aggregateCombiner(u use) (stage.Reducer, error) {
	return stock.AggregateCombiner(u.conf, u.api == newAPI), nil
}

func aggregateReducer(u use) (stage.Reducer, error) {
	return stock.AggregateReducer(u.conf, u.api == newAPI)
}
