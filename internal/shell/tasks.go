package shell

import (
	"strings"

	"github.com/interlock-pdp/interlock/internal/lazy"
)

// A project's scripts and tasks can do anything, but their names often say what.
var (
	publishingTask = lazy.Regexp(`^(:?[\w-]+:)*((?i:(\w+[_.-])?(deploy|publish)|release|upload|push)([:_.-]|$)|(deploy|publish|upload)[A-Z])`)
	droppingTask   = lazy.Regexp(`(?i)^(flush|dbshell|reset_db|(db|migrate|schema)[:_-](drop|reset|purge|wipe|fresh|refresh|truncate_all)([:_].*)?|ecto\.(drop|reset)|drop[_-]?db)$`)
	wipingCode     = lazy.Regexp(`(?i)\b((delete|destroy|drop)_all|all\(\)\.delete|drop (table|database|schema)|truncate table)\b`)
	showingTask    = lazy.Regexp(`^(credentials|secrets):(show|edit|fetch|diff)$`)
	// changingTask is everyday work, unless the line names production.
	changingTask = lazy.Regexp(`(?i)(^|[:_.-])(migrate|upgrade|seed|loaddata|rollback|console|shell|runner|tinker)([:_.-]|$)`)
	production   = lazy.Regexp(`(?i)(^|[^a-z])(prod|production|staging)([^a-z]|$)`)
)

// task is for a name by which a project says what a script does.
func (c *call) task(w word) {
	switch name := w.text; {
	case strings.HasPrefix(name, "test"), name == "publishToMavenLocal":
	case publishingTask().MatchString(name):
		c.Does = append(c.Does, "publishes")
	case droppingTask().MatchString(name), c.spend(len(name)/bytesPerScan) && wipingCode().MatchString(name):
		c.Does = append(c.Does, "database")
	case showingTask().MatchString(name):
		c.Does = append(c.Does, "environment")
	case changingTask().MatchString(name):
		c.changesData = true
	}
	c.argument(w)
}
