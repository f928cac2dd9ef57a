package fetchtest

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"
)

// lastAddr bounds the loopback addresses, 127.0.0.1 and up, that sites get.
const lastAddr = 254

// sockets is the part of a [Web] that listens on loopback.
type sockets struct {
	cert          tls.Certificate
	plain, secure string // the addresses that serve every site by its name

	mu   sync.Mutex
	ips  map[string]net.IP // by site
	urls map[socket]string
}

type socket struct {
	site   string
	secure bool
}

// Listen serves sites on loopback sockets: HTTP/1.1 in the clear, and HTTP/2 or
// HTTP/1.1 over TLS. It cannot run under [testing/synctest].
//
// [Web.Transport] reaches the sites by their names, as it does in memory.
// A program that dials for itself uses [Web.URL].
func Listen(t testing.TB, sites Sites) *Web {
	t.Helper()
	cert, err := loopbackCert()
	if err != nil {
		t.Fatalf("fetchtest: %v", err)
	}
	w := newWeb(t, sites)
	s := &sockets{cert: cert, ips: map[string]net.IP{}, urls: map[socket]string{}}
	w.sockets = s
	s.plain = w.listen(socket{}, loopback(1)).Listener.Addr().String()
	s.secure = w.listen(socket{secure: true}, loopback(1)).Listener.Addr().String()
	w.transport = Dial(s.plain, s.secure)
	t.Cleanup(w.transport.CloseIdleConnections)
	return w
}

// Addrs returns the two addresses behind [Web.Transport], for another process
// to give to [Dial], or for a browser's host resolver rules.
func (w *Web) Addrs() (plain, secure string) {
	s := w.listening()
	return s.plain, s.secure
}

// Dial returns a transport that takes every request, whatever its host, to the
// addresses that [Web.Addrs] returned. It does not check certificates.
func Dial(plain, secure string) *http.Transport {
	var dialer net.Dialer
	tlsDialer := tls.Dialer{Config: &tls.Config{InsecureSkipVerify: true, NextProtos: []string{"h2", "http/1.1"}}}
	return &http.Transport{
		DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return dialer.DialContext(ctx, network, plain)
		},
		DialTLSContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return tlsDialer.DialContext(ctx, network, secure)
		},
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: 64,
	}
}

// URL returns the origin, such as "http://127.0.0.1:41234", at which any
// program on this machine reaches the site of that name. The name need not be
// in use yet, so a site's pages can hold its own URL.
//
// Bots pace by host name, so each site gets an address of its own, from
// 127.0.0.1 up. Linux has them all; on macOS a second site needs
// "ifconfig lo0 alias 127.0.0.2".
func (w *Web) URL(name string) string { return w.url(socket{site: name}) }

// TLSURL is like [Web.URL] for https. See [Web.CertFile].
func (w *Web) TLSURL(name string) string { return w.url(socket{site: name, secure: true}) }

// CertFile returns the path of a PEM file with the certificate of
// [Web.TLSURL]. On Linux a Go program trusts it through SSL_CERT_FILE.
func (w *Web) CertFile() string {
	path := filepath.Join(w.t.TempDir(), "fetchtest.pem")
	block := &pem.Block{Type: "CERTIFICATE", Bytes: w.listening().cert.Certificate[0]}
	if err := os.WriteFile(path, pem.EncodeToMemory(block), 0o600); err != nil {
		w.t.Fatalf("fetchtest: %v", err)
	}
	return path
}

func (w *Web) listening() *sockets {
	if w.sockets == nil {
		w.t.Fatal("fetchtest: these sites are in memory and have no address; serve them with Listen, not New")
	}
	return w.sockets
}

func (w *Web) url(at socket) string {
	s := w.listening()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ips[at.site] == nil {
		if len(s.ips) == lastAddr {
			w.t.Fatalf("fetchtest: only %d sites get an address; reach more by name, with Dial", lastAddr)
		}
		s.ips[at.site] = loopback(len(s.ips) + 1)
	}
	if s.urls[at] == "" {
		s.urls[at] = w.listen(at, s.ips[at.site]).URL
	}
	return s.urls[at]
}

func (w *Web) listen(at socket, ip net.IP) *httptest.Server {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: ip})
	if err != nil {
		w.t.Fatalf("fetchtest: %v", err)
	}
	// A test server would pick 127.0.0.1, so only its configuration is used.
	server := &httptest.Server{Listener: listener, Config: w.newServer(at.site).Config}
	if at.secure {
		server.EnableHTTP2 = true
		server.TLS = &tls.Config{Certificates: []tls.Certificate{w.sockets.cert}, NextProtos: []string{"h2", "http/1.1"}}
		server.StartTLS()
	} else {
		server.Start()
	}
	w.t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server
}

func loopback(n int) net.IP { return net.IPv4(127, 0, 0, byte(n)) }

func loopbackCert() (tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, err
	}
	template := &x509.Certificate{
		NotBefore: time.Now().Add(-time.Hour),
		NotAfter:  time.Now().Add(24 * time.Hour),
		DNSNames:  []string{"localhost"},
	}
	for n := range lastAddr {
		template.IPAddresses = append(template.IPAddresses, loopback(n+1))
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, err
}
