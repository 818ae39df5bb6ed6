package guard

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// Each has a secret at §, and other values that must stay.
var namedSecrets = []string{
	`[{"name": "DB_PASSWORD", "value": "§"}, {"name": "LOG_LEVEL", "value": "debug"}]`,
	`[{"value": "debug", "name": "LOG_LEVEL"}, {"value": "§", "tags": {"name": "a"}, "name": "DB_PASSWORD"}, {"value": "eu-west"}]`,
	`{"Parameters": [{"ParameterKey": "DBPassword", "ParameterValue": "§"}, {"ParameterKey": "Size", "ParameterValue": "large"}]}`,
	`{"Parameter": {"Name": "/prod/db/password", "Type": "SecureString", "Value": "§", "Version": 3}}`,
	`[{"key": "x-api-key", "value": {"stringValue": "§"}}, {"key": "route", "value": {"stringValue": "claims"}}]`,
	`{"db_password": {"sensitive": true, "value": "§"}, "region": {"value": "eu-west"}}`,
	`{"op": "replace", "path": "/password", "value": "§"}`,
	`{"label": "API key", "value": "§"}`,
	`[["DB_PASSWORD", "§"], ["LOG_LEVEL", "debug"]]`,
	`["mysql", "--password", "§", "shop"]`,
	`[{'name': 'DB_PASSWORD', 'value': '§'}, {'name': 'LOG_LEVEL', 'value': 'debug'}]`,
	`[V1EnvVar(name='DB_PASSWORD', value='§'), V1EnvVar(name='LOG_LEVEL', value='debug')]`,
	`{ name: DB_PASSWORD, value: § }, { name: LOG_LEVEL, value: debug }`,
	"env:\n- name: DB_PASSWORD\n  value: §\n- name: LOG_LEVEL\n  value: debug\n",
	"env:\r\n  - value: debug\r\n    name: LOG_LEVEL\r\n  - value: \"§\"\r\n    name: DB_PASSWORD\r\n  - value: eu-west\r\n",
	"- name: OLD_PASSWORD\n  valueFrom:\n    secretKeyRef: {name: db, key: password}\n- value: debug\n  name: LOG_LEVEL\n- name: API_TOKEN\n  value: >-\n    §\n",
	"db_password:\n  value: §\nregion:\n  value: eu-west\n",
	"password: |\n  §\nuser: admin\n",
	"Name  : DB_PASSWORD\nValue : §\n\nName  : LOG_LEVEL\nValue : debug\n",
	"variable \"db_password\" {\n  default = \"§\"\n}\nvariable \"region\" {\n  default = \"eu-west\"\n}\n",
	`ParameterKey=DBPassword,ParameterValue=§ ParameterKey=Size,ParameterValue=large`,
	`aws ssm put-parameter --name /prod/db/password --value § --type SecureString`,
	`<property><name>db.password</name><value>§</value></property><property><name>db.user</name><value>admin</value></property>`,
	`<add value="§" key="SmtpPassword"/><add key="SmtpUser" value="admin"/>`,
	`<setting name="Password" serializeAs="String"><value>§</value></setting>`,
	`<entry key="password">§</entry><entry key="user">admin</entry>`,
	`<key>Password</key><string>§</string><key>User</key><string>admin</string>`,
	`<server><password>§</password><password><![CDATA[§]]></password></server>`,
	"| Name | Value |\n| DB_PASSWORD | § |\n| LOG_LEVEL | debug |\n",
	"DB_PASSWORD,§\nLOG_LEVEL,debug\n",
	"password    §\nusername    admin\n",
	`ENV DB_PASSWORD §`, `mysql --password § shop`, `define('DB_PASSWORD', '§');`, `os.environ["DB_PASSWORD"] = "§"`, `'password' => '§',`,
	`SMTP_PASS=§`, `{"secretValue": "§"}`, `password                = "§"`, `password = b"§"`, `Server=db;Pwd=§;`, `if password == "§":`, `API key: §`,
	`postgres://app:§@db.example.com/shop`,
}

// eachCarrier visits a text as it is, in prose, in a JSON string, and in a JSON string in prose.
func eachCarrier(text string, visit func(string)) {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(map[string]string{"out": text})
	visit(text)
	visit("It's here:\n" + text + "\nThat's all.")
	visit(quoted.String())
	if !strings.Contains(text, "\n") {
		visit("Got " + quoted.String())
	}
}

