package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
)

// peerSettings spaces out the peers' garbage collections, as Interlock does its own.
var peerSettings = []string{"GOGC=400", "CERBOS_NO_TELEMETRY=1"}

func peer(name string, logs bool) contender {
	return contender{name: name + map[bool]string{true: ", log on", false: ", log off"}[logs], logs: logs, isPeer: true}
}

// opa is asked over HTTP on a Unix socket, with a connection for each caller. Its log goes to a file.
func opa(program string, logs bool) contender {
	c := peer("OPA", logs)
	c.encode = eachAlone(func(r request) []byte {
		body := asJSON(map[string]any{"input": r})
		return fmt.Appendf(nil, "POST /v1/data/bench/allow HTTP/1.1\r\nHost: opa\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", len(body), body)
	})
	c.start = func(ctx context.Context, dir string) (*process, dialer, error) {
		if err := writeFiles(dir, map[string]string{"bundle/policy.rego": regoPolicy()}); err != nil {
			return nil, nil, err
		}
		p, err := launch(ctx, dir, peerSettings, program, "run", "--server", "--bundle", "bundle", "--addr", "unix://"+dir+"/socket",
			"--skip-version-check", "--log-level", "error", "--shutdown-wait-period", "0", "--set", fmt.Sprint("decision_logs.console=", logs))
		return p, func() ask { return overHTTP(ctx, dir+"/socket") }, err
	}
	return c
}

func overHTTP(ctx context.Context, socket string) ask {
	conn, err := net.Dial("unix", socket)
	if err != nil {
		return func([]byte) (answer, error) { return answer{}, err }
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	replies := bufio.NewReader(conn)
	return func(encoded []byte) (answer, error) {
		if _, err := conn.Write(encoded); err != nil {
			return answer{}, err
		}
		reply, err := http.ReadResponse(replies, nil)
		if err != nil {
			return answer{}, err
		}
		defer reply.Body.Close()
		body, err := io.ReadAll(reply.Body)
		if err == nil && !bytes.Contains(body, []byte(`"result":`)) {
			err = fmt.Errorf("no result in %s", body)
		}
		return answer{allowed: bytes.Contains(body, []byte(`"result":true`))}, err
	}
}

// cerbos is asked over gRPC on a Unix socket. Its log goes to a file, and has decisions but not accesses.
func cerbos(program string, logs bool) contender {
	c := peer("Cerbos", logs)
	c.encode = eachAlone(asCheckResources)
	c.start = func(ctx context.Context, dir string) (*process, dialer, error) {
		files := map[string]string{"config.yaml": fmt.Sprintf(`
server: {grpcListenAddr: "unix:%[1]s/grpc", httpListenAddr: "unix:%[1]s/http", metricsEnabled: false}
storage: {driver: disk, disk: {directory: %[1]s/policies, watchForChanges: false}}
schema: {enforcement: none}
telemetry: {disabled: true}
audit: {enabled: %[2]t, backend: file, accessLogsEnabled: false, decisionLogsEnabled: true, file: {path: %[1]s/decisions}}
`, dir, logs)}
		for i := range tools {
			files["policies/"+toolName(i)+".yaml"] = cerbosPolicy(i)
		}
		if err := writeFiles(dir, files); err != nil {
			return nil, nil, err
		}
		p, err := launch(ctx, dir, peerSettings, program, "server", "--config", "config.yaml", "--log-level", "error")
		if err != nil {
			return nil, nil, err
		}
		dial, err := overGRPC(ctx, "unix://"+dir+"/grpc", "/cerbos.svc.v1.CerbosService/CheckResources", func(reply []byte) (answer, error) {
			const allow, deny = 1, 2
			effect, _ := protowire.ConsumeVarint(field(field(field(reply, 2), 2), 2)) // results, actions, the map entry's value
			if effect != allow && effect != deny {
				return answer{}, fmt.Errorf("no effect in %q", reply)
			}
			return answer{allowed: effect == allow}, nil
		})
		return p, dial, err
	}
	return c
}

// asCheckResources writes a cerbos.request.v1.CheckResourcesRequest by its field numbers, which spares the module Cerbos's stubs.
func asCheckResources(r request) []byte {
	attribute := func(name string, v any) []byte {
		value := new(structpb.Value)
		_ = value.UnmarshalJSON([]byte(asJSON(v))) // It is JSON.
		encoded, _ := proto.Marshal(value)
		return nested(4, nested(1, []byte(name)), nested(2, encoded))
	}
	who := nested(3, nested(1, []byte(r.Principal.ID)), nested(3, []byte(r.Principal.Roles[0])))
	resource := nested(2, nested(1, []byte(r.Tool)), nested(3, []byte("call"+r.Session)), attribute("args", r.Args), attribute("messages", r.Messages))
	return slices.Concat(who, nested(4, nested(1, []byte("call")), resource))
}

func nested(number protowire.Number, parts ...[]byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), slices.Concat(parts...))
}

// field returns the first value of a field in encoded protobuf, or nil.
func field(encoded []byte, want protowire.Number) []byte {
	for len(encoded) > 0 {
		number, kind, n := protowire.ConsumeTag(encoded)
		size := protowire.ConsumeFieldValue(number, kind, encoded[max(n, 0):])
		switch {
		case n < 0 || size < 0:
			return nil
		case number == want && kind == protowire.BytesType:
			value, _ := protowire.ConsumeBytes(encoded[n:])
			return value
		case number == want:
			return encoded[n : n+size]
		}
		encoded = encoded[n+size:]
	}
	return nil
}
