// Package frame writes and reads the frames of Hadoop IPC, which carry both SASL and calls:
//
//	request   int32 length | delimited RpcRequestHeaderProto  | body
//	response  int32 length | delimited RpcResponseHeaderProto | body
package frame

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"gochild/internal/protomsg"
)

// Kind is RpcKindProto: the encoding of a request's body.
type Kind uint64

// The kinds.
const (
	Writable Kind = 1
	Protobuf Kind = 2
)

// maxLength is the default of ipc.maximum.response.length.
const maxLength = 128 << 20

// RemoteError is an exception that the server sent.
type RemoteError struct{ Class, Message string }

func (e *RemoteError) Error() string { return e.Class + ": " + e.Message }

// AppendRequest appends a request.
func AppendRequest(dst []byte, kind Kind, callID int32, clientID, body []byte) []byte {
	const finalPacket, noRetryCount = 0, -1
	header := protomsg.Builder{}.Uint(1, uint64(kind)).Uint(2, finalPacket).Signed(3, int64(callID)).
		Bytes(4, clientID).Signed(5, noRetryCount).AppendDelimited(nil)
	return append(append(binary.BigEndian.AppendUint32(dst, uint32(len(header)+len(body))), header...), body...)
}

// Read returns the header and body of the next frame.
func Read(r io.Reader) (header protomsg.Message, body []byte, err error) {
	var length uint32
	if err := binary.Read(r, binary.BigEndian, &length); err != nil {
		return nil, nil, err
	}
	if length > maxLength {
		return nil, nil, fmt.Errorf("the server sent a frame of %d bytes: it does not speak Hadoop IPC", length)
	}
	var frame bytes.Buffer // grows with what arrives, not with what the length claims
	if _, err := io.CopyN(&frame, r, int64(length)); errors.Is(err, io.EOF) {
		return nil, nil, io.ErrUnexpectedEOF
	} else if err != nil {
		return nil, nil, err
	}
	return protomsg.ParseDelimited(frame.Bytes())
}

// ReadResponse returns the body of the next frame, which must answer the given call.
func ReadResponse(r io.Reader, callID int32) ([]byte, error) {
	header, body, err := Read(r)
	switch {
	case err != nil:
		return nil, err
	case header.Uint(2) != 0:
		return nil, &RemoteError{Class: header.Text(4), Message: header.Text(5)}
	case int32(header.Uint(1)) != callID:
		return nil, fmt.Errorf("the server answered call %d, not call %d", int32(header.Uint(1)), callID)
	}
	return body, nil
}
