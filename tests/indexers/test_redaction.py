import pytest

from helpers import write_lines
from tailrecall_indexers.text.redaction import Redactor

RANDOM = "q7Zr2Lk9Xw4Tb8Nc1Vd6Hs3Jf5Gm0PyAeUiO"
PEM = "-----BEGIN RSA PRIVATE KEY-----\n" + RANDOM * 2


@pytest.mark.parametrize(
    ("around", "secret"),
    [
        *(("use {} now", prefix + RANDOM) for prefix in ("sk-", "sk-ant-api03-", "ghp_", "hf_")),
        ("密钥{}不要外传", "sk-" + RANDOM),
        ("id {}", "AKIA" + RANDOM[:16].upper()),
        ("{}", f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}"),
        ("key:\n{}\ndone", PEM + "\n-----END RSA PRIVATE KEY-----"),
        ("cut short: {}", PEM),
        ("postgres://shop:{}@db/shop", "p@ss-w0rd"),
        ("Authorization: Bearer {}", RANDOM),
        ("export DB_PASSWORD={}", "swordfish"),
        ('{{"apiKey": "{}"}}', RANDOM),
        ("password: {}\n", "swordfish"),
        ("login --password {} --verbose", "hunter22"),
        ("https://example.com/?token={}&page=2", RANDOM),
        ("数据库密码是{}", "hunter22"),
        ('os.environ["DB_PASSWORD"] = "{}"', "Hunter22x"),
        ("config['api_key'] = '{}'", RANDOM),
        *((name + "={}", RANDOM) for name in ("SECRET_KEY_BASE", "API_KEY_2", "STRIPE_KEY")),
        *((name + "={}", "hunter22x") for name in ("DB_PASSWORD_PROD", "PASS", "db_pass")),
        *(("DB_PASSWORD={}", value) for value in ("Pa(ss)w0rd", "hunter.two")),
        ("AWS_SECRET_ACCESS_KEY={}", f"/{RANDOM}/AB"),
        ('const password: string = "{}";', "Hunter22x"),
        ("postgres://app:{}@db/x", "Ab3/xYz9+kk"),
        ("https://{}@example.com/a/b", RANDOM),
        ("<password>{}</password>", "Hunter22!"),
        ("**Password:** {}", "Hunter22x"),
        ("mysql -u root -p{} shop", "S3cretPw1"),
        ("ENV DB_PASSWORD {}", "Hunter22x"),
        ("CREATE USER shop WITH PASSWORD '{}'", "swordfish"),
        ("- name: DB_PASSWORD\n  value: {}\n", "swordfish"),
        ("password: {}\n", "CorrectHorse"),
        ('PASSWORD="{}"', "Correct horse battery"),
        ("api_pass={}", "Hunter22x"),
        ("password: {}\n", "hunter2_prod"),
    ],
)
def test_only_the_secret_goes(around, secret):
    clean = Redactor()(around.format(secret))
    assert clean == around.format("[redacted]")
    assert Redactor()(clean) == clean


@pytest.mark.parametrize(
    "text",
    [
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "id 123e4567-e89b-12d3-a456-426614174000",
        "password = request.form['password']",
        "def login(user: str, password: str) -> None:",
        "token = lexer.next_token()",
        'if token == "identifier":',
        "API_KEY=${API_KEY}",
        "max_tokens=4096",
        "first_pass = 1000",
        "password: boolean",
        "token: Token2Type",
        "secret = base64_secret",
        "check(token=sha256_digest)",
        '{"password": "This field is required."}',
        "CACHE_KEY=9fceb02d0ae598e9",
        "PASSWORD_MIN_LENGTH=12",
        "--- PASS: TestLogin2",
        "PWD=/home/user1/shop",
        "pip install scikit-learn task-runner-with-a-long-name-2",
        "http://localhost:8417/users/@me",
    ],
)
def test_ordinary_text_stays(text):
    assert Redactor()(text) == text


def test_personal_details_and_own_patterns_are_opt_in():
    text = "ops@example.com +44 20 7946 0000 CUST-123"
    assert Redactor()(text) == text
    assert Redactor([r"CUST-\d+"], emails=True, phones=True)(text).split() == ["[redacted]"] * 3


def test_no_file_of_the_store_holds_a_secret(memory, store, tmp_path):
    call = {"id": "1", "function": {"name": "sh", "arguments": {"command": f"use ghp_{RANDOM}"}}}
    messages = [{"role": "assistant", "tool_calls": [call]}, {"role": f"ghp_{RANDOM}"}]
    assert memory.ingest(write_lines(tmp_path / "log.jsonl", messages)).added == 1
    memory.step("s", prompt=f"use ghp_{RANDOM}")
    stored = b"".join(path.read_bytes() for path in store.rglob("*") if path.is_file())
    assert b"use [redacted]" in stored
    assert RANDOM[:20].lower().encode() not in stored.lower()


HEX = "9fceb02d0ae598e95dc970b74767f19372d61af8c41e07b35d2a96f8013c7e4b"


