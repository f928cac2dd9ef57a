//go:build unix

package statetest

import (
	"io"
	"net"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// A proxy stands before a server on loopback. It can lose replies: the server
// has done the work, and the client sees only its connection end.
type proxy struct {
	addr      string
	loseEvery atomic.Int64 // zero loses none

	replies, lost atomic.Int64
}

func newProxy(t *testing.T, server string) *proxy {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	p := &proxy{addr: listener.Addr().String()}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go p.serve(client, server)
		}
	}()
	return p
}

func (p *proxy) serve(client net.Conn, addr string) {
	defer func() { _ = client.Close() }()
	server, err := net.Dial("tcp", addr)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(server, client)
		_ = server.Close()
	}()
	for reply := make([]byte, 32<<10); ; {
		n, err := server.Read(reply)
		if err != nil {
			return
		}
		if every := p.loseEvery.Load(); every > 0 && p.replies.Add(1)%every == 0 {
			p.lost.Add(1)
			return
		}
		if _, err := client.Write(reply[:n]); err != nil {
			return
		}
	}
}
