package client

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/internal/server"
	"github.com/atombench/atombench/internal/wire"
	"github.com/atombench/atombench/strategies"
)

// Install finds out whether the server has what the strategy needs, and loads its scripts.
func (e *Candidate) Install(site *Site) (*Candidate, error) {
	installed := *e
	return &installed, installed.install(site)
}

func (e *Candidate) install(site *Site) error {
	if e.Strategy.PrivateKeys && !site.Server.Private {
		return fmt.Errorf("%s has a key that does not start with $key, which could not be tidied away from your server: run it on a private one", e)
	}
	e.site = site
	transport := site.Server.Transport(nil)
	defer transport.Close()
	conn, key := wire.NewConn(transport, nil), site.Key("trial")
	e.namespace, e.has, e.Skipped = server.Namespace(site.RunID), map[*strategies.Capability]bool{}, ""
	for _, need := range e.Strategy.Needs {
		if err := e.detect(conn, key, need); err != nil || e.Skipped != "" {
			return err
		}
	}
	if e.Strategy.NeedsNodes && site.Server.Nodes() < 3 {
		e.Skipped = "needs three or more independent servers, which Server.Nodes starts"
		return nil
	}
	if e.Strategy.NeedsReplica && !hasReplica(conn, key) {
		e.Skipped = "needs a primary with a replica; failover in Explore.Hazards starts one"
		return nil
	}
	if err := e.avoidShrinking(site); err != nil || e.Skipped != "" {
		return err
	}
	if err := e.detectCommands(site); err != nil || e.Skipped != "" {
		return err
	}
	err := e.LoadOn(site.Server)
	if reply, replied := errors.AsType[redis.Error](err); replied && (server.Forbidden(reply) || slices.Contains([]string{"NOPERM", "OOM", "READONLY"}, wire.ErrorKind(reply))) {
		e.Skipped = "the server will not load it: " + reply.Error()
		return nil
	}
	return err
}

// LoadOn loads the strategy's scripts or functions.
func (e *Candidate) LoadOn(target *server.Server) error { return target.EachPrimary(e.Load) }

// Load is LoadOn for one node.
func (e *Candidate) Load(conn redis.Conn) error {
	if e.Strategy.Load == nil {
		return nil
	}
	if err := e.Strategy.Load(conn, e.namespace); err != nil {
		return fmt.Errorf("%s: %w", e, err)
	}
	return nil
}

// Reload is for a private server, whose scripts a flush or a restart may have removed.
func (e *Candidate) Reload(site *Site) error {
	if !site.Server.Private || e.Skipped != "" {
		return nil
	}
	return e.LoadOn(site.Server)
}

func (e *Candidate) detect(conn redis.Conn, key string, need strategies.Need) error {
	skipped := "needs " + need.String()
	for _, capability := range need {
		err := capability.Try(conn, key)
		_, lacking := errors.AsType[redis.Error](err)
		switch {
		case err == nil:
			e.has[capability] = true
			return nil
		case !lacking:
			return err
		case wire.ErrorKind(err) != "ERR":
			skipped = fmt.Sprintf("needs %s, to which the server said: %v", capability.Name, err)
		}
	}
	e.Skipped = skipped
	return nil
}

// hasReplica waits only where a write has not been acknowledged at once.
func hasReplica(conn redis.Conn, key string) bool {
	const patienceMS = 100
	if _, err := conn.Do("SET", key, "", "PX", patienceMS); err != nil {
		return false
	}
	replicas, err := redis.Int(conn.Do("WAIT", 1, patienceMS))
	_, _ = conn.Do("DEL", key) // it also expires
	return err == nil && replicas > 0
}

var (
	// listedCommand finds the commands in an entry of Strategy.Commands, once its remarks are gone.
	listedCommand = regexp.MustCompile(`(?m)(?:^|; )([A-Z][A-Z_]+)\b`)
	remark        = regexp.MustCompile(`  # .*`)
	scriptCommand = regexp.MustCompile(`(?m)^(?:[^-\n]|-[^-\n])*?\.p?call\(\s*['"](\w+)['"]\s*[,)]`)
)

// commandsOf lists the commands that a strategy is seen to send, itself or from its scripts.
func commandsOf(s strategies.Strategy) (names []string) {
	var matches [][]string
	for _, listing := range s.Commands {
		matches = append(matches, listedCommand.FindAllStringSubmatch(remark.ReplaceAllString(listing, ""), -1)...)
	}
	for _, script := range s.Scripts {
		matches = append(matches, scriptCommand.FindAllStringSubmatch(script.Source, -1)...)
	}
	for _, match := range matches {
		names = append(names, strings.ToUpper(match[1]))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// detectCommands skips a strategy that needs a command which the server's owner has disabled, renamed or forbidden.
func (e *Candidate) detectCommands(site *Site) error {
	// In a recipe that has run nowhere else, an unknown command may be a misspelling, which its dry run will place.
	if site.Server.Private || e.Strategy.Recipe != nil && !slices.Contains(site.Rehearsed, e.String()) {
		return nil
	}
	// A command that is one of several choices has been tried already.
	tried := slices.Concat(e.Strategy.Needs...)
	for _, name := range commandsOf(e.Strategy) {
		if slices.ContainsFunc(tried, func(c *strategies.Capability) bool { return c.Name == name }) {
			continue
		}
		offered, known := site.offered[name]
		if !known {
			var err error
			if offered, err = site.Server.Offers(name, site.Key("trial")); err != nil {
				return err
			}
			site.offered[name] = offered
		}
		if !offered {
			e.Skipped = "needs " + name + ", which the server does not offer to this user"
			break
		}
	}
	return nil
}
