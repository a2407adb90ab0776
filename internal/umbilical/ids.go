package umbilical

import (
	"gochild/internal/ipc"
	"gochild/internal/task"
	"gochild/internal/wire"
)

const mapred = "org.apache.hadoop.mapred."

// object is an instance of a class in the package mapred.
func object(class string, fields []byte) ipc.Object {
	return ipc.Writable(mapred+class, mapred+class, fields)
}

// appendJob is JobID.write.
func appendJob(dst []byte, id task.ID) []byte {
	return wire.AppendText(wire.AppendInt(dst, id.Job), id.Cluster)
}

// appendAttempt is TaskAttemptID.write.
func appendAttempt(dst []byte, id task.ID) []byte {
	dst = appendJob(wire.AppendInt(wire.AppendInt(dst, id.Attempt), id.Task), id)
	if id.Map {
		return wire.AppendText(dst, "MAP")
	}
	return wire.AppendText(dst, "REDUCE")
}

func readAttempt(d *wire.Decoder) task.ID {
	return task.ID{Attempt: d.Int(), Task: d.Int(), Job: d.Int(), Cluster: d.Text(), Map: d.Text() == "MAP"}
}
