// Package install follows the tutorial and the instructions for installing as a new user would, in a
// clone and on the registries' packages. `make test-tutorial` and `make test-install` run it.
package install
