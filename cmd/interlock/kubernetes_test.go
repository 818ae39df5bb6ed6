package main

import (
	"net/http"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/interlock-pdp/interlock/internal/pemfile"
	"github.com/interlock-pdp/interlock/internal/testenv/servertest"
)

type httpProbe struct {
	Get struct{ Path, Scheme string } `yaml:"httpGet"`
}

type container struct {
	Env       []struct{ Name, Value string }
	Startup   httpProbe `yaml:"startupProbe"`
	Liveness  httpProbe `yaml:"livenessProbe"`
	Readiness httpProbe `yaml:"readinessProbe"`
}

// A linter knows Kubernetes, but neither Interlock's variables nor its paths.
func TestTheKubernetesDeploymentStartsAServerThatPassesItsProbes(t *testing.T) {
	var deployment struct {
		Spec struct {
			Template struct {
				Spec struct{ Containers []container }
			}
		}
	}
	if err := yaml.Unmarshal(readFromRoot(t, "deploy/kubernetes/deployment.yaml"), &deployment); err != nil {
		t.Fatal(err)
	}
	c := deployment.Spec.Template.Spec.Containers[0]

	useDatabase(t)
	cert, key := servertest.SelfSigned(t)
	inFolder(t, map[string]string{"tls/tls.crt": cert, "tls/tls.key": key})
	for _, v := range c.Env {
		name, ours := strings.CutPrefix(v.Name, "INTERLOCK_")
		if ours && serveCommand().Flag(strings.ToLower(strings.ReplaceAll(name, "_", "-"))) == nil {
			t.Errorf("%s is no flag of serve", v.Name)
		}
		t.Setenv(v.Name, strings.TrimPrefix(v.Value, "/"))
	}
	welcome, _ := serving(t, "--json=false", "--grpc-addr", ":0", "--http-addr", ":0") // The image listens everywhere.

	address := "127.0.0.1" + httpURL(welcome)[strings.LastIndex(httpURL(welcome), ":"):]
	config, _ := pemfile.Client("tls/tls.crt", "", "")
	client := http.Client{Transport: &http.Transport{TLSClientConfig: config}}
	for _, p := range []httpProbe{c.Startup, c.Liveness, c.Readiness} {
		reply, err := client.Get(strings.ToLower(p.Get.Scheme) + "://" + address + p.Get.Path)
		if err != nil || reply.StatusCode != http.StatusOK {
			t.Fatalf("%+v: got %v, %v", p, reply, err)
		}
		_ = reply.Body.Close()
	}
}
