package server_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/atombench/atombench/internal/server"
)

func TestParseURL(t *testing.T) {
	for _, c := range []struct{ url, shown, user, password string }{
		{"redis://host", "redis://host:6379", "", ""},
		{" REDIS://host:7000/ \r\n", "redis://host:7000", "", ""},
		{"valkey://:7000/3", "redis://127.0.0.1:7000/3", "", ""},
		{"redis://host?db=2", "redis://host:6379/2", "", ""},
		{"rediss://me:s3cret@[::1]:7000", "rediss://[::1]:7000", "me", "s3cret"},
		{"valkeys://:s3%2Fc@ret@[::1]", "rediss://[::1]:6379", "", "s3/c@ret"},
		{"redis://s3cret@host", "redis://host:6379", "", "s3cret"},
		{`redis://me:^<s3>{c|r}"e\` + "`" + `t[é] +%41@host/1`, "redis://host:6379/1", "me", `^<s3>{c|r}"e\` + "`" + `t[é] +A`},
		{"redis://me:@host", "redis://host:6379", "me", ""},
		{"unix:///run/redis@1.sock", "unix:///run/redis@1.sock", "", ""},
		{"unix://me:s3cret@/run/redis.sock?db=1", "unix:///run/redis.sock?db=1", "me", "s3cret"},
	} {
		a, err := server.ParseURL(c.url)
		if err != nil || fmt.Sprintf("%+v", a) != c.shown || a.User != c.user || a.Password != c.password {
			t.Errorf("%q gave %v as %q with %q, %v", c.url, a, a.User, a.Password, err)
		}
	}
}

func TestParseURLRefuses(t *testing.T) {
	for raw, cause := range map[string]string{
		"host:6379":                    "no scheme",
		"me:s3cret@host":               "no scheme",
		"http://:s3cret@host":          "scheme must be",
		"redis://me:s3cret":            "malformed",
		"redis://:s3cret%@host":        "percent-encoded",
		"redis://me:12/s3cret@host":    "percent-encoded",
		"redis://s3cret?x@host":        "percent-encoded",
		"redis://s3cret#x@host":        "percent-encoded",
		"redis://:s3cret@host:70000":   "port",
		"redis://host:0":               "port",
		"redis://host/s3cret":          "database",
		"redis://host/-1":              "database",
		"redis://host/1?db=2":          "different databases",
		"redis://host?password=s3cret": "only option",
		"redis://host?db=1&ssl=true":   "only option",
		"unix://redis.sock":            "absolute path",
	} {
		_, err := server.ParseURL(raw)
		wantError(t, err, cause)
	}
}

func TestAnyPasswordIsReadOrRefusedButNeverShown(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		noise := rapid.StringMatching(`[0-9a:/?#@%\[\] ]{0,4}`)
		password := noise.Draw(t, "before") + "s3cret" + noise.Draw(t, "after")

		encoded := url.URL{Scheme: "redis", User: url.UserPassword("me", password), Host: "host"}
		if a, err := server.ParseURL(encoded.String()); err != nil || a.Password != password {
			t.Fatalf("encoded, it gave %q, %v", a.Password, err)
		}
		if shown := fmt.Sprint(server.ParseURL("redis://me:" + password + "@host")); strings.Contains(shown, "s3cret") {
			t.Fatalf("unencoded, it shows in %q", shown)
		}
	})
}
