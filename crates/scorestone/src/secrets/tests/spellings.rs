//! Secrets that are known by their prefix or by the name before them, and what only looks like one.

use std::io::Write;
use std::time::{Duration, Instant};

use super::super::shapes::SHAPES;
use super::key;
use crate::edn::Value;
use crate::secrets::{REDACTED, Redactor};

/// `§` is the secret.
const WITH_ANY_VALUE: &[&str] = &[
    "401 headers: api-key: §",
    "x-goog-api-key: § (invalid)",
    "Ocp-Apim-Subscription-Key:§",
    "agent --api-key § --model m",
    "agent --token=§",
    "password: §",
    "Authorization: Token §",
    "authorization: bearer §",
    "Authorization: SSWS §",
    "{'Authorization': 'ApiKey §'}",
    "api_key = '§'",
    "api_key = §",
    "token: §",
    "const API_KEY: &str = \"§\";",
    "os.environ[\"MISTRAL_API_KEY\"] = \"§\"",
    "GET https://h.example/v1?key=§&alt=sse",
    "https://h.example/?a=b\\u0026sig=§\\u0026c=d",
    "u=https%3A%2F%2Fh%3Fkey%3D§",
    "$ env\nAZURE_OPENAI_API_KEY=§\nHOME=/root",
    "AWS_SECRET_ACCESS_KEY=§",
    "AWS_BEARER_TOKEN_BEDROCK=§",
    "declare -x CO_API_KEY_2=\"§\"",
    "\x1b[31mAPI_KEY\x1b[m=§",
    "{\"api_key\": \"§\", \"n\": 1}",
    "{\"api_keys\": [\"§\", \"§\"], \"n\": \"a1b2c3d4e5f6\"}",
    "[\"--api-key\", \"§\"]",
    "{\"name\": \"API_KEY\", \"value\": \"§\"}",
    "- name: DB_PASSWORD\n  value: §\n",
    "(b'x-api-key', b'§')",
    "<password>§</password>",
    "**API key:** `§`",
    "Incorrect API key provided: §.",
    "aws configure set aws_secret_access_key §",
    "//registry.example/:_authToken=§",
    "curl -H 'Cookie: session=§; theme=dark; csrftoken=§' h",
    "Set-Cookie: sid=§; Path=/some/long/path; HttpOnly",
    "{\"cookies\": {\"theme\": \"dark\", \"sid\": \"§\"}}",
    "curl -b 'sid=§' h",
    "curl -s -u ada:§ h",
    "curl 'h?a=1&b=2' \\\n  -d '{\n}' \\\n  -u ada:§",
    "environ({'OPENAI_API_KEY_PROD': '§'})",
    "{\"AZURE_API_KEY_EASTUS\": \"§\"}",
    "AZURE_API_KEY_EASTUS = \"§\"",
    "secret_key_base: §",
    "hfTokenStaging: §",
    "GH_PAT=§",
    "{\"GH_PAT\": \"§\"}",
    "agent --api-key \\\n  § \\\n  --model m",
    "keys = [\"§\", \"§\"]",
    "tokens:\n  - §\n  - §\n",
    "{\"github_tokens\": [\"§\"], \"tokens\": {\"ci\": \"§\"}}",
    "keys:\n  openai: §\n",
    "api_keys[\"openai\"] = \"§\"",
    "api_keys.openai=§",
    "API_KEYS__OPENAI=§",
    "api_key:\n§",
    "api_key: >-\r\n  §\r\n",
    "{\"api_key\":\n\"§\"}",
    "api_key = (\n    \"§\"\n)",
    "api_key=SecretStr(\"§\")",
    "api_key = convert('§')",
    "git clone https://§@github.com/a/b.git",
    ".h.example\tTRUE\t/\tFALSE\t0\tsessionid\t§\n",
    "MISTRAL_\x1b[01;31m\x1b[KAPI\x1b[m\x1b[K_KEY=§",
];