@pytest.mark.parametrize(
    ("around", "secret"),
    [
        ("\x1b[31mAPI_TOKEN\x1b[0m\x1b[36m=\x1b[0m{}", RANDOM),
        ("\x1b[1m{}\x1b[22m", "glpat-" + RANDOM),
        (r'"log": "done\r\n\t{}\n"', "hf_" + RANDOM),
        ("/login?back=%2Fa%3Fapi_key%3D{}%26page%3D2", RANDOM),
        ("refresh_token={}", RANDOM * 40),
        ('os.environ.get("MAIL_PASSWORD", "{}")', "swordfish"),
        ("process.env.API_TOKEN ?? `{}`", RANDOM),
        ("${{ADMIN_PASSWORD:-{}}}", "swordfish"),
        ("client.withToken('{}')", RANDOM),
        ('{{"name": "API_TOKEN",\n "value": "{}"}}', RANDOM),
        ('  7→let clientSecret =\n  8→    "{}"', RANDOM),
        ("| API key | owner |\n| `api_key` | `{}` |", RANDOM),
        ("sshpass -p '{}' ssh -p 22 me@host", "sword fish"),
        ("podman login example.com -p {} -u me", "swordfish"),
        ("gh secret set DEPLOY --body {} -R a/b", RANDOM),
        ("npm config set _authToken {}", RANDOM),
        ("setx API_KEY {}", RANDOM),
        ("vault login {}", RANDOM),
        ("echo '{}' | sudo -S ls", "sword fish"),
        ("echo 'bob:{}' | chpasswd", "swordfish"),
        ("htpasswd -cb users bob {}", "swordfish"),
        ("port 6379\nrequirepass {}\n", "swordfish"),
        ("get(url, auth=('bob', '{}'))", "sw0rdfish"),
        ("smtp.login(sender, '{}')", "sw0rdfish"),
        ("https://example.com/api?key={}&q=1", RANDOM),
        ("redis-cli -h cache --pass {} ping", "swordfish"),
        ("machine example.com\n  login me\n  password {}\n", "swordfish"),
        ("localhost:*:shop:shop:{}\n", "swordfish"),
        ("    client-key-data: {}\n", "LS0tLS1CRUdJTiBFQyBQUklWQVRFIEtFWS0tLS0t" + RANDOM),
        ("Set-Cookie: {}; Path=/", "sid=" + RANDOM),
        ("https://b.example.com/a?X-Amz-Signature={}&x=1", HEX),
        ("amqp://shop:{}@queue:5672", "a#b?c/d1"),
        ("> -----BEGIN EC PRIVATE KEY-----{}", f"\n> {RANDOM}\n> {RANDOM}"),
        *(("use {} now", key) for key in ("doo_v1_" + HEX, "shpss_" + HEX[:32], "pul-" + HEX[:40])),
        (r"next:\n{}", "lin_api_" + RANDOM + "4Tb8"),
    ],
    ids=lambda value: value[:30],
)
def test_a_secret_goes_however_a_transcript_has_it(around, secret):
    clean = Redactor()(around.format(secret))
    assert clean == around.format("[redacted]")
    assert Redactor()(clean) == clean


@pytest.mark.parametrize(
    "text",
    [
        "--- PASS: TestE2E_AutoCommit (1.2s)",
        'os.getenv("TOKEN_FILE", "token2.txt")',
        'fields = ("password", "username")',
        f'cache_key = "{HEX}"',
        "| password | string |",
        "sshpass -p $PASSWORD ssh -p 2222 me@host",
        "docker login --password-stdin",
        "vault login -method=oidc; echo $PASSWORD | sudo -S ls",
        "requirepass is the setting to change",
        "get('/items?key=created_at', auth=('user', 'password'))",
        f"call toolu_01{RANDOM} at {HEX}",
        "\x1b[32mok\x1b[0m 100%25 \\n",
        "https://example.com:8443/a@b/c",
    ],
)
def test_what_only_looks_like_one_stays(text):
    assert Redactor()(text) == text


@pytest.mark.parametrize(
    "around",
    [
        *("The password for the admin user is `{}`.", 'log in with password "{}"', "pw {} thanks"),
        *("my API key is {}.", "here's the token: {}", "I changed the root password to {}"),
        *(
            "use {} as the password",
            "{} is the new deploy key",
            "The secret for staging is now **{}**",
        ),
        *("the token for our CI bot:\n{}", "密码改成{}", "パスワードは {} です"),
        *("Das Passwort ist {}", "用 {} 作为密码"),
    ],
)
@pytest.mark.parametrize("secret", ["xKqWmZrTb7Lp2Vd", RANDOM])
def test_a_secret_in_a_sentence_goes(around, secret):
    assert Redactor()(around.format(secret)) == around.format("[redacted]")


@pytest.mark.parametrize(
    "secret",
    [
        *("GOCSPX-" + RANDOM[:28], "1//0" + RANDOM * 2, "dop_v1_" + HEX, "dor_v1_" + HEX),
        "AGE-SECRET-KEY-1" + (RANDOM * 2)[:58].upper(),
    ],
)
def test_more_providers_keys_go_with_no_name_beside_them(secret):
    assert Redactor()(f"here {secret} there") == "here [redacted] there"


@pytest.mark.parametrize(
    "text",
    [
        *("The password is hashed with argon2id.", "the password is in config/db2.yaml"),
        *("The key change is in commit 9fceb02.", "The token limit is 200000."),
        *("The cache key is build-x64-9fceb02d0ae598e9", "the tests pass on python3.12"),
        *("Set the password to $DB_PASSWORD", "The password field is required."),
    ],
)
def test_a_sentence_about_secrets_stays(text):
    assert Redactor()(text) == text
