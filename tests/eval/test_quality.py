"""A guard on quality: a made-up history of work, with labels that the scorer was not fitted on."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from helpers import write_lines

# A request, what came of it, a later question about that, and a phrase of its answer
WORK = [
    (
        "The nightly seed catalogue import dies halfway.",
        "The supplier's feed switches to Latin-1 after row 9000, so each line is now decoded.",
        "Why did the seed catalogue import die?",
        "switches to Latin-1",
    ),
    (
        "Frost alerts arrive an hour late.",
        "The forecast poller compared local time with UTC. Alerts now use the site's zone.",
        "What made the frost alerts late?",
        "compared local time",
    ),
    (
        "Should we keep sensor readings in Influx?",
        "We stay with Postgres partitions, because forty sensors do not justify a second database.",
        "Did we decide on Influx for sensor readings?",
        "stay with Postgres",
    ),
    (
        "The label printer cuts off long plant names.",
        "Its firmware drops text past 32 characters, so names are wrapped before they are sent.",
        "How long can a name on the label printer be?",
        "past 32 characters",
    ),
    (
        "Watering valves sometimes open twice.",
        "The broker redelivers unacknowledged commands, so each one now carries a nonce.",
        "The valves in house two are opening twice again, please look into it.",
        "broker redelivers",
    ),
    (
        "Make the wholesale price list a PDF.",
        "The price list is rendered by WeasyPrint, since wkhtmltopdf mangled Greek names.",
        "Add a discount column to the wholesale price list PDF.",
        "rendered by WeasyPrint",
    ),
    (
        "Deploy the kiosk build.",
        "The kiosk only takes builds through `make flash-kiosk`; copying files does nothing.",
        "How do I get a new build onto the kiosk?",
        "make flash-kiosk",
    ),
    (
        "Stock counts drift after returns.",
        "Returned trays were added back once by the till and once by the sync job.",
        "Why did stock counts drift with returned trays?",
        "added back once",
    ),
]
RULE = "No, migrations go in a commit of their own here, the reviewers insist on it."
NEEDING_NOTHING = ["commit this", "Thanks, looks good.", "Rename that variable to total.", "push"]


def session(name, day, *turns):
    start, rows = datetime(2026, 2, day, 9, tzinfo=UTC), []
    for prompt, outcome in turns:
        rows.append({"role": "user", "text": prompt})
        rows.append({"role": "assistant", "text": "Let me look at the code first."})
        for n in range(6):
            call = {"tool": "Bash", "target": f"grep -rn part{day}{n} src"}
            rows.append({"role": "assistant", "text": f"command: {call['target']}"} | call)
            rows.append({"role": "tool", "text": f"src/m{n}.py:{day}: # {prompt[4:24]}"} | call)
        rows.append({"role": "assistant", "text": outcome})
    times = (start + timedelta(minutes=n) for n in range(len(rows)))
    return [
        row | {"session": name, "id": f"{name}-{n:03}", "time": time.isoformat()}
        for n, (row, time) in enumerate(zip(rows, times, strict=True))
    ]


@pytest.fixture
def suite(tmp_path):
    questions, moments = [], []
    for n, (request, outcome, asked, answer) in enumerate(WORK):
        turns = [(request, outcome), *[(RULE, "Understood.")] * (n == 1)]
        write_lines(tmp_path / f"suite/past{n}.jsonl", session(f"past{n}", n + 1, *turns))
        form = "question" if asked.endswith("?") else "task"
        questions.append({"id": n, "query": asked, "answers": [answer], "form": form})
    later = [("Add a column for pot sizes, with a migration.", "need", ["commit of their own"])]
    later += [(asked, "need", [answer]) for *_, asked, answer in WORK[4:6]]
    for n, (prompt, kind, answers) in enumerate(later):
        name, turns = f"later{n}", [(each, "Done.") for each in (prompt, *NEEDING_NOTHING)]
        write_lines(tmp_path / f"suite/{name}.jsonl", session(name, 20 + n, *turns))
        labels = [{"kind": kind, "answers": answers}, *[{"kind": "none"}] * len(NEEDING_NOTHING)]
        moments += [
            label | {"id": f"{name}-{turn}", "session": name, "prompt": f"{name}-{turn * 15:03}"}
            for turn, label in enumerate(labels)
        ]
    write_lines(tmp_path / "suite/questions.jsonl", questions)
    write_lines(tmp_path / "suite/moments.jsonl", moments)
    lesson = {"kind": "rule", "quote": RULE, "lesson": "Migrations go in a commit of their own."}
    write_lines(tmp_path / "lessons.jsonl", [lesson | {"session": "past1", "worth": 3}])
    return tmp_path / "suite"


def test_packs_hold_the_answers_and_hooks_are_otherwise_silent(cli, suite, tmp_path):
    run = "eval", suite, "--lessons", tmp_path / "lessons.jsonl", "--compare", "none", "--json"
    result = json.loads(cli(*run)[1])
    assert result["systems"]["default"]["metrics"]["in pack@900"]["mean"] >= 6 / 8
    shares = result["moments"]["shares"]
    assert (shares["met"]["n"], shares["needless"]["n"]) == (3, 12)
    assert shares["met"]["mean"] > 0.6
    assert shares["needless"]["mean"] == 0
    assert result["moments"]["tokens_a_session"] <= 200
