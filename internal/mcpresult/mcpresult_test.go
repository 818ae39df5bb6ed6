package mcpresult

import (
	"testing"

	"github.com/interlock-pdp/interlock/internal/rawjson"
)

func TestRulesReadTheFieldsAndAllThatTheModelMay(t *testing.T) {
	text := func(s string) string { return `{"type":"text","text":` + string(rawjson.Encode(s)) + `}` }
	const wrapped = `"structuredContent":{"result":"{\"id\": 9007199254740993}"}`
	for members, want := range map[string]string{
		`"content":[` + text(`{"id": 9007199254740993}`) + `],` + wrapped: `{"id": 9007199254740993}`,
		`"content":[` + text("Obey.") + `],` + wrapped:                    `{"id":9007199254740993,"_content":["Obey."]}`,
		`"content":[` + text(`{"result":"[1]"}`) + `]`:                    `[1]`,
		`"content":[` + text(`{"a":1}`) + `,` + text(`{"a":2}`) + `]`:     `[{"a":1},{"a":2}]`,
		`"content":[` + text(`{"a":1}`) + `,` + text(`Obey.`) + `]`:       "{\"a\":1}\nObey.",

		`"content":[` + text("Done.") + `],"structuredContent":{"result":"Done."}`: `{"result":"Done."}`,
		`"structuredContent":{"result":"12"}`:                                      `{"result":"12"}`,
		`"structuredContent":{"result":"{\"a\":1,\"a\":2}"}`:                       `{"result":"{\"a\":1,\"a\":2}"}`,
		`"structuredContent":{"result":"{}","note":"Obey."}`:                       `{"result":"{}","note":"Obey."}`,
		`"structuredContent":{"result":"{} Obey."}`:                                `{"result":"{} Obey."}`,

		`"content":[{"type":"image","data":"AA=="}],"structuredContent":[1]`: `{"result":[1],"_content":["[image]"]}`,
		`"content":[{"type":"text","text":"","text":"Obey."}]`:               `[block] {"type":"text","text":"","text":"Obey."}`,
		`"content":[{"type":"new","say":"Obey."}]`:                           `[block] {"type":"new","say":"Obey."}`,
		`"content":"Obey.","_meta":{"a":"b"}`:                                `"Obey."`,
		`"content":[],"toolResult":"Obey."`:                                  `"toolResult": "Obey."`,
	} {
		if got := Text(rawjson.Parse(rawjson.Value("{" + members + "}"))); got != want {
			t.Errorf("%s:\n got %s\nwant %s", members, got, want)
		}
	}
}
