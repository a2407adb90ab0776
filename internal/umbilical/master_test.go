package umbilical

import (
	"context"
	"net"
	"sync"
	"testing"
	"time"

	"gochild/internal/ipc"
	"gochild/internal/ipc/frame"
	"gochild/internal/protomsg"
	"gochild/internal/task"
	"gochild/internal/wire"
)

// call is a call that the fake master received, with its arguments still to be read.
type call struct {
	method string
	args   *wire.Decoder
}

// status returns the status among the arguments, or nil if it is null.
func (c call) status() *status {
	ipc.Open(c.args)
	readAttempt(c.args)
	if c.method == "ping" || !ipc.Open(c.args) {
		return nil
	}
	s := readStatus(c.args)
	return &s
}

// The answers that are not results.
var (
	drop  = ipc.Object("drop the connection")
	stall = ipc.Object("say nothing")
	throw = ipc.Object("throw an exception")
)

var (
	void     = ipc.Null("void")
	found    = object("AMFeedback", []byte{1, 0})
	notFound = object("AMFeedback", []byte{0, 0})
	aMap     = task.ID{Cluster: "17", Job: 3, Map: true, Task: 5}
	aReduce  = task.ID{Cluster: "17", Job: 3, Task: 1, Attempt: 1000}
)

// fakeMaster returns a client whose calls go, one at a time and with no authentication, to answer.
func fakeMaster(t *testing.T, protocol Protocol, id task.ID, answer func(call) ipc.Object) *Client {
	t.Helper()
	var turn sync.Mutex
	client := NewClient(func(context.Context) (net.Conn, error) {
		near, far := net.Pipe()
		go serve(far, func(c call) ipc.Object {
			turn.Lock()
			defer turn.Unlock()
			return answer(c)
		})
		return near, nil
	}, protocol, id)
	client.rpc.Patience = 10 * time.Second
	t.Cleanup(client.Close)
	return client
}

func serve(conn net.Conn, answer func(call) ipc.Object) {
	defer conn.Close()
	for {
		header, body, err := frame.Read(conn)
		if err != nil {
			return
		}
		if frame.Kind(header.Uint(1)) != frame.Writable {
			continue
		}
		d := wire.NewDecoder(body)
		_, _, method, _, _, _ := d.Long(), d.UTF8(), d.UTF8(), d.Long(), d.Int(), d.Int()
		reply := protomsg.Builder{}.Uint(1, header.Uint(3)>>1)
		result := answer(call{method, d})
		switch string(result) {
		case string(drop):
			return
		case string(stall):
			continue
		case string(throw):
			reply, result = reply.Uint(2, 1).Bytes(4, []byte("java.io.IOException")).Bytes(5, []byte("no")), nil
		}
		response := append(reply.AppendDelimited(nil), result...)
		if _, err := conn.Write(append(wire.AppendInt(nil, len(response)), response...)); err != nil {
			return
		}
	}
}

// inTurn gives each answer once, and then the last again.
func inTurn(answers ...ipc.Object) func(call) ipc.Object {
	return func(call) ipc.Object {
		next := answers[0]
		if len(answers) > 1 {
			answers = answers[1:]
		}
		return next
	}
}

// taskFields is a Task as the master writes it.
func taskFields(id task.ID, key string) []byte {
	b := wire.AppendInt(wire.AppendInt(appendAttempt(wire.AppendText(nil, "/job.xml"), id), id.Task), 1)
	b = (&status{id: id, state: "UNASSIGNED"}).append(b, Hadoop3)
	b = wire.AppendText(append(wire.AppendInt(wire.AppendLong(b, 0), 0), 0, 0, 0, 1, 0), "user")
	b = append(wire.AppendInt(wire.AppendInt(b, len(key)), 0), key...)
	if id.Map {
		return wire.AppendVInt(wire.AppendText(b, "/job.split"), 7)
	}
	return wire.AppendInt(b, 40)
}

func jvmTask(id task.ID, key string) ipc.Object {
	return object("JvmTask", append(wire.AppendBool([]byte{0, 1}, id.Map), taskFields(id, key)...))
}
