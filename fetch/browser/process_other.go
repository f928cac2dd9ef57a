//go:build !unix

package browser

import (
	"os"
	"os/exec"
)

// On Windows, Chromium ties its children to itself with a job object.

func isolate(*exec.Cmd) {}

func endGroup(*os.Process) {}
