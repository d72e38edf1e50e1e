package redistest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/internal/server"
)

// CertificateName is the host name in a test certificate, besides 127.0.0.1.
const CertificateName = "redis.test"

// Certificate is a self-signed certificate in PEM files. It serves as authority, server and client.
type Certificate struct{ Cert, Key string }

// NewCertificate makes a certificate that lasts for the test.
func NewCertificate(t testing.TB) Certificate {
	t.Helper()
	return NewCertificateFor(t, CertificateName, net.ParseIP(server.DefaultHost))
}

// NewCertificateFor makes one for just this name and these addresses.
func NewCertificateFor(t testing.TB, name string, addresses ...net.IP) Certificate {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: name},
		DNSNames:    []string{name},
		IPAddresses: addresses,
		NotBefore:   time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		KeyUsage: x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign,
		IsCA:     true, BasicConstraintsValid: true,
	}
	certDER, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	check(t, err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	check(t, err)

	dir := t.TempDir()
	c := Certificate{filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem")}
	check(t, os.WriteFile(c.Cert, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER}), 0o600))
	check(t, os.WriteFile(c.Key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}), 0o600))
	return c
}

// ListenTLS gives a server a TLS port as well, and returns its address.
func ListenTLS(t testing.TB, s *server.Server, c Certificate, mutual bool) string {
	t.Helper()
	return ListenTLSOn(t, Dial(t, s), c, mutual).String()
}

// ListenTLSOn is ListenTLS for the node at the end of a connection.
func ListenTLSOn(t testing.TB, conn redis.Conn, c Certificate, mutual bool) *net.TCPAddr {
	t.Helper()
	clients := "no"
	if mutual {
		clients = "yes"
	}
	// Redis 6.2 sets one at a time.
	for _, setting := range [][]any{{"tls-key-file", c.Key}, {"tls-cert-file", c.Cert}, {"tls-ca-cert-file", c.Cert}, {"tls-auth-clients", clients}} {
		Do(t, conn, "CONFIG", append([]any{"SET"}, setting...)...)
	}
	for attempt := 1; ; attempt++ { // another test may take the port first
		listener, err := net.Listen("tcp", net.JoinHostPort(server.DefaultHost, "0"))
		check(t, err)
		check(t, listener.Close())
		addr := listener.Addr().(*net.TCPAddr)
		if _, err = conn.Do("CONFIG", "SET", "tls-port", addr.Port); err == nil || attempt == 5 {
			check(t, err)
			return addr
		}
	}
}
