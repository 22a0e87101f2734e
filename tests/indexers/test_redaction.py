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
