package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"

	"github.com/samber/lo"
	"github.com/spf13/pflag"

	"github.com/atombench/atombench/harness"
	"github.com/atombench/atombench/internal/server"
)

const passwordVariable = "REDISCLI_AUTH"

// connectionFlag annotates the flags among which a password may be misplaced.
const connectionFlag = "connection"

// connectionFlags choose the server: the user's own, as in redis-cli, or else a private one.
type connectionFlags struct {
	// prefix starts every key that a run writes.
	prefix string
	// binaries are the programs for private servers, and urls the user's own servers. A run may have several of either.
	binaries, urls []string
	cluster        bool

	allowEviction, allowUnrehearsed bool

	host, socket           string
	port, database         int
	user, password         string
	tls, insecure          bool
	caCert, cert, key, sni string

	set *pflag.FlagSet
}

func (f *connectionFlags) register(all *pflag.FlagSet) {
	set := pflag.NewFlagSet("", pflag.ContinueOnError)
	set.SortFlags = false
	f.set = set
	set.StringArrayVarP(&f.urls, "url", "u", nil, "your server's `URL`, as redis://[user:password@]host[:port][/db], rediss:// or unix://")
	set.StringVarP(&f.host, "host", "h", "", "your server's host (with no -u, -h, -p or -s, a private server is started)")
	set.IntVarP(&f.port, "port", "p", 0, "your server's port (6379 if only -h is given)")
	set.StringVarP(&f.socket, "socket", "s", "", "your server's Unix socket")
	set.StringVarP(&f.password, "pass", "a", "", "password; "+passwordVariable+" keeps it out of the process list")
	set.StringVar(&f.user, "user", "", "ACL user name")
	set.IntVar(&f.database, "dbnum", 0, "database number")
	set.BoolVar(&f.cluster, "cluster", false, "use Redis Cluster; with no address, a private one of three nodes")
	set.BoolVar(&f.tls, "tls", false, "connect with TLS")
	set.StringVar(&f.caCert, "cacert", "", "PEM `file` of the authorities to trust, in place of the system's")
	set.StringVar(&f.cert, "cert", "", "PEM `file` of the client certificate, for mutual TLS")
	set.StringVar(&f.key, "key", "", "PEM `file` of the client certificate's private key")
	set.StringVar(&f.sni, "sni", "", "server `name` to ask for and to verify, in place of the host")
	set.BoolVar(&f.insecure, "insecure", false, "do not verify the server's certificate")
	set.StringArrayVar(&f.binaries, "server-bin", nil, "`program` for the private server (default redis-server or valkey-server on PATH)")
	set.StringVar(&f.prefix, "prefix", server.DefaultPrefix, "what every key that is written starts with")
	set.BoolVar(&f.allowEviction, "allow-eviction", false, "run on your server although its own keys might be evicted")
	set.BoolVar(&f.allowUnrehearsed, "allow-unrehearsed", false, "run a script that could loop on your server, although no private server could try it first")
	set.VisitAll(func(flag *pflag.Flag) { flag.Annotations = map[string][]string{connectionFlag: {}} })
	all.AddFlagSet(set)
}

// hide leaves flags that a command has no use for out of its help.
func (f *connectionFlags) hide(names ...string) {
	for _, name := range names {
		f.set.Lookup(name).Hidden = true
	}
}

// binary is the program for the one private server, or empty for the default.
func (f *connectionFlags) binary() string { return lo.FirstOrEmpty(f.binaries) }

// servers checks the flags, and lists the servers of a run. There is at least one.
func (f *connectionFlags) servers() (all []harness.Server, err error) {
	for i := range max(len(f.urls), len(f.binaries), 1) {
		address, err := f.addressAt(lo.NthOrEmpty(f.urls, i))
		if err != nil {
			return nil, err
		}
		all = append(all, harness.Server{
			Address: address, Binary: lo.NthOrEmpty(f.binaries, i), Cluster: f.cluster, Prefix: f.prefix,
			AllowEviction: f.allowEviction, AllowUnrehearsed: f.allowUnrehearsed,
		})
	}
	return all, nil
}

// open connects to the user's server or starts a private one. The caller closes it.
func (f *connectionFlags) open(ctx context.Context) (*server.Server, error) {
	address, err := f.address()
	switch {
	case err != nil:
		return nil, err
	case address == nil:
		return server.Start(ctx, server.Options{Binary: f.binary(), Cluster: f.cluster})
	}
	return server.Connect(ctx, *address)
}

// address is addressAt for a command that works on one server.
func (f *connectionFlags) address() (*server.Address, error) {
	if len(f.urls) > 1 || len(f.binaries) > 1 {
		return nil, fmt.Errorf("this command works on one server: give %s once", f.given("url", "server-bin"))
	}
	return f.addressAt(lo.FirstOrEmpty(f.urls))
}

