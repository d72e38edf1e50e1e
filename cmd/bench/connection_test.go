package main

import (
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/atombench/atombench/internal/server"
)

func addressFrom(t *testing.T, line string) (*server.Address, error) {
	t.Helper()
	var flags connectionFlags
	set := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.register(set)
	if err := set.Parse(strings.Fields(line)); err != nil {
		t.Fatal(err)
	}
	return flags.address()
}

func TestConnectionFlags(t *testing.T) {
	t.Setenv(passwordVariable, "from-env")
	for line, want := range map[string]string{
		"":                                     "private",
		"--cluster --server-bin x --prefix p:": "private",
		"-p 7000":                              "redis://127.0.0.1:7000 :from-env",
		"-h db --pass=":                        "redis://db:6379 :",
		"-h ::1 -a pw --user me --dbnum 2":     "redis://[::1]:6379/2 me:pw",
		"-h [::1] --tls":                       "rediss://[::1]:6379 :from-env",
		"-s redis.sock":                        "unix://redis.sock :from-env",
		"-u redis://me:pw@db/1 --dbnum 1":      "redis://db:6379/1 me:pw",
		"-u redis://me:@db -a pw --tls":        "rediss://db:6379 me:pw",
		"-u rediss://db --insecure":            "rediss://db:6379 :from-env",
	} {
		address, err := addressFrom(t, line)
		got := "private"
		if address != nil {
			got = fmt.Sprintf("%s %s:%s", address, address.User, address.Password)
		}
		if err != nil || got != want {
			t.Errorf("%q gave %q, %v; want %q", line, got, err, want)
		}
	}
}

func TestConnectionFlagsRefused(t *testing.T) {
	for line, cause := range map[string]string{
		"-a s3cret":                        "-a is for your own server",
		"--tls":                            "--tls is for your own server",
		"--dbnum 0":                        "--dbnum is for your own server",
		"--url=":                           "-u is empty",
		"--host=":                          "-h is empty",
		"-p 0":                             "from 1 to 65535",
		"-p 65536":                         "from 1 to 65535",
		"-h db:7000":                       "only a host",
		"-h redis://:s3cret@db":            "only a host",
		"-s unix://:s3cret@/redis.sock":    "takes a path",
		"-u redis://db -p 7000":            "-u and -p",
		"-u redis://db -s x":               "-u and -s",
		"-s x -h db":                       "-s and -h",
		"-u :s3cret@db":                    "no scheme",
		"-p 7000 --server-bin x":           "--server-bin",
		"-u redis://db/1 --dbnum 0":        "different databases",
		"-u redis://db/0 --dbnum -1":       "0 or more",
		"-u redis://me:x@db --user you":    "different users",
		"-u redis://s3cret@db -a s3cret2":  "different passwords",
		"-h db --insecure":                 "--insecure needs --tls",
		"-h db --tls --cert c.pem":         "give both",
		"-h db --tls --cacert missing.pem": "missing.pem",
		"-h db --tls --cacert main.go":     "no PEM certificate",
		"-s x --tls":                       "Unix socket",
		"-s x --cluster":                   "Unix socket",
		"--prefix {app}:":                  "--prefix",
	} {
		_, err := addressFrom(t, line)
		if err == nil || !strings.Contains(inFlags(err.Error()), cause) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%q gave %v, want %q and no password", line, err, cause)
		}
	}
}

func TestRedacted(t *testing.T) {
	for line, want := range map[string]string{
		"run -a pw -c 4":                  "run -a REDACTED -c 4",
		"-apw -a=pw --pass pw --pass=pw":  "-aREDACTED -aREDACTED --pass REDACTED --pass=REDACTED",
		"--prefix -a -a pw":               "--prefix -a REDACTED REDACTED",
		"-u redis://me:p:w@x@db:7000/1":   "-u redis://me:REDACTED@db:7000/1",
		"-urediss://pw@db":                "-urediss://REDACTED@db",
		"--url=unix://:p/w@/redis.sock":   "--url=unix://:REDACTED@/redis.sock",
		"-u redis://db:7000 --user me -a": "-u redis://db:7000 --user me -a",
	} {
		if got := strings.Join(redacted(strings.Fields(line)), " "); got != want {
			t.Errorf("%q became %q, want %q", line, got, want)
		}
	}
}

// None of these gets as far as a connection.
func TestAMisplacedPasswordIsNotEchoed(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, flags := range []string{
		"-pass=s3cret", "-pass s3cret", "-p s3cret", "-ps3cret", "--port=s3cret", "-p 5312373", "-password=s3cret", "-Ps3cret", "-w=s3cret",
		"--password=s3cret", "--password s3cret", "---pass=s3cret", "-auth s3cret", "-a my s3cret", "--pass=my s3cret", "--user me s3cret",
		"--tls=s3cret", "--dbnum s3cret", "me:s3cret@db", "redis://db?password=s3cret", "-h db,password=s3cret", "-h me:s3cret@db",
		"-u db,password=s3cret", `redis://:s3cret"\@db`,
	} {
		for _, command := range []string{"", "run", "explore", "probe", "clean"} {
			status, stdout, stderr := invoke(t, command+" "+flags)
			if said := stdout + stderr; status != exitUsage || strings.Contains(said, "s3cret") || strings.Contains(said, "5312373") {
				t.Errorf("%s %s: exit %d, %s", command, flags, status, said)
			}
		}
	}
}

// loginFlags name a test's server as a user would.
func loginFlags(address server.Address) []string {
	host, port, _ := net.SplitHostPort(address.Addr)
	return []string{"-h", host, "-p", port, "--user", address.User, "-a", address.Password}
}