const LISTS_AND_MAPS: &[&str] = &[
    "API_KEYS=§,§,§",
    "export API_KEYS=§,§ && run",
    "API_KEYS=$FIRST,${SECOND},§",
    "API_KEYS=(§ §)",
    "API_KEYS=(\"§\" \"§\")",
    "API_KEYS='§ §'",
    "API_TOKENS=§;§",
    "HF_TOKENS=§,§",
    "OPENAI_KEYS=§,§",
    "API_KEY=§,§,model=gpt-4o-2024-08-06",
    "API_KEY=§,gpt-4o-2024-08-06,200",
    "https://h/?api_keys=§,§&n=1",
    "agent --api-keys § § --model m",
    "agent --api-keys=§,§ run",
    "[\"--api-keys\", \"§\", \"§\", \"--model\", \"m\"]",
    "My API keys: §, §.",
    "API keys:\n\n- `§` (prod)\n- `§` (test)\n",
    "api_keys = \"§, §\"",
    "api_key = \"§, §\"",
    "api_keys = '§', '§'",
    "api_keys =\n    §\n    §\nmodel = m",
    "api_keys: |\n  §\n  §\n",
    "api_keys: [§, §]",
    "api_key: [§, '§', §]",
    "api_keys: [\n  §,\n  <your key>,\n  §\n]",
    "api_keys = [\n    # prod\n    \"§\",  # first\n    None,\n    '§',\n]",
    "api_keys = (\"§\", \"§\")",
    "api_keys = {'§', '§'}",
    "let api_keys = vec![\"§\", \"§\"];",
    "apiKeys := []string{\"§\", \"§\"}",
    "var apiKeys = List.of(\"§\", \"§\");",
    "{\"api_keys\": [null, 123456789012345678901234, \"§\", \"\", \"§\"]}",
    "{\"access_tokens\": [\"§\", \"§\"]}",
    "{\"Authorization\": [\"Token §\", \"Token §\"]}",
    "api_keys:\n  - §\n  - \"§\"\nmodel: m",
    "api_keys:\n- §\n- §\n",
    "api_keys:  # two\r\n  - §  # prod\r\n\r\n  # unused\r\n  - ${SPARE}\r\n  - '§'\r\n",
    "api_keys:\n  - §  # password: §\n  - §\n",
    "\"api_keys\":\n  - §\n  - §\n",
    "- api_keys:\n    - §\n- a1b2c3d4e5f6g7\n",
    "api_key:\n  - §\n  - §\n",
    "secrets:\n  - §\n  - §\n",
    "client_secrets: [§, §]",
    "{\"secrets\": [\"API_KEYS=§,§\", \"db\"]}",
    "passwords:\n  - §\n  - §\n",
    "api_keys: {openai: §, mistral: '§'}",
    "api_keys = {\"openai\": \"§\", \"key_id\": \"a1b2c3d4e5f6g7\", \"n\": 123456789012345678901234}",
    "{\"api_keys\": {\"prod\": {\"a\": \"§\"}, \"test\": [\"§\", \"§\"]}, \"n\": \"a1b2c3d4e5f6g7\"}",
    "API_KEYS = {\n    'a': os.getenv('A', '§'),  # first\n    'b': '§',\n}",
    "API_KEYS='{\"a\": \"§\"}'",
    "api_keys = { openai = \"§\" }",
    "api_keys = dict(openai=\"§\", mistral=\"§\")",
    "api_keys = {:openai => \"§\"}",
    "apiKeys := map[string]string{\"openai\": \"§\"}",
    "api_keys:\n  openai: §\n  mistral: \"§\"  # test\ncommit: a1b2c3d4e5f6g7\n",
    "a:\n  secrets:  # all\r\n    prod:\r\n      db: §\r\n    more:\r\n      - §\r\n  commit: a1b2c3d4e5f6g7\n",
    "credentials:\n  \"azure\": §\n  client_id: a1b2c3d4e5f6g7\n  spare: [§]\n",
    "[api_keys]\nopenai = \"§\"\n\nmistral = §\n[build]\ncommit = \"a1b2c3d4e5f6g7\"\n",
    "api_keys:\n\n  # the \"main\" one\n  openai: §\n\n  judge_model: §\nother: a1b2c3d4e5f6g7",
    "\"api_keys\":\n  openai: §\n",
    "- llm.api_keys: &keys\n    openai: §\n  other: a1b2c3d4e5f6g7\n",
    "api_keys:\n- name: a1b2c3d4e5f6g7\n  key: §\n",
    "{\"api_keys\": [{\"name\": \"a\", \"key\": \"§\"}, {\"key\": \"§\"}], \"n\": \"a1b2c3d4e5f6g7\"}",
    "     7\tapi_keys:\n     8\t  openai: §\n     9\t  spare:\n    10\t    - §\n    11\tother: a1b2c3d4e5f6g7\n",
    "     7→api_keys:\n     8→  openai: §\n",
    "@@ -1 +1,2 @@\n+api_keys:\n+  openai: §\n",
    "[[api_keys]]  # all\nopenai = \"§\"\n",
    "[api_keys.openai] \nprod = \"§\"\n",
    "API_KEYS: dict[str, str] = {\"Azure OpenAI\": \"§\", \"b\": \"§\"}",
    "const apiKeys: Record<string, string> = {a: process.env.A || \"§\", b: \"§\"}",
    "api_keys:\n  <<: *shared\n  note: |\n    text\n  Azure OpenAI: §\n",
    "[api_keys]\n; all\nopenai = §\n",
    "$api_keys = ['openai' => '§', 'mistral' => '§'];",
    "[tool.agent.secrets]\r\nopenai = '§'\r\n",
];

