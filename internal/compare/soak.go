package main

import (
	"fmt"
	"os/exec"
	"regexp"
)

// soak runs in a test, because the fake sites and their audit live in one.
func soak() []row {
	out, err := exec.Command("go", "test", "-count=1", "-timeout=0", "-v", "-run=^TestSoak$", ".", "-soak="+soakFor.String()).CombinedOutput()
	result := regexp.MustCompile(`result: (.*)`).FindSubmatch(out)
	if err != nil || result == nil {
		check(fmt.Errorf("the soak failed: %w\n%s", err, out))
	}
	return []row{{fmt.Sprintf("%v against faulty sites, early and at the end", *soakFor), "flat, clean audit", string(result[1]), ""}}
}
