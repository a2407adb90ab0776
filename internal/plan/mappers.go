package plan

import (
	"gochild/internal/stage"
	"gochild/internal/stock"
)

func mapperRows() []row[stage.Mapper] {
	return []row[stage.Mapper]{
		{mapred + "lib.IdentityMapper", oldAPI, "", always(stock.IdentityMapper())},
		{mapreduce + "Mapper", newAPI, "", always(stock.IdentityMapper())},
		{mapred + "lib.InverseMapper", oldAPI, "", always(stock.InverseMapper())},
		{mapreduce + "lib.map.InverseMapper", newAPI, "", always(stock.InverseMapper())},
	}
}
