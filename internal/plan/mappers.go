package plan

import (
	"gochild/internal/stage"
	"gochild/internal/stock"
	"gochild/internal/writable"
)

func mapperRows() []row[stage.Mapper] {
	return []row[stage.Mapper]{
		{mapred + "lib.IdentityMapper", oldAPI, "", always(stock.IdentityMapper())},
		{mapreduce + "Mapper", newAPI, "", always(stock.IdentityMapper())},
		{mapred + "lib.InverseMapper", oldAPI, "", always(stock.InverseMapper())},
		{mapreduce + "lib.map.InverseMapper", newAPI, "", always(stock.InverseMapper())},
		{mapred + "lib.TokenCountMapper", oldAPI, "", always(stock.Tokens(writable.Long))},
		{mapreduce + "lib.map.TokenCounterMapper", newAPI, "", always(stock.Tokens(writable.Int))},
		{examples + "WordCount$TokenizerMapper", newAPI, "", always(stock.Tokens(writable.Int))},
		{mapred + "lib.RegexMapper", oldAPI, regexNote, fromConf(stock.RegexMapper)},
		{mapreduce + "lib.map.RegexMapper", newAPI, regexNote, fromConf(stock.RegexMapper)},
		{mapred + "lib.FieldSelectionMapReduce", oldAPI, fieldSelectionNote, fieldMapper},
		{mapreduce + "lib.fieldsel.FieldSelectionMapper", newAPI, fieldSelectionNote, fieldMapper},
	}
}

const (
	regexNote          = "Only patterns that mean the same in Java and Go."
	fieldSelectionNote = "The separator is a pattern, with the limits of RegexMapper."
)

func fieldMapper(u use) (stage.Mapper, error) {
	textInput := inputSlots.in(u.api)
	return stock.FieldMapper(u.conf, u.conf.Trimmed(textInput.property, textInput.class) == textInput.class)
}
