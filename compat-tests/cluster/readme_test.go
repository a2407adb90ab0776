//go:build compat

package cluster

import (
	"os/user"
	"path/filepath"
	"strings"
	"testing"

	"gochild/internal/testenv"
	"gochild/internal/testenv/manual"
)

func TestReadmesClusterCommands(t *testing.T) {
	t.Parallel()
	c := Shared(t)
	page, err := manual.Read(filepath.Join(testenv.Root(), "README.md"))
	must(t, err)
	me, err := user.Current()
	must(t, err)
	home := "/user/" + me.Username
	client := c.client(t)
	defer client.Close()
	must(t, client.RemoveAll(home+"/books"))
	must(t, client.RemoveAll(home+"/counts"))
	c.Put(t, home+"/books/one", []byte("b a\nb\n"))

	cmd := c.Command(t, "bash", "-e", "-c", `PATH=$0:$PATH; `+strings.Join(page.Code("On a cluster", "sh"), ""), filepath.Dir(Binary(t)))
	cmd.Dir = t.TempDir()
	result := c.Launch(t, cmd).Wait(t)
	result.MustSucceed(t)
	result.MustBeNative(t, Maps|Reduces)
	if got := c.Parts(t, home+"/counts")["part-00000"]; got != "      1 a\t\n      2 b\t\n" {
		t.Errorf("the output is %q", got)
	}
}
