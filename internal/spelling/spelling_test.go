package spelling_test

import (
	"strings"
	"testing"

	"github.com/interlock-pdp/interlock/internal/spelling"
)

func TestNearest(t *testing.T) {
	names := []string{"amount", "account", "dry-run", "to", "сумма"}
	for typed, want := range map[string]string{
		"amuont": "amount", "Amount": "amount", "acount": "amount", "accont": "account", "dry_run": "dry-run",
		"суммa": "сумма", "id": "", "recipient": "", "": "", strings.Repeat("amount", 1000): "",
	} {
		if got := spelling.Nearest(typed, names); got != want {
			t.Errorf("Nearest(%.20q) = %q, want %q", typed, got, want)
		}
	}
}
