// Package release tests this checkout against the last release. `make breaking` runs it; see the Makefile here.
package release
