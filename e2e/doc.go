// Package e2e tests replicas of the server from outside, over a real Postgres.
package e2e
