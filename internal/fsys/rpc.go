package fsys

import (
	"encoding/binary"
	"errors"
	"io"
	"net"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"gochild/internal/protomsg"
	"gochild/internal/sasl"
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

// parseCall reads a frame. A connection context has no method.
func parseCall(frame []byte) (rpcCall, error) {
	frame = frame[min(4, len(frame)):]
	header, rest, err := protomsg.ParseDelimited(frame)
	c := rpcCall{id: protowire.DecodeZigZag(header.Uint(3))}
	if err != nil || c.id == contextCallID {
		return c, err
	}
	if header, rest, err = protomsg.ParseDelimited(rest); err != nil {
		return c, err
	}
	c.method, c.headers = header.Text(1), frame[:len(frame)-len(rest)]
	request, size := protowire.ConsumeBytes(rest)
	c.request = request
	return c, protowire.ParseError(size)
}

// exchange sends the call and reads its reply. usable says whether the connection can carry another call.
func (c rpcCall) exchange(conn net.Conn, replies io.Reader, deadline time.Time) (response []byte, usable bool, err error) {
	if err := conn.SetDeadline(deadline); err != nil {
		return nil, false, err
	}
	if _, err := conn.Write(framed(c.request.AppendDelimited(c.headers[:len(c.headers):len(c.headers)]))); err != nil {
		return nil, false, err
	}
	frame, err := sasl.ReadFrame(replies)
	if err != nil {
		return nil, false, err
	}
	const success, failure = 0, 1 // any other status is fatal to the connection
	header, rest, err := protomsg.ParseDelimited(frame)
	switch status := header.Uint(2); {
	case err != nil:
		return nil, false, err
	case status != success:
		message, _, _ := strings.Cut(header.Text(5), "\n") // a stack trace follows
		return nil, status == failure, &sasl.RemoteError{Class: header.Text(4), Message: message}
	case int64(header.Uint(1)) != c.id:
		return nil, false, errors.New("the reply belongs to another call")
	}
	response, size := protowire.ConsumeBytes(rest)
	return response, size >= 0, protowire.ParseError(size)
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
	header := protomsg.Builder{}.Uint(1, 2).Uint(2, 0).Signed(3, contextCallID).Bytes(4, nil)
	var context protomsg.Builder
	if user != "" {
		context = context.Bytes(2, protomsg.Builder{}.Bytes(1, []byte(user)))
	}
	context = context.Bytes(3, []byte("org.apache.hadoop.hdfs.protocol.ClientProtocol"))
	return framed(context.AppendDelimited(header.AppendDelimited(nil)))
}

func framed(body []byte) []byte {
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), body...)
}
