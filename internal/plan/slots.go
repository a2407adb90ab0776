package plan

// Where each API names its classes, with the defaults of JobConf and JobContextImpl.
var (
	inputSlots = slots{
		slot{"mapred.input.format.class", mapred + "TextInputFormat"},
		slot{"mapreduce.job.inputformat.class", mapreduce + "lib.input.TextInputFormat"},
	}
	mapperSlots = slots{
		slot{"mapred.mapper.class", mapred + "lib.IdentityMapper"},
		slot{"mapreduce.job.map.class", mapreduce + "Mapper"},
	}
	partitionerSlots = slots{
		slot{"mapred.partitioner.class", mapred + "lib.HashPartitioner"},
		slot{"mapreduce.job.partitioner.class", mapreduce + "lib.partition.HashPartitioner"},
	}
	combinerSlots = slots{slot{property: "mapred.combiner.class"}, slot{property: "mapreduce.job.combine.class"}}
	reducerSlots  = slots{
		slot{"mapred.reducer.class", mapred + "lib.IdentityReducer"},
		slot{"mapreduce.job.reduce.class", mapreduce + "Reducer"},
	}
	outputSlots = slots{
		slot{"mapred.output.format.class", mapred + "TextOutputFormat"},
		slot{"mapreduce.job.outputformat.class", mapreduce + "lib.output.TextOutputFormat"},
	}

	runnerSlot          = slot{"mapred.map.runner.class", mapred + "MapRunner"}
	orderSlot           = slot{property: "mapreduce.job.output.key.comparator.class"}
	groupingSlot        = slot{property: "mapreduce.job.output.group.comparator.class"}
	combineGroupingSlot = slot{property: "mapreduce.job.combiner.group.comparator.class"}
	codecSlot           = slot{"mapreduce.map.output.compress.codec", "org.apache.hadoop.io.compress.DefaultCodec"}

	mapKeySlot      = slot{property: "mapreduce.map.output.key.class"}
	mapValueSlot    = slot{property: "mapreduce.map.output.value.class"}
	outputKeySlot   = slot{"mapreduce.job.output.key.class", "org.apache.hadoop.io.LongWritable"}
	outputValueSlot = slot{"mapreduce.job.output.value.class", "org.apache.hadoop.io.Text"}
)

const (
	newMapperAPI  = "mapred.mapper.new-api"
	newReducerAPI = "mapred.reducer.new-api"
	reducesName   = "mapreduce.job.reduces"
	encryptedName = "mapreduce.job.encrypted-intermediate-data"
	outputDirName = "mapreduce.output.fileoutputformat.outputdir"
)