// addressAt checks the flags, with this one of the URLs. It returns nil if they ask for a private server.
func (f *connectionFlags) addressAt(url string) (*server.Address, error) {
	if err := server.CheckPrefix(f.prefix); err != nil {
		return nil, err
	}
	named := f.given("url", "socket", "host", "port")
	if named == "" {
		if stray := f.given("pass", "user", "dbnum", "tls", "cacert", "cert", "key", "sni", "insecure"); stray != "" {
			return nil, fmt.Errorf("%s is for your own server: name it with -u, -h, -p or -s", stray)
		}
		return nil, nil
	}
	if f.given("server-bin") != "" {
		return nil, fmt.Errorf("--server-bin is for a private server, and cannot be used with %s", named)
	}
	address, err := f.location(url)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(f.addLogin(&address), f.addTLS(&address)); err != nil {
		return nil, err
	}
	address.Cluster = f.cluster
	if f.cluster && address.Network == "unix" {
		return nil, errors.New("--cluster needs a host and port, not a Unix socket")
	}
	return &address, nil
}

// given returns the first of these flags that is on the command line, as users know it.
func (f *connectionFlags) given(names ...string) string {
	for _, name := range names {
		if flag := f.set.Lookup(name); flag.Changed {
			return shortestName(flag)
		}
	}
	return ""
}

func shortestName(flag *pflag.Flag) string {
	if flag.Shorthand != "" {
		return "-" + flag.Shorthand
	}
	return "--" + flag.Name
}

func (f *connectionFlags) location(url string) (server.Address, error) {
	whole := f.given("url", "socket")
	if other := f.given("port", "host", "socket"); whole != "" && other != "" && other != whole {
		return server.Address{}, fmt.Errorf("%s and %s both say where the server is: give one", whole, other)
	}
	// An unset shell variable must not lead to whatever runs on the default port.
	for name, value := range map[string]string{"url": url, "socket": f.socket, "host": f.host} {
		if flag := f.given(name); flag != "" && value == "" {
			return server.Address{}, fmt.Errorf("%s is empty", flag)
		}
	}
	_, _, notHostAndPort := net.SplitHostPort(f.host)
	switch {
	case url != "":
		address, err := server.ParseURL(url)
		if err != nil {
			return address, fmt.Errorf("-u: %w", err)
		}
		return address, nil
	case strings.Contains(f.socket, "://"):
		return server.Address{}, errors.New("-s takes a path: give a URL with -u")
	case f.socket != "":
		return server.Address{Network: "unix", Addr: f.socket}, nil
	case notHostAndPort == nil || strings.ContainsAny(f.host, "/@=, "):
		return server.Address{}, errors.New("-h takes only a host: give the port with -p, or a URL with -u")
	case strings.HasPrefix(f.host, "-"):
		return server.Address{}, errors.New("-h takes a host; for help, use --help")
	case f.given("port") != "" && (f.port < 1 || f.port > 65535):
		return server.Address{}, errors.New("-p must be from 1 to 65535")
	}
	host := cmp.Or(strings.Trim(f.host, "[]"), server.DefaultHost)
	return server.Address{Network: "tcp", Addr: net.JoinHostPort(host, strconv.Itoa(cmp.Or(f.port, server.DefaultPort)))}, nil
}

func (f *connectionFlags) addLogin(address *server.Address) error {
	switch {
	case f.database < 0:
		return fmt.Errorf("--dbnum must be 0 or more, not %d", f.database)
	case f.given("dbnum") != "" && address.DB != 0 && address.DB != f.database:
		return errors.New("--dbnum and the URL name different databases")
	case f.user != "" && address.User != "" && address.User != f.user:
		return errors.New("--user and the URL name different users")
	case f.password != "" && address.Password != "" && address.Password != f.password:
		return errors.New("-a and the URL give different passwords (a lone name before @ is a password: write user:@host)")
	}
	address.DB = cmp.Or(f.database, address.DB)
	address.User = cmp.Or(f.user, address.User)
	address.Password = cmp.Or(f.password, address.Password)
	if f.given("pass") == "" {
		address.Password = cmp.Or(address.Password, os.Getenv(passwordVariable))
	}
	return nil
}

func (f *connectionFlags) addTLS(address *server.Address) error {
	switch setting := f.given("cacert", "cert", "key", "sni", "insecure"); {
	case !f.tls && address.TLS == nil && setting != "":
		return fmt.Errorf("%s needs --tls or a rediss:// URL", setting)
	case !f.tls && address.TLS == nil:
		return nil
	case address.Network == "unix":
		return errors.New("--tls cannot be used with a Unix socket")
	case (f.cert == "") != (f.key == ""):
		return errors.New("--cert and --key go together: give both")
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12, ServerName: f.sni, InsecureSkipVerify: f.insecure}
	if f.caCert != "" {
		pem, err := os.ReadFile(f.caCert)
		if err != nil {
			return fmt.Errorf("--cacert: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return fmt.Errorf("--cacert: %s holds no PEM certificate", f.caCert)
		}
	}
	if f.cert != "" {
		certificate, err := tls.LoadX509KeyPair(f.cert, f.key)
		if err != nil {
			return fmt.Errorf("--cert and --key: %w", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	address.TLS = config
	return nil
}