const WEAK_PASSWORDS: &[(&str, &str)] = &[
    ("passwords:\n  - §\n  - §\n", "swordfish"),
    ("password:\n  - §\n  - §\n", "p&ss;w(r)d9"),
    ("passwords = [\"§\", \"§\"]", "swordfish"),
    ("passwords:\n  ada: §\n  root: '§'\n", "hunter2"),
    ("{\"credentials\":{\"secrets\":{\"keys\":{\"passwords\":[\"§\"]}}}}", "swordfish"),
    ("access_tokens=\"§\"", "41234567-e29b-41d4-a716-446655440000"),
    ("{\"refresh_tokens\": [\"§\"]}", "1/x7Kq92LmPz4Rt8x7Kq92LmPz4Rt8"),
    ("KEYS=§,§", "qzkxwvbnmtrplkjhgfdszxcv"),
    ("api_key_prod: [§]", "qzkxwvbnmtrplkjhgfdszxcv"),
    ("DB_PASSWORDS=§,§", "swordfish"),
    ("API_KEYS=§,§", "open-sesame-now"),
    ("password: §", "hunter2"),
    ("db:\n  password: §\n", "swordfish"),
    ("login with password: § failed", "S3cr3t!x"),
    ("password: §", "my_s3cret.pw"),
    ("password: §", "pässwörd1"),
    ("DB_PASSWORD=§\nHOME=/root", "p&ss;w(r)d9"),
    ("DB_PASSWORD=§\n", "abc(9x"),
    ("DB_PASS=§", "123456"),
    ("DB_PASSWORD=§\n", "P@SS_W0RD"),
    ("DB_PASSWORD=§\n", "$ecr3tPass9"),
    ("DB_PASSWORD=§\n", "%Tr0ub4dor"),
    ("DB_PASSWORD=§\n", "Password1"),
    ("DB_PASSWORD=§\n", "MySecretPassword1"),
    ("declare -x DB_PASSWORD=\"§\"", "MySecretPassword"),
    ("db:\n  password:\n    §\n", "hunter2"),
    ("password=pydantic.SecretStr('§')", "swordfish"),
    ("{\"user\": \"ada\", \"pwd\": \"§\"}", "swordfish"),
    ("{\"pwd\": \"§\"}", "hunter2"),
    ("postgres://app:§@db/app", "kJ8/xQ2+mN4pL9zT"),
    ("postgres://u:§@h/db?user=a@b", "p#ss9Word"),
    ("redis://:§@h:6379", "what?now"),
    ("CREATE USER a WITH PASSWORD '§';", "swordfish"),
    ("alter role a with password '§';", "swordfish"),
    ("CREATE USER a IDENTIFIED BY '§';", "swordfish"),
    ("mysql -u root -p§ db", "swordfish"),
    ("/usr/bin/mysqldump -p'§' db", "correct horse"),
    ("sshpass -p § ssh -p 2222 h", "swordfish"),
    ("docker login -u a \\\n  -p \"§\" h", "swordfish"),
    ("redis-cli -a §; ls", "swordfish"),
    ("export PGPASSWORD='§'", "correct horse battery"),
    ("host=db password=§ dbname=x", "swordfish"),
    ("Uid=a;Pwd=§;Db=y", "swordfish"),
    ("spring.datasource.password=§", "swordfish"),
    ("mysql --password § -h x", "swordfish"),
    ("{\"password\": \"§\"}", "a\\\"b9\\\\"),
];

