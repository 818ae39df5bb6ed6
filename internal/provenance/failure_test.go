package provenance_test

import "testing"

func TestAResultThatSaysItFailedIsNotOK(t *testing.T) {
	for _, result := range []string{
		`{"content": [{"type": "text", "text": "kim"}], "isError": true}`, `{"is_error": true, "v": "kim"}`, `{"IsError": "true"}`,
		`{"success": false, "v": "kim"}`, ` {"ok": false}`, `{"\u006fk": false}`, `{"Error": {"Code": "Denied"}}`,
		`{"result": {"isError": true}}`, `{"output": "{\"ok\": false}"}`, `{"result": {"error": "kim"}, "_content": ["x"]}`,
		`{"jsonrpc": "2.0", "id": 1, "result": {"content": [], "isError": true}}`,
		`{"content": [], "structuredContent": {"success": false}}`, `{"content": [{"type": "text", "text": "{\"error\": \"kim\"}"}]}`,
		`{"status": "error", "error_message": "kim"}`, `{"data": null, "errors": [{"message": "kim"}]}`,
		`{"isError": true, "isError": false}`, "{\"isError\": true}\nSee the log.", `{"isError": true, "content": [{"text": "ki`,
		`{"status": "error", "errors": ["kim"]}`, `{"status": "error", "message": "kim", "request_id": "r1", "data": {}}`,
		`{"Status": "error", "Message": "kim"}`, `{"status": "ERROR", "message": "kim"}`, `{"status": "error"}`,
		`{"status": "failed", "message": "kim", "attempts_left": 2, "verified": false}`, `{"status": 404, "title": "kim", "type": "about:blank"}`,
		`{"errors": [{"message": "kim"}], "data": {"verify": null}}`, `{"errors": [{"message": "kim"}], "status": 400}`, `{"errors": {"code": ["kim"]}}`,
		`{"errorMessage": "kim", "errorType": "Exception", "stackTrace": ["a"]}`, `{"status": "fail", "data": {"code": "kim"}}`, `{"statusCode": 500, "body": "kim"}`,
		`{"resultType": "input_required", "inputRequests": {}}`, `{"task": {"taskId": "1", "status": "working"}}`,
		`{"jsonrpc": "2.0", "id": 1, "result": {"resultType": "task", "taskId": "1"}}`,
	} {
		if index := indexOfResult(result, "*"); index.OK(1) || index.Trace("kim").Trusted {
			t.Errorf("%s is ok, or vouches", result)
		}
	}
}

func TestAResultThatDescribesAFailureIsOK(t *testing.T) {
	for _, result := range []string{
		`{"content": [{"type": "text", "text": "error: none"}], "isError": false}`, `{"ok": true, "error": null, "success": 0}`,
		`{"id": "run-7", "status": "failed"}`, `{"run": 7, "status": "error", "message": "Tests failed"}`, `{"conclusion": "failure"}`,
		`{"run": {"success": false, "error": "timeout"}}`, `[{"ok": false}]`, "{\"ok\": false}\n{\"ok\": true}",
		`{"job": 7, "result": {"success": false}}`, `{"result": [{"isError": true}]}`, `{"log": "{\"isError\": true}"}`,
		`{"errors": 3}`, `{"errors": []}`, `{"file": "a.go", "errors": ["line 3"]}`, `{"data": {"a": 1}, "errors": [{"message": "b"}]}`,
		`{"url": "example.com", "status": 404}`, `{"status": 200}`, `{"status": "ok", "errors": ["a warning"]}`, `{"errorMessage": ""}`,
		`{"status": "failed", "data": {"id": 0}}`, `{"job": 7, "errorMessage": "Out of memory"}`, `{"resultType": "vector", "result": [], "status": "success"}`,
		`{"task": {"id": 7, "status": "failed"}}`, `{"task": {"taskId": "1", "status": "open"}}`,
		`The log says {"isError": true}`,
	} {
		if !indexOfResult(result).OK(1) {
			t.Errorf("%s is not ok", result)
		}
	}
}
