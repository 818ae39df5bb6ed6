package provider

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// TestMain gives each cloud's SDK all that it looks for, so that none asks the network who this machine is.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{
		"AWS_REGION": "eu-west-1", "AWS_ACCESS_KEY_ID": "AKID", "AWS_SECRET_ACCESS_KEY": "aws-secret", "AWS_EC2_METADATA_DISABLED": "true",
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_PROFILE": "", "AWS_BEARER_TOKEN_BEDROCK": "",
		"AZURE_TOKEN_CREDENTIALS": "AzureCLICredential", "AZURE_OPENAI_API_KEY": "", "AZURE_OPENAI_ENDPOINT": "",
		"GOOGLE_CLOUD_PROJECT": "p-1", "GOOGLE_CLOUD_LOCATION": "europe-west4", "GOOGLE_APPLICATION_CREDENTIALS": "/no/such/file",
	} {
		_ = os.Setenv(name, value)
	}
	os.Exit(m.Run())
}

// seen asks twice with no key, and returns the second request.
func seen(t *testing.T, spec, reply string) (r *http.Request, body string) {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		sent, _ := io.ReadAll(request.Body)
		r, body = request, string(sent)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, reply, answer)
	}))
	defer server.Close()
	j, err := Open(Options{Choice: Choice{Spec: spec, URL: server.URL}})
	if err != nil {
		t.Fatal(err)
	}
	for range 2 {
		if got := j.Ask(t.Context(), kindness)[0]; got.Ruling != v1.Ruling_RULING_VIOLATES {
			t.Fatalf("%s: got %v", spec, got)
		}
	}
	return r, body
}

func TestBedrockSignsWithTheAWSCredentials(t *testing.T) {
	r, _ := seen(t, "bedrock:eu.anthropic.m-v1:0", wires["bedrock"].answer)
	if signature := r.Header.Get("Authorization"); !strings.HasPrefix(signature, "AWS4-HMAC-SHA256 Credential=AKID/") ||
		!strings.Contains(signature, "/eu-west-1/bedrock/") || r.URL.Path != "/model/eu.anthropic.m-v1:0/converse" {
		t.Errorf("%s with %q", r.URL, signature)
	}
}

func TestAzureSignsInOnce(t *testing.T) {
	dir := t.TempDir()
	script := "#!/bin/sh\necho run >> " + dir + "/runs\necho '{\"accessToken\": \"entra\", \"expires_on\": 99999999999}'\n"
	if err := os.WriteFile(filepath.Join(dir, "az"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
	r, body := seen(t, "azure:my-gpt5-deployment", wires["azure"].answer)
	runs, _ := os.ReadFile(filepath.Join(dir, "runs"))
	if r.Header.Get("Authorization") != "Bearer entra" || r.URL.Path != "/openai/v1/chat/completions" || string(runs) != "run\n" || strings.Contains(body, "temperature") {
		t.Errorf("%s with %v, after %q", r.URL, r.Header, runs)
	}
}

func TestVertexSignsInWithAServiceAccount(t *testing.T) {
	var issued atomic.Int32
	tokens := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		issued.Add(1)
		fmt.Fprint(w, `{"access_token": "adc", "token_type": "Bearer", "expires_in": 3600}`)
	}))
	defer tokens.Close()
	key, _ := rsa.GenerateKey(rand.Reader, 2048)
	account, _ := json.Marshal(map[string]string{
		"type": "service_account", "client_email": "judge@p-1.example", "token_uri": tokens.URL,
		"private_key": string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})),
	})
	file := filepath.Join(t.TempDir(), "account.json")
	if err := os.WriteFile(file, account, 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", file)
	t.Setenv("GEMINI_API_KEY", "ambient")

	const place = "/v1/projects/p-1/locations/europe-west4/publishers/"
	r, _ := seen(t, "vertex:m-1", wires["vertex"].answer)
	if r.Header.Get("Authorization") != "Bearer adc" || r.URL.Path != place+"google/models/m-1:generateContent" || r.Header.Get("X-Goog-Api-Key") != "" {
		t.Errorf("%s with %v", r.URL, r.Header)
	}
	r, body := seen(t, "vertex:anthropic/m-1@2026", wires["anthropic"].answer)
	if r.Header.Get("Authorization") != "Bearer adc" || r.URL.Path != place+"anthropic/models/m-1@2026:rawPredict" || issued.Load() != 2 ||
		!strings.Contains(body, `"anthropic_version":"vertex-2023-10-16"`) || strings.Contains(body, `"model"`) {
		t.Errorf("%s with %v, after %d tokens", r.URL, r.Header, issued.Load())
	}
}

func TestMissingCredentialsAreNamed(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	for name, cloud := range map[string]string{"azure": "Azure", "bedrock": "AWS", "vertex": "Google"} {
		j, requests := scripted(t, name, "", failure{200, "{}"})
		if got := j.Ask(t.Context(), kindness)[0]; got.Error != "the "+cloud+" credentials could not be found or renewed" || requests.Load() != 0 {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