func TestASecretBesideItsNameIsRedacted(t *testing.T) {
	for _, form := range namedSecrets {
		eachCarrier(form, func(text string) {
			if got, want := (Redactor{}).Redact(strings.ReplaceAll(text, "§", "plum7Otter42x"), ""), strings.ReplaceAll(text, "§", "[SECRET]"); got != want {
				t.Errorf("\n got %s\nwant %s", got, want)
			}
		})
	}
}

func TestCodeAndMachineValuesStay(t *testing.T) {
	for _, text := range []string{
		`password = sha256(raw).hexdigest()`, `password=getpass()`, `password = request.form['password']`, `password = os.getenv("DB_PASSWORD", default)`,
		`const token = jwt.sign({ id }, key);`, `api_key = secrets.token_hex(32)`, `password = parts[1]`, "password = make_password(\n  raw,\n)",
		`connect(user=user, password=password)`, `def login(user, password=None):`, `login(password=new_password, n=1)`, `password: SecretStr`,
		`password: Optional[str] = None`, `self.password = hashedPassword`, `user.password = hashedPassword;`, `password := cfg.DBPassword`,
		`apiKey: process.env.OPENAI_API_KEY`, `password = settings.DB_PASSWORD`, `password = DEFAULT_PASSWORD`, `if password == storedHash:`,
		`$password = $_POST['password'];`, `$password = $this->password;`, `PASSWORD=$(cat /run/secrets/db)`, `password=$db_password`, `password=%DB_PASSWORD%`,
		`pw = input("Password: ") or ask("Again")`, `url = "?password=" + pw + "&user=" + u`, `login(password='', host='db')`, `token = Token.Name.Builtin`,
		`password: <your password>`, `password: "{{ vault.db }}"`, `password=********`, `password: [SECRET]`, `password=%(password)s`, `password: *db_password`,
		`print("DB_PASSWORD value:", env['PW'])`, `PWD=/home/app OLDPWD=/srv`, `cat /etc/passwd:/etc/group`, `fields = ("password", "password2", "new_password1")`, `usage: login --password PASSWORD`,
		`{"required": ["password", "username"]}`, `{"label": "Reset password", "value": "reset"}`, `{"name": "show_password", "value": "false"}`,
		`{"name": "DB_PASSWORD", "value": "${DB_PASSWORD}"}`, `EnvVar(name="DB_PASSWORD", value=os.getenv("PW"))`, `<string name="password">Password</string>`,
		`<input name="password"><input type="submit" value="Sign in">`, `| password | varchar(255) |`,
		`git clone git@example.com:acme/shop.git`, `pip install git+ssh://git@example.com/acme/shop.git`, `ssh -i key.pem -T deploy@web.example.com`,
		`scp a.txt deploy@web.example.com:/srv`, `root@web.example.com:~# ls`, `npm i react@19.0.0-rc.next`, `systemctl start getty@tty1.service`,
		`y = x@w.transpose()`, `"x\n@pytest.mark.slow"`,
		`opencv-python==4.9.0.80`, `opencv-python>=4.9.0.80,<=4.10.0.84`, `opencv-python == 4.9.0.80`, `types-redis~=4.6.0.20`, `gem 'rails', '~> 7.0.4.3'`,
		`opencv_python-4.9.0.80-cp37-abi3.whl`, `Successfully installed numpy-2.1.0 opencv-python-4.9.0.80`, `Chrome/120.0.0.0 Safari/537.36`, `netmask 255.255.255.0`,
	} {
		eachCarrier(text, func(text string) {
			if got := (Redactor{}).Redact(text, ""); got != text {
				t.Errorf("\n got %s\nwant %s", got, text)
			}
		})
	}
}

