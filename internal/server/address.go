package server

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"

	"github.com/atombench/atombench/internal/wire"
)

// The host and port of an address that leaves one out, as in redis-cli.
const (
	DefaultHost = "127.0.0.1"
	DefaultPort = 6379
)

// Address says where a server is and how to log in.
type Address struct {
	// Network is "tcp" or "unix"; Addr is host:port or a socket's path.
	Network, Addr  string
	User, Password string
	DB             int
	// TLS is nil for a plain connection.
	TLS *tls.Config
	// Cluster means that Addr is one node of a Redis Cluster.
	Cluster bool
}

// String is the address as a URL, without user or password.
func (a Address) String() string {
	scheme, database := "redis", "/"
	if a.Network == "unix" {
		scheme, database = "unix", "?db="
	} else if a.TLS != nil {
		scheme = "rediss"
	}
	if a.DB == 0 {
		return scheme + "://" + a.Addr
	}
	return scheme + "://" + a.Addr + database + strconv.Itoa(a.DB)
}

func (a Address) endpoint(addr string) wire.Endpoint {
	return wire.Endpoint{Network: cmp.Or(a.Network, "tcp"), Addr: addr, User: a.User, Password: a.Password, DB: a.DB, TLS: a.TLS}
}

// ParseURL reads redis://[[user]:password@]host[:port][/db], the same with rediss,
// valkey or valkeys, or unix://[[user]:password@]/path[?db=N].
//
// Its errors quote no part of the URL: in a malformed one, any part may be the password.
func ParseURL(raw string) (Address, error) {
	u, err := url.Parse(escapeLogin(strings.TrimSpace(raw)))
	if !strings.Contains(raw, "://") {
		return Address{}, errors.New("the URL has no scheme: write it as redis://host:port")
	}
	// An unescaped / ? or # ends the host early and leaves the @ in what follows.
	if err != nil || u.Fragment != "" || u.Host != "" && strings.Contains(u.Path+u.RawQuery, "@") {
		return Address{}, errors.New("the URL is malformed: expected redis://user:password@host:port/db, with any of / ? # % in the password percent-encoded")
	}

	var a Address
	database := ""
	switch u.Scheme {
	case "rediss", "valkeys":
		a.TLS = &tls.Config{MinVersion: tls.VersionTLS12}
		fallthrough
	case "redis", "valkey":
		port, err := strconv.ParseUint(cmp.Or(u.Port(), strconv.Itoa(DefaultPort)), 10, 16)
		if err != nil || port == 0 {
			return Address{}, errors.New("the URL's port must be from 1 to 65535")
		}
		a.Network, a.Addr = "tcp", net.JoinHostPort(cmp.Or(u.Hostname(), DefaultHost), strconv.FormatUint(port, 10))
		database = strings.Trim(u.Path, "/")
	case "unix":
		if u.Host != "" || u.Path == "" {
			return Address{}, errors.New("a unix URL needs an absolute path, as in unix:///run/redis.sock")
		}
		a.Network, a.Addr = "unix", u.Path
	default:
		return Address{}, errors.New("the URL's scheme must be redis, rediss, valkey, valkeys or unix")
	}
	if a.DB, err = parseDatabase(database, u.RawQuery); err != nil {
		return Address{}, fmt.Errorf("the URL's %w", err)
	}
	if password, named := u.User.Password(); named {
		a.User, a.Password = u.User.Username(), password
	} else {
		a.Password = u.User.Username() // as redis-cli reads a lone name
	}
	return a, nil
}

// escapeLogin percent-encodes what redis-cli takes in a user name or password and url.Parse does not, such as ^ and <.
func escapeLogin(raw string) string {
	scheme, rest, _ := strings.Cut(raw, "://")
	end := strings.LastIndexByte(rest, '@')
	if end < 0 {
		return raw
	}
	if delimiter := strings.IndexAny(rest, "/?#"); delimiter >= 0 && delimiter < end {
		end = max(strings.LastIndexByte(rest[:delimiter], '@'), 0)
	}
	login := strings.ReplaceAll(url.PathEscape(rest[:end]), "%25", "%") // what was encoded stays so
	return scheme + "://" + login + rest[end:]
}

// parseDatabase refuses other options rather than ignore one that asks for TLS or a password.
func parseDatabase(path, query string) (int, error) {
	if query != "" {
		number, ok := strings.CutPrefix(query, "db=")
		if !ok || strings.Contains(number, "&") {
			return 0, errors.New("only option is ?db=N: give the others apart from the URL")
		}
		if path != "" && path != number {
			return 0, errors.New("path and ?db= name different databases")
		}
		path = number
	}
	db, err := strconv.ParseUint(cmp.Or(path, "0"), 10, 31)
	if err != nil {
		return 0, errors.New("database must be a number, as in redis://host:6379/2")
	}
	return int(db), nil
}
