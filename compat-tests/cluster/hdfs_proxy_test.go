//go:build compat

package cluster

import (
	"bytes"
	"io"
	"net"
	"net/netip"
	"regexp"
	"sync"
	"sync/atomic"
	"testing"

	"gochild/internal/protomsg"
)

// fault is what a proxy does to one connection after it has passed some bytes.
type fault struct {
	after int64
	// upstream counts the client's bytes, not the server's.
	upstream bool
	// flip changes the next byte, and lets flip more bytes pass.
	flip int64
	// stall passes nothing more, where the default is to close the connection.
	stall bool
}

// proxy passes connections on to a daemon of the test cluster, and breaks the next few as a test asks.
type proxy struct {
	address     string
	connections atomic.Int64
	sent        atomic.Int64 // by clients

	mu     sync.Mutex
	faults []fault
	open   []net.Conn
}

// startProxy passes what the daemon sends through rewrite.
func startProxy(t *testing.T, target string, rewrite func([]byte) []byte) *proxy {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	p := &proxy{address: listener.Addr().String()}
	t.Cleanup(func() {
		listener.Close()
		p.hangUp()
	})
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial("tcp", target)
			if err != nil {
				client.Close()
				continue
			}
			up, down := p.register(client, server)
			go p.pass(server, client, up, func(b []byte) []byte { p.sent.Add(int64(len(b))); return b })
			go p.pass(client, server, down, rewrite)
		}
	}()
	return p
}

func (p *proxy) register(client, server net.Conn) (up, down *fault) {
	p.connections.Add(1)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.open = append(p.open, client, server)
	if len(p.faults) == 0 {
		return nil, nil
	}
	next := p.faults[0]
	if p.faults = p.faults[1:]; next.upstream {
		return &next, nil
	}
	return nil, &next
}

func (p *proxy) pass(to, from net.Conn, f *fault, edit func([]byte) []byte) {
	if f != nil {
		_, _ = io.CopyN(to, from, f.after)
		if f.flip > 0 {
			rest, _ := io.ReadAll(io.LimitReader(from, f.flip))
			rest[0] ^= 1
			_, _ = to.Write(rest)
		}
		if !f.stall {
			to.Close()
			from.Close()
		}
		return
	}
	defer to.(*net.TCPConn).CloseWrite() //nolint:errcheck // the other side may be gone
	for buffer := make([]byte, 256<<10); ; {
		n, err := from.Read(buffer)
		if _, failed := to.Write(edit(buffer[:n])); err != nil || failed != nil {
			return
		}
	}
}

// inject sets the faults of the next connections, and checks at the end of the test that all took place.
func (p *proxy) inject(t *testing.T, faults ...fault) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.faults = faults
	t.Cleanup(func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if len(p.faults) > 0 {
			t.Errorf("no connection met the faults %+v", p.faults)
		}
	})
}

func (p *proxy) hangUp() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, conn := range p.open {
		conn.Close()
	}
	p.open = nil
}

// proxyHDFS returns proxies for the namenode and the only datanode. The first gives the second as the place of every block.
func proxyHDFS(t *testing.T, c *Cluster) (namenode, datanode *proxy) {
	t.Helper()
	target := datanodeAddress(t, c, "datanode1")
	datanode = startProxy(t, target, func(b []byte) []byte { return b })
	portField := func(address string) []byte {
		const xferPort = 4
		return protomsg.Builder{}.Uint(xferPort, uint64(netip.MustParseAddrPort(address).Port()))
	}
	redirect := func(b []byte) []byte { return bytes.ReplaceAll(b, portField(target), portField(datanode.address)) }
	return startProxy(t, namenodeAddress(t, c), redirect), datanode
}

func datanodeAddress(t *testing.T, c *Cluster, name string) string {
	t.Helper()
	match := regexp.MustCompile(`Opened streaming server at /(\S+)`).FindSubmatch(daemonLog(t, c, name))
	if match == nil {
		t.Fatalf("the log of %s names no address", name)
	}
	return string(match[1])
}