func TestWhatOnlyLooksLikeCodeIsRedacted(t *testing.T) {
	for _, line := range []string{
		`password = ⟦SECRET Summer(2024⟧)`, `DB_PASSWORD=⟦SECRET Tr0ub(4dor⟧`, `password: ⟦SECRET ab(cd)9Xy⟧`, `password=⟦SECRET john.Smith1⟧`,
		`password=⟦SECRET correct.horse.battery⟧`, `POSTGRES_PASSWORD=⟦SECRET password⟧`, `DB_PASSWORD=⟦SECRET my_secret_password⟧`, `password = ⟦SECRET mySecretPassword⟧`,
		`user=bo, password=⟦SECRET secret⟧, host=db`, `Password=⟦SECRET myPassword⟧;`, `password=⟦SECRET $ecret1⟧`, `password=⟦SECRET @dmin123⟧`,
		"password = tools.decode(⟦SECRET ghp_" + strings.Repeat("a1B2", 20) + "⟧)",
		`{"password": "⟦SECRET *Tq7!zP0x⟧"}`, `password=⟦SECRET {9xQ!7wLp⟧`, `password=⟦SECRET kgO(Y$t&gW⟧)`, `DB_PASSWORD=⟦SECRET user.name⟧`,
		`password = "⟦SECRET sha256(raw)⟧"`, `{password: "⟦SECRET a\"b, c⟧"}`, `token=⟦SECRET aKfPqzRt.WmXbLcVd⟧`, `password = login(token="⟦SECRET a1b2c3d4e5f6a7⟧")`,
		`{"value": "⟦SECRET a} b (c⟧", "name": "DB_PASSWORD"} and so on`, `{"name": "DB_PASSWORD", "value": "⟦SECRET cut sho⟧`,
		`⟦EMAIL git@example.com⟧: write there`, `⟦EMAIL ana@example.com⟧:hunter2`, `⟦EMAIL ana@example.com⟧(work)`, `⟦EMAIL ana@163.com⟧`, `ssh-keygen -C ⟦EMAIL ana@example.com⟧`,
		`ssh web mail ⟦EMAIL ana@example.com⟧`, `ip.addr==⟦IP 203.0.113.9⟧`, `if a == ⟦IP 203.0.113.9⟧`, `x==⟦IP 10.0.0.1⟧`, `ssh root@⟦IP 203.0.113.9⟧`, `http://⟦IP 203.0.113.9⟧/a.zip`,
	} {
		text, want := mark.ReplaceAllString(line, "$2"), mark.ReplaceAllString(line, "[$1]")
		if got := (Redactor{}).Redact(text, ""); got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
	}
}

// Whatever the notation and the order of its keys, a list of settings loses its secrets and nothing else.
func TestOnlyTheSecretsOfAListGo(t *testing.T) {
	notations := [][2]string{{`{"%s": "%s", "%s": "%s"}`, ", "}, {"- %s: %s\n  %s: %s", "\n"}, {`<add %s="%s" %s="%s"/>`, ""}, {`Env(%s='%s', %s='%s')`, ", "}}
	rapid.Check(t, func(t *rapid.T) {
		notation := rapid.SampledFrom(notations).Draw(t, "notation")
		keys := rapid.SampledFrom([][2]string{{"name", "value"}, {"Key", "Value"}, {"ParameterKey", "ParameterValue"}}).Draw(t, "keys")
		var given, want []string
		for range rapid.IntRange(1, 6).Draw(t, "settings") {
			name := rapid.SampledFrom([]string{"DB_PASSWORD", "apiKey", "LOG_LEVEL", "user"}).Draw(t, "name")
			value := rapid.StringMatching(`[a-z]{6}[0-9][A-Za-z]{5,20}`).Draw(t, "value")
			valueFirst := rapid.Bool().Draw(t, "valueFirst")
			write := func(value string) string {
				if valueFirst {
					return fmt.Sprintf(notation[0], keys[1], value, keys[0], name)
				}
				return fmt.Sprintf(notation[0], keys[0], name, keys[1], value)
			}
			given = append(given, write(value))
			if name == "DB_PASSWORD" || name == "apiKey" {
				value = "[SECRET]"
			}
			want = append(want, write(value))
		}
		for _, around := range []string{"[\n%s\n]", "See:\n%s\n"} {
			got := (Redactor{}).Redact(fmt.Sprintf(around, strings.Join(given, notation[1])), "")
			if got != fmt.Sprintf(around, strings.Join(want, notation[1])) {
				t.Fatalf("got %s", got)
			}
		}
	})
}
