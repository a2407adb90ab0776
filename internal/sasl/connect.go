// Package sasl authenticates a Hadoop IPC connection, with a token or a Kerberos ticket, and protects what follows.
//
// The client sends preamble and NEGOTIATE. The server lists its methods, the client picks one with INITIATE, and
// CHALLENGE and RESPONSE alternate until SUCCESS. Each of these is a frame:
//
//	int32 length | delimited RPC header with call id -33 | delimited RpcSaslProto
//
// Under integrity or privacy, all later bytes travel as the tokens of WRAP frames.
package sasl

import (
	"errors"
	"fmt"
	"io"
	"net"

	"gochild/internal/ipc/frame"
	"gochild/internal/protomsg"
)

// preamble opens a connection: the magic, IPC version 9, the default service class and the SASL protocol.
const preamble = "hrpc\x09\x00\xdf"

const callID = -33

// RpcSaslProto's states and fields.
const (
	stateSuccess = iota
	stateNegotiate
	stateInitiate
	stateChallenge
	stateResponse
	stateWrap

	fieldState = 2
	fieldToken = 3
	fieldAuths = 4
)

// ErrRefused marks a failure of the negotiation itself, which another try would repeat.
// An exception from the server, such as for an expired token, is a *frame.RemoteError instead.
var ErrRefused = errors.New("authentication failed")

// offer is one of the server's methods, an RpcSaslProto.SaslAuth.
type offer struct {
	method, mechanism, protocol, serverID string
	challenge                             []byte
}

// mechanism is the client's side of one SASL method.
type mechanism interface {
	method() string
	start(offer) ([]byte, error)
	respond(challenge []byte) ([]byte, error)
	// finish checks that the server has proved itself. The layer is nil under Authentication.
	finish(last []byte) (layer, error)
}

func negotiate(conn net.Conn, m mechanism) (net.Conn, error) {
	refused := func(err error) (net.Conn, error) { return nil, fmt.Errorf("%w: %w", ErrRefused, err) }
	request := appendFrame([]byte(preamble), protomsg.Builder{}.Uint(fieldState, stateNegotiate))
	for started := false; ; started = true {
		if _, err := conn.Write(request); err != nil {
			return nil, err
		}
		reply, err := readMessage(conn)
		if err != nil {
			return nil, err
		}
		var next protomsg.Builder
		switch state := reply.Uint(fieldState); {
		case state == stateNegotiate && !started:
			if next, err = initiate(m, reply); err != nil {
				return refused(err)
			}
		case state == stateChallenge && started:
			response, err := m.respond(reply.Bytes(fieldToken))
			if err != nil {
				return refused(err)
			}
			next = next.Uint(fieldState, stateResponse).Bytes(fieldToken, response)
		case state == stateSuccess && started:
			protection, err := m.finish(reply.Bytes(fieldToken))
			if err != nil {
				return refused(err)
			}
			if protection == nil {
				return conn, nil
			}
			return &wrappedConn{Conn: conn, layer: protection}, nil
		case state == stateSuccess:
			return refused(errors.New("the server has security switched off"))
		default:
			return refused(fmt.Errorf("the server sent the unexpected SASL state %d", state))
		}
		request = appendFrame(nil, next)
	}
}

func initiate(m mechanism, reply protomsg.Message) (protomsg.Builder, error) {
	auths, err := reply.Repeated(fieldAuths)
	if err != nil {
		return nil, err
	}
	var methods []string
	for _, auth := range auths {
		o := offer{auth.Text(1), auth.Text(2), auth.Text(3), auth.Text(4), auth.Bytes(5)}
		if methods = append(methods, o.method); o.method != m.method() {
			continue
		}
		response, err := m.start(o)
		// The server accepts only an exact copy of its offer, less the challenge.
		chosen := protomsg.Builder{}.Bytes(1, auth.Bytes(1)).Bytes(2, auth.Bytes(2)).Bytes(3, auth.Bytes(3)).Bytes(4, auth.Bytes(4))
		return protomsg.Builder{}.Uint(fieldState, stateInitiate).Bytes(fieldToken, response).Bytes(fieldAuths, chosen), err
	}
	return nil, fmt.Errorf("the server accepts %v, not %s", methods, m.method())
}

func appendFrame(dst []byte, message protomsg.Builder) []byte {
	return frame.AppendRequest(dst, frame.Protobuf, callID, nil, message.AppendDelimited(nil))
}

func readMessage(r io.Reader) (protomsg.Message, error) {
	body, err := frame.ReadResponse(r, callID)
	if err != nil {
		return nil, err
	}
	message, _, err := protomsg.ParseDelimited(body)
	return message, err
}