const ORDINARY: &[&str] = &[
    "api_key = os.environ[\"OPENAI_API_KEY\"]",
    "client = OpenAI(api_key=os.getenv(\"KEY\"), token=self.token, password=None)",
    "def check(password: str, secret: Optional[str] = None) -> bool:",
    "    password: SecretStr",
    "token = get_token()",
    "self.password = password1",
    "password = input(\"Password: \") + x + \"a\"",
    "nToken = sqlite3Strlen30(z)",
    "pub const WRONG_PASSWORD: u32 = 2147483737u32;",
    "max_tokens: 4096",
    "API_KEY=$API_KEY TOKEN=${TOKEN:-none} agent --api-key \"$API_KEY\" --token $(cat f)",
    "api_key: <your-api-key>, api_key = \"YOUR_API_KEY\", api_key: {{ key }}, api_key: ...",
    "token: ${{ secrets.GITHUB_TOKEN }}",
    "api_key: os.environ/AZURE_API_KEY",
    "Authorization: Bearer $CO_API_KEY",
    "use the --password option, or --api-key API_KEY",
    "Is this a good password: Tr0ub4dor&3?",
    "What makes a password: length, or complexity?",
    "The password is incorrect. Enter password: ",
    "Password: required",
    "password: 8-character minimum",
    "{\"password\": 12345678, \"token\": null, \"key\": \"3f2a9c1e11114222\"}",
    "cache_key: 3f2a9c1e11114222aaaa",
    "PWD=/home/ada/project1 TOKENIZERS_PARALLELISM=false MAX_TOKEN=100000",
    "FAIL_TO_PASS=test_a1b2c3d4e5f6",
    "passed: 12345678, author: a1b2c3d4e5f6g7, monkey=a1b2c3d4e5f6g7h8",
    "docker run -u 1000:1000 image",
    "curl https://x\nchown -R a b\ndocker run -u 1000:1000 image",
    "/etc/passwd:root:x:0:0:root:/root:/bin/bash\n/etc/passwd:1:root:x:0:0:root:/root:/bin/bash",
    "password = conf->pass1;",
    "password = this.#password;",
    "password = input1+input2",
    "password = input1 + input2",
    "{\"pwd\": \"workspace\"}",
    "test_reset_password: 0.123s",
    "https://h/?key=django__django-11099",
    "{\"token\": \"0xdAC17F958D2ee523a2206206994597C13D831ec7\"}",
    "docker://python:3.11@sha256:ab12 oci://registry:5000/a/b@sha256:ab12",
    "http://h:8080/@scope/a http://h:8080?to=a@b.c http://h:$PORT/a@b file://C:/Users/a@b ssh://h:org/repo@main",
    "PGPASSWORD=$password DB_PASSWORD=$db_pass2 A_PASSWORD=%DB_PASS1% B_PASSWORD=$PASS1 C_PASSWORD=your_password1",
    "{\"access_token_expires\": \"2024-01-01T12:00:00.123456789Z\", \"api_key_id\": \"3f2a9c1e11114222aaaa\"}",
    "{\"public_key_hex\": \"3f2a9c1e11114222aaaa\", \"name_pat\": \"[A-Za-z0-9]{3,10}xQz[jJ]\"}",
    "API_KEY=\nCOMMIT=3f2a9c1e11114222aaaa3f2a9c1e",
    "Password:\nroot@3f9c0b1e52d7:/app#",
    "if not password:\n    count+=1\n",
    "password:\n  type: string\n",
    "password = get_secret(\"db-password\")",
    "mysql -u root -p shop1\nmkdir -p build1; docker run --name mysql -p3306:3306 image",
    "find /var/lib/mysql -print",
    "cookie: chocolate chip",
    "api_keys = [primary_key, load_x509_2048(path), os.environ[\"OPENAI_API_KEY\"]]",
    "api_keys = [key for key in \"production staging\".split()]",
    "api_keys:\n  - OPENAI_API_KEY\n  - anthropic\n  - <your key>\n  - name: a1b2c3d4e5f6\n",
    "secrets:\n  - db_password\n  - prod-db-2024-01\n",
    "secret_keys = (\"authorization\", \"x-amz-signature\")",
    "Passwords:\n- SHA-256\n- bcrypt\n",
    "password: [Validators.required, minLength(8)]",
    "password = {'required', 'minlength'}",
    "NUM_PASSWORDS=1000 store_passwords = \"always\"",
    "Session tokens: 12.5k/200k, api_tokens: 1,234,567",
    "{\"tokens\": [\"a1b2c3d4e5f6g7\"], \"cache_keys\": [\"a1b2c3d4e5f6g7\"], \"keys\": [\"a1b2c3d4e5f6g7\"]}",
    "ALLOWED_TOKENS=ethereum,arbitrum API_KEYS=$KEYS,base_url=\"h\"",
    "{\"api_key value\": [\"a\", 12345678901234567890]}",
    "API keys: commit 3f2a9c1e removed them",
    "{\"js-tokens\": {\"version\": \"4.0.0\", \"integrity\": \"sha512-RdJUflcE3cUzKiMqQgsCu06FPu9UdIJO0beYbPhHN4k6\"}}",
    "tokens = {'commentsandwhitespace': [], 'root': []}",
    "rows = df[passwords]\nenc = \"utf-16\"\nn = 1000000\n",
    "passwords:\n  scheme: argon2id\n  maxAge: 7776000\n  updated: \"2024-01-15\"\n  title: Réinitialiser\n",
    "passwords = {w: sha256(x)}",
    "secrets.token_hex(16), secrets.OPENAI_API_KEY }}, keys.length = 12, tokens.id = \"a1b2c3d4e5f6g7h8i9j0\"",
    "keys = [\"uploads/2024/01/15/a3f9c2e1b7d4.jpg\"]",
    "for key in api_keys:\n    digest: a1b2c3d4e5f6g7\n    other = \"a1b2c3d4e5f6g7\"\n",
    "{\"\\npasswords: {api_keys\": 12345678901234567890123, \"b\": 1234567}",
    "passwords: {min_length: 12, algorithm: argon2id, policy: \"strict\", expiry: 90days}",
    "{\"api_keys\": {\"type\": \"array\", \"description\": \"The keys, in order\"}}",
    "api_keys = {name: os.environ[name] for name in a1b2c3d4e5f6g7}",
    "{\"tokens\": {\"input\": 120, \"output\": 7}, \"keys\": [\"user_id\", \"created_at\"]}",
    "secrets:\n  db_password:\n    file: ./db_password.txt\n  api:\n    external: true\n",
    "fw_update_available_for_this_device jina_embeddings_v3_base_english_small_model",
];

