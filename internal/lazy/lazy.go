// Package lazy puts work off until its first use, since every run of the hook pays for what its packages do at their start.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp is regexp.MustCompile for a package's variable.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
