package main

import (
	"bufio"
	"bytes"
	"net"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestThreeCommands runs, as processes, init and the two commands that it prints.
func TestThreeCommands(t *testing.T) {
	self, err := os.Executable()
	require.NoError(t, err)
	folder(t)
	command := func(line string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), self, strings.Fields(line)[1:]...)
		cmd.Env = append(os.Environ(), asProgram+"=1")
		return cmd
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	origin := "http://" + free.Addr().String()

	printed, err := command("botiquette init --url " + origin).Output()
	require.NoError(t, err)
	next := regexp.MustCompile(`(?m)^  botiquette .*`).FindAllString(string(printed), -1)
	require.Len(t, next, 2)

	assert.Contains(t, run(t, strings.Fields(next[0])[1:]...).stderr, "choose another address with --listen")
	require.NoError(t, free.Close())

	var log bytes.Buffer
	serve := command(next[0])
	serve.Stderr = &log
	stdout, err := serve.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, serve.Start())
	ready, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	require.Contains(t, ready, origin)

	page, err := command(next[1]).Output()
	require.NoError(t, err)
	assert.Contains(t, string(page), "User-agent: MyBot")

	require.NoError(t, serve.Process.Signal(os.Interrupt))
	require.NoError(t, serve.Wait())
	assert.Contains(t, log.String(), `GET / from "MyBot/1.0 (+`+origin+`/)", signature verified for `+origin)
}