fn drawn(random: &mut fastrand::Rng, length: usize) -> String {
    std::iter::repeat_with(|| random.alphanumeric()).take(length).collect()
}

fn escaped(text: &str) -> String {
    serde_json::json!({ "text": text }).to_string()
}

/// As it is, and escaped for JSON once and twice.
#[track_caller]
fn assert_removed(template: &str, secret: &str) {
    let mut text = template.replace('§', secret);
    let mut clean = template.replace('§', REDACTED);
    for _ in 0..3 {
        let redactor = Redactor::default();
        assert_eq!(redactor.text(&text), clean);
        assert_eq!(redactor.text(&clean), clean);
        assert_eq!(redactor.removed() as usize, template.matches('§').count(), "{text}");
        text = escaped(&text);
        clean = escaped(&clean);
    }
}

#[test]
fn every_pattern_compiles() {
    assert!(SHAPES.iter().all(|shape| shape.body.regex().pattern_len() == 1));
}

#[test]
fn a_value_goes_after_each_spelling_of_its_name() {
    let mut random = fastrand::Rng::with_seed(3);
    for template in WITH_ANY_VALUE {
        assert_removed(template, &drawn(&mut random, 32));
        assert_removed(template, &format!("{:032x}", random.u128(..)));
    }
    WEAK_PASSWORDS.iter().for_each(|(template, password)| assert_removed(template, password));
}

