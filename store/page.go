package store

import (
	"github.com/interlock-pdp/interlock/store/internal/tables"
)

// PageBytes keeps a page within the 4 MiB that gRPC clients accept by default.
const PageBytes = tables.PageBytes

// A Page asks for the items that follow one.
type Page struct {
	Size int
	// After is the `next` of the page before, or empty.
	After string
}
