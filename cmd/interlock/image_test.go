package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"
)

func readFromRoot(t *testing.T, path string) []byte {
	text, err := os.ReadFile("../../" + path)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestTheImageDoesNotChoosePlainText(t *testing.T) {
	useDatabase(t)
	for _, line := range regexp.MustCompile(`(?m)^ENV .*`).FindAllString(string(readFromRoot(t, "Dockerfile")), -1) {
		for _, variable := range regexp.MustCompile(`(INTERLOCK_\w+)=(\S+)`).FindAllStringSubmatch(line, -1) {
			t.Setenv(variable[1], variable[2])
		}
	}
	t.Setenv("INTERLOCK_SECRET", "") // So that it stops even if it gets to listen.
	expect(t, 2, "serve", "INTERLOCK_ALLOW_PLAINTEXT")
}

func TestComposeChoosesPlainTextAndPublishesOnlyOnLoopback(t *testing.T) {
	var compose struct {
		Services map[string]struct {
			Environment map[string]string
			Ports       []string
		}
	}
	if err := yaml.Unmarshal(readFromRoot(t, "deploy/compose.yaml"), &compose); err != nil {
		t.Fatal(err)
	}
	for name, service := range compose.Services {
		for _, port := range service.Ports {
			if !strings.HasPrefix(port, "127.0.0.1:") {
				t.Errorf("%s publishes %s", name, port)
			}
		}
	}
	environment := compose.Services["interlock"].Environment
	wantParts(t, environment["INTERLOCK_DATABASE_URL"], "sslmode=")

	useDatabase(t)
	t.Setenv("INTERLOCK_ALLOW_PLAINTEXT", environment["INTERLOCK_ALLOW_PLAINTEXT"])
	serving(t, "--grpc-addr", ":0", "--http-addr", ":0")
}