#[test]
fn each_item_of_a_list_or_a_map_goes_as_a_single_value_would() {
    for template in LISTS_AND_MAPS {
        for key in ["x7Kq92LmPz4Rt8", "3f2a9c1e11114222aaaa3f2a9c1e0b5d"] {
            assert_removed(template, key);
        }
    }
}

#[test]
fn current_keys_go_whole() {
    let token = [key("eyJ", 30), key("eyJ", 300), key("", 86)].join(".");
    let plain = [
        ("AQ.", 50),
        ("GOCSPX-", 28),
        ("1//0", 100),
        ("gloas-", 64),
        ("glrt-", 20),
        ("xoxe-1-", 146),
        ("xoxe.xoxp-1-", 164),
        ("xwfp-", 40),
        ("whsec_", 32),
        ("csk-", 48),
        ("fw_", 22),
        ("tgp_v1_", 43),
        ("jina_", 60),
        ("pa-", 43),
        ("LLM|1234567890|", 27),
        ("vck_", 56),
        ("cfut_", 48),
        ("lsv2_pt_", 43),
    ];
    let compound = [
        key("ya29.c.", 200),
        format!("{}.{}", key("ya29.", 30), key("", 90)),
        format!("{}_{token}", "ghs_123456"),
        format!("{}+/{}==", key("ABSK", 60), key("", 60)),
        format!("{}/{}=", key("bedrock-api-key-", 900), key("", 60)),
        format!("{}.01.{}", key("glpat-", 30), "0a1b2c3d4"),
        format!("dapi{}", "0a1b".repeat(8)),
    ];
    for key in plain.map(|(prefix, length)| key(prefix, length)).iter().chain(&compound) {
        assert_removed("It is\n§. See", key);
    }
    assert_removed(&["https://hooks.slack.com", "services/§"].join("/"), &key("T0123ABCD/B0123ABCD/", 24));
}

#[test]
fn a_key_goes_after_and_across_terminal_codes() {
    let [on, off] = ["\x1b[01;31m\x1b[K", "\x1b[m\x1b[K"];
    assert_removed(&format!("{on}§{off}"), &key("sk-", 40));
    assert_removed(&format!("{on}§\n"), &key(&format!("sk-ant{off}-"), 40));
    assert_removed("\x1b[2K§ \x1b[?25h§", &key("ghp_", 36));
}

#[test]
fn the_first_rules_stay_as_they_were() {
    let first = Redactor::of_first_rules();
    let missed = format!(
        "\x1b[K{} postgres://u:p#ss9Word@h mysql -pswordfish API_KEYS=x7Kq92LmPz4Rt8,y7Kq92LmPz4Rt9",
        key("sk-", 40)
    );
    assert_eq!(first.text(&missed), missed);
    assert_eq!(first.text("docker://python:3.11@sha256:ab"), "docker://python:[redacted]@sha256:ab");
}

#[test]
fn code_prose_and_placeholders_stay_whole() {
    let redactor = Redactor::default();
    for text in ORDINARY {
        for text in [text.to_string(), escaped(text), escaped(&escaped(text))] {
            assert_eq!(redactor.text(&text), text);
        }
    }
    let traceback = "OpenAI(api_key=os.environ['KEY'], token=self.token) --api-key=$API_KEY";
    assert_eq!(redactor.error(traceback), traceback.as_bytes());
    assert_eq!(redactor.configuration(escaped(traceback).as_bytes()), escaped(traceback).as_bytes());
}

#[test]
fn what_came_masked_is_not_counted() {
    let redactor = Redactor::default();
    redactor.error("f(api_key=[redacted]) token=[REDACTED] password: ******** secret=ab****yz");
    redactor.configuration(
        br#"{"api_key": "[REDACTED]", "Authorization": "Bearer [redacted]", "token": "****"}"#,
    );
    assert_eq!(redactor.removed(), 0);
    redactor.error(&format!("{{\"api_key\": \"{}\"}}", key("sk-", 40)));
    assert_eq!(redactor.removed(), 1);
}

