package counters

// Hadoop's counter groups, and ours.
const (
	TaskGroup       = "org.apache.hadoop.mapreduce.TaskCounter"
	FileSystemGroup = "org.apache.hadoop.mapreduce.FileSystemCounter"
	InputGroup      = "org.apache.hadoop.mapreduce.lib.input.FileInputFormatCounter"
	OutputGroup     = "org.apache.hadoop.mapreduce.lib.output.FileOutputFormatCounter"
	OwnGroup        = "gochild"
)

// The counters that the engine keeps.
var (
	MapInputRecords            = Name{TaskGroup, "MAP_INPUT_RECORDS"}
	MapOutputRecords           = Name{TaskGroup, "MAP_OUTPUT_RECORDS"}
	MapOutputBytes             = Name{TaskGroup, "MAP_OUTPUT_BYTES"}
	MapOutputMaterializedBytes = Name{TaskGroup, "MAP_OUTPUT_MATERIALIZED_BYTES"}
	SplitRawBytes              = Name{TaskGroup, "SPLIT_RAW_BYTES"}
	CombineInputRecords        = Name{TaskGroup, "COMBINE_INPUT_RECORDS"}
	CombineOutputRecords       = Name{TaskGroup, "COMBINE_OUTPUT_RECORDS"}
	ReduceInputGroups          = Name{TaskGroup, "REDUCE_INPUT_GROUPS"}
	ReduceShuffleBytes         = Name{TaskGroup, "REDUCE_SHUFFLE_BYTES"}
	ReduceInputRecords         = Name{TaskGroup, "REDUCE_INPUT_RECORDS"}
	ReduceOutputRecords        = Name{TaskGroup, "REDUCE_OUTPUT_RECORDS"}
	SpilledRecords             = Name{TaskGroup, "SPILLED_RECORDS"}
	ShuffledMaps               = Name{TaskGroup, "SHUFFLED_MAPS"}
	FailedShuffle              = Name{TaskGroup, "FAILED_SHUFFLE"}
	MergedMapOutputs           = Name{TaskGroup, "MERGED_MAP_OUTPUTS"}
	BytesRead                  = Name{InputGroup, "BYTES_READ"}
	BytesWritten               = Name{OutputGroup, "BYTES_WRITTEN"}
	NativeMaps                 = Name{OwnGroup, "NATIVE_MAPS"}
	NativeReduces              = Name{OwnGroup, "NATIVE_REDUCES"}
)
