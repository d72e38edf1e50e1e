package wire

import (
	"testing"

	"github.com/gomodule/redigo/redis"
)

func TestTryAgainIsRetriedUnlessAScriptSaidIt(t *testing.T) {
	for _, c := range []struct {
		command string
		reply   redis.Error
		want    bool
	}{
		{"MSET", "TRYAGAIN for any reason", true},
		{"EVALSHA", "TRYAGAIN Multiple keys request during rehashing of slot", true},
		{"FCALL", "TRYAGAIN Slot is being trimmed", true},
		{"EVALSHA", "TRYAGAIN Slot is being trimmed script: 5f1c, on @user_script:2.", false},
		{"eval", "TRYAGAIN later", false},
		{"GET", "ERR TRYAGAIN", false},
	} {
		if got := tryAgain(Command{Name: c.command}, c.reply); got != c.want {
			t.Errorf("%s, %s: got %v", c.command, c.reply, got)
		}
	}
}
