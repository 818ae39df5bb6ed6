package migrations

import (
	"regexp"
	"testing"
)

// A file is run whole in a transaction, under whatever client_encoding the connection inherits.
func TestEachMigrationCanBeRunWhole(t *testing.T) {
	list, err := all()
	if err != nil {
		t.Fatal(err)
	}
	unfit := regexp.MustCompile(`(?i)\+goose (Down|NO TRANSACTION)|CONCURRENTLY|[^[:ascii:]]`)
	for i, m := range list {
		if found := unfit.FindString(m.sql); found != "" {
			t.Errorf("migration %d has %q", m.version, found)
		}
		if i > 0 && m.version <= list[i-1].version {
			t.Errorf("migration %d follows %d", m.version, list[i-1].version)
		}
	}
}
