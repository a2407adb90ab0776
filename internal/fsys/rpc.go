package fsys

import (
	"encoding/binary"
	"errors"
	"io"
	"net"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"gochild/internal/ipc/frame"
	"gochild/internal/protomsg"
)

// rpcCall is a call in Hadoop's protobuf RPC:
//
//	call:  int32 length | delimited RpcRequestHeader | delimited RequestHeader | delimited request
//	reply: int32 length | delimited RpcResponseHeader | delimited response, unless the header holds an exception
type rpcCall struct {
	id      int64
	method  string
	headers []byte
	request protomsg.Builder
}

// contextCallID marks the message that follows authentication and names the user and the protocol.
const contextCallID = -3

// parseCall reads a frame.
func parseCall(data []byte) (rpcCall, error) {
	data = data[min(4, len(data)):]
	header, rest, err := protomsg.ParseDelimited(data)
	c := rpcCall{id: protowire.DecodeZigZag(header.Uint(3))}
	if err != nil {
		return c, err
	}
	if header, rest, err = protomsg.ParseDelimited(rest); err != nil {
		return c, err
	}
	c.method, c.headers = header.Text(1), data[:len(data)-len(rest)]
	request, size := protowire.ConsumeBytes(rest)
	c.request = request
	return c, protowire.ParseError(size)
}

// exchange sends the call and reads its reply.
func (c rpcCall) exchange(conn net.Conn, replies io.Reader, deadline time.Time) ([]byte, error) {
	if err := conn.SetDeadline(deadline); err != nil {
		return nil, err
	}
	if _, err := conn.Write(framed(c.request.AppendDelimited(c.headers[:len(c.headers):len(c.headers)]))); err != nil {
		return nil, err
	}
	body, err := frame.ReadResponse(replies, int32(c.id))
	if remote, ok := errors.AsType[*frame.RemoteError](err); ok {
		remote.Message, _, _ = strings.Cut(remote.Message, "\n") // a stack trace follows
		return nil, remote
	} else if err != nil {
		return nil, err
	}
	response, size := protowire.ConsumeBytes(body)
	return response, protowire.ParseError(size)
}

// reply builds the frame that answers the call with a response, or with an exception of the given class.
func (c rpcCall) reply(response protomsg.Builder, exception string) []byte {
	header := protomsg.Builder{}.Uint(1, uint64(c.id))
	if exception != "" {
		return framed(header.Uint(2, 1).Bytes(4, []byte(exception)).AppendDelimited(nil))
	}
	return framed(response.AppendDelimited(header.Uint(2, 0).AppendDelimited(nil)))
}

// connectionContext names the user, unless authentication has done so.
func connectionContext(user string) []byte {
	var context protomsg.Builder
	if user != "" {
		context = context.Bytes(2, protomsg.Builder{}.Bytes(1, []byte(user)))
	}
	context = context.Bytes(3, []byte("org.apache.hadoop.hdfs.protocol.ClientProtocol"))
	return frame.AppendRequest(nil, frame.Protobuf, contextCallID, nil, context.AppendDelimited(nil))
}

func framed(body []byte) []byte {
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), body...)
}
