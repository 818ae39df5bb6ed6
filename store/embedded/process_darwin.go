package embedded

import "os/exec"

func startTied(cmd *exec.Cmd) (release func(), err error) { return startWatched(cmd) }