#[test]
fn a_field_of_a_value_is_known_by_its_name() {
    let map = |text: &str| {
        let fields = [("api_key", text), ("model", "a1b2c3d4e5f6")];
        Value::Map(fields.map(|(name, text)| (Value::String(name.into()), Value::String(text.into()))).into())
    };
    assert_eq!(Redactor::default().value(map("a1b2c3d4e5f6")), map(REDACTED));
}

#[test]
fn json_stays_valid_and_a_second_pass_changes_nothing() {
    let mut random = fastrand::Rng::with_seed(4);
    let pieces = [
        "password",
        "api_key",
        "API_TOKEN",
        "--token",
        "Cookie",
        "Authorization",
        "?key",
        "value",
        "=",
        ":",
        ": ",
        " ",
        "\"",
        "'",
        "\\",
        "\n",
        ",",
        ";",
        "[",
        "{",
        "/",
        "é",
        "Bearer ",
        "a1b2c3d4e5f6g7h8",
        "hunter22",
        "sid=",
        "api_keys",
        "mysql -p",
        "sshpass -p ",
        "(",
        "- ",
        "api_keys: [",
        "passwords:\n- ",
        "API_KEYS=",
        "# ",
    ];
    let redactor = Redactor::default();
    for _ in 0..4000 {
        let mut text =
            || (0..random.usize(..7)).map(|_| pieces[random.usize(..pieces.len())]).collect::<String>();
        let inner = serde_json::json!({text(): text(), text(): [text(), text(), 12345678]}).to_string();
        let clean = redactor.text(&escaped(&inner)).into_owned();
        let outer: serde_json::Value =
            serde_json::from_str(&clean).unwrap_or_else(|_| panic!("{inner}: {clean}"));
        for clean in [outer["text"].as_str().unwrap(), &redactor.text(&inner)] {
            assert!(serde_json::from_str::<serde_json::Value>(clean).is_ok(), "{inner} became {clean}");
            assert_eq!(redactor.text(clean), clean, "{inner}");
        }
    }
}

#[test]
fn a_stream_finds_named_values_across_its_borders() {
    let mut random = fastrand::Rng::with_seed(5);
    let templates = [WITH_ANY_VALUE, LISTS_AND_MAPS].concat();
    let mut text = String::new();
    while text.len() < 700_000 {
        let length = random.usize(24..400);
        text += &random.choice(&templates).unwrap().replace('§', &drawn(&mut random, length));
        text.push('\n');
    }
    let [whole, streamed] = [(); 2].map(|()| Redactor::default());
    let mut writer = streamed.writer(Vec::new());
    text.as_bytes().chunks(4099).for_each(|chunk| writer.write_all(chunk).unwrap());
    assert!(writer.finish().unwrap() == whole.text(&text).as_bytes());
    assert_eq!(streamed.removed(), whole.removed());
}

#[test]
fn repeated_cues_take_linear_time() {
    for unit in [
        "token=$",
        "AQ.",
        "password=a,",
        "cookie=a=1;",
        "\"token\":[\"a\",",
        "PRIVATE KEY-----",
        "://a:/",
        "mysql -p",
        "api_keys=a,",
        "keys: {a: ",
        "[secrets]\na=b\n",
        " keys:\n  a: b\n",
        "- a # token:\n",
        "a, # token: [\n",
    ] {
        let started = Instant::now();
        Redactor::default().text(&unit.repeat(60_000 / unit.len()));
        assert!(started.elapsed() < Duration::from_secs(10), "{unit}");
    }
}

#[test]
fn names_that_differ_in_a_named_value_stay_apart() {
    let redactor = Redactor::default();
    let [first, second] = ["a1B2", "c3D4"].map(|part| format!("https://h/v1?key={}", part.repeat(6)));
    assert!(redactor.name(&first).starts_with("https://h/v1?key=[redacted] #"));
    assert_ne!(redactor.name(&first), redactor.name(&second));
    assert_eq!(redactor.name("agent --password hunter22"), "agent --password [redacted]");
    let task = redactor.task_name("rate password: hunter22");
    assert!(!task.contains("hunter") && task != redactor.task_name("rate password: hunter23"));
    assert_eq!(redactor.task_name(&task), task);
}
