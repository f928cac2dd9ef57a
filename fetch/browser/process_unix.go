//go:build unix

package browser

import (
	"os"
	"os/exec"
	"syscall"
)

// isolate gives Chromium a process group, so that its children can be ended with
// it. If this program dies, Chromium sees its pipe close and exits.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}

// endGroup ends the children that outlived a crash. There may be none, which is no error.
func endGroup(leader *os.Process) { _ = syscall.Kill(-leader.Pid, syscall.SIGKILL) }
