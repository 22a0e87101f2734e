"""On a history of agents' work, a pack quotes what came of it, and a step is otherwise silent."""

import json
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from sittings import Session, busy
from tailrecall import Event
from tailrecall_indexers.text.permissions import grants_once

FOOTER = "Sent from the orchestration dashboard, see run {} for the attached telemetry."
CHORES = [
    ("Add paging to the orders list", "The orders list now pages by fifty rows."),
    ("Translate the welcome mail", "The welcome mail has a Danish version."),
    ("Shrink the product thumbnails", "Thumbnails are served as WebP at half the size."),
    ("Sort the wish list by price", "The wish list sorts by price, cheapest first."),
    ("Validate postcodes at sign-up", "Postcodes are checked against the postal table."),
    ("Cache the currency rates", "Currency rates are cached for an hour."),
    ("Show stock on the product card", "The product card shows how many are in stock."),
    ("Export customers to a spreadsheet", "Customers export as CSV from the admin menu."),
    ("Darken the footer links", "Footer links meet the contrast rule."),
    ("Log slow database queries", "Queries over a second are logged with their plan."),
]
QUESTION = "Why were invoices mailed twice by the nightly scheduler?"
FINDING = "Invoices were mailed twice because both scheduler replicas held the nightly lease."


class History:
    def __init__(self, memory):
        self.memory, self._minutes = memory, count()

    def turn(self, session, prompt, *replies, output="ok"):
        rows = [("user", prompt, None, None)]
        for reply in replies:
            rows += [("assistant", "pattern: x", "Grep", "x"), ("tool", output, "Grep", "x")]
            rows += [("assistant", reply, None, None)]
        for role, text, tool, target in rows:
            minute = next(self._minutes)
            time = datetime(2026, 3, 1, tzinfo=UTC) + timedelta(minutes=30 * minute)
            yield Event(session, str(minute), role, text, time, None, tool, target)

    def add(self, *turn, **more):
        self.memory.add(self.turn(*turn, **more))


@pytest.fixture
def history(memory):
    made = History(memory)
    for n, (prompt, reply) in enumerate(CHORES):
        made.add(f"s{n}", f"{prompt}\n\n{FOOTER.format(n)}", "Let me look.", reply)
        made.add(
            f"s{n}",
            ["commit the work", "закоммить это"][n % 2],
            f"Committed the work as {n}a7f3c{n}.",
        )
        made.add(f"s{n}", "push", "Pushed to origin.")
    made.add(
        "twice",
        "Invoices get mailed twice, is it the nightly scheduler?",
        "Let me check the nightly scheduler and how invoices are mailed.",
        f"All done. Here's a summary:\n\n{FINDING} A single replica takes the lease now.",
        output="scheduler/nightly.py\ninvoices/mailed.py",
    )
    return made


def test_a_pack_quotes_the_finding_and_not_the_search(memory, history):
    pack = memory.recall(QUESTION)
    assert FINDING in pack.items[0].text
    assert not pack.weak
    assert not any(noise in pack.text for noise in ("Let me", "All done", "pattern:", "WebP"))
    assert pack.tokens < 200
    assert FINDING in memory.step("new", [], QUESTION).text


def test_the_few_passages_that_have_vectors_so_far_do_not_pass_for_near(full_memory):
    made = History(full_memory)
    for n, (prompt, reply) in enumerate(CHORES[2:] * 4):
        made.add(f"s{n}", f"{prompt}, part {n}", f"{reply} That was part {n}.")
    full_memory.embed()
    made.add("twice", "Invoices get mailed twice, is it the nightly scheduler?", FINDING)
    pack = full_memory.recall(QUESTION)
    assert [each.event.session for each in pack.items[:2]] == ["twice"] * 2
    assert len(pack.items) < 12  # of 64 that have vectors
    assert "meaning" not in pack.items[0].parts


def test_a_conclusion_is_found_through_its_turns_prompt(memory, history):
    history.add("slow", "Why is the barcode scanner so sluggish?", "Each frame was decoded at 4K.")
    assert "decoded at 4K" in memory.recall("sluggish barcode scanner").text


def test_what_only_an_output_holds_is_still_found(memory, history):
    history.add("env", "Look around", "Nothing odd.", output="GATEWAY_PORT=8417")
    assert "8417" in memory.recall("Which gateway port does the product use?").text


def test_labels_say_when_who_and_where_once_for_a_sitting(memory, history):
    pack = memory.recall(QUESTION, session="twice")
    refs = {item.event.role: item.ref for item in pack.items}
    labels = [line for line in pack.text.splitlines() if line.startswith("[")]
    assert labels[0] == f"[2026-03-04 user in twice {refs['user']}]"
    assert labels[-1] == f"[assistant {refs['assistant']}]"


def test_the_parts_of_a_score_add_up(cli, history):
    items = json.loads(cli("recall", QUESTION, "--workspace", "shop", "--json", "--explain")[1])[
        "items"
    ]
    assert len(items) > 1 and all(len(each["parts"]) > 1 for each in items)
    assert [sum(each["parts"].values()) for each in items] == pytest.approx(
        [each["score"] for each in items], abs=0.01
    )


@pytest.mark.parametrize(
    "prompt", ["commit the work", "Commit the work!", "закоммить это", "push", "commit and push"]
)
def test_what_many_sessions_asked_for_gets_nothing_whatever_the_threshold(memory, history, prompt):
    assert memory.using(threshold=0.0).step("new", [], prompt).text == ""
    assert memory.recall(prompt).text


def test_a_question_that_always_had_one_answer_is_no_routine(memory, history):
    for session in "abc":
        history.add(session, "Which port is staging on?", "Staging is on port 8417.")
        history.add(session, "How many tests fail?", f"{ord(session)} tests fail.")
    eager = memory.using(threshold=0.0)
    assert "8417" in eager.step("new", [], "Which port is staging on?").text
    assert eager.step("new", [], "How many tests fail?").text == ""


def test_a_footer_is_neither_matched_nor_quoted(memory, history):
    prompt = f"Repaint the bicycle shed\n\n{FOOTER.format(99)}"
    assert memory.using(threshold=0.0).step("new", [], prompt).text == ""
    assert "dashboard" not in memory.recall("Translate the welcome mail").text
    assert "telemetry" in memory.recall("orchestration dashboard").text


def test_another_projects_task_gets_nothing_and_a_weak_recall_says_so(memory, history, cli):
    question = "Why did we move the product search to Elasticsearch shards?"
    assert memory.step("new", [], question).text == ""
    result = json.loads(cli("recall", question, "--workspace", "shop", "--json")[1])
    assert result["weak"]
    assert "weak matches" in result["text"]


def test_what_the_session_has_just_said_is_not_looked_up(memory, history):
    history.add("live", "Go on", f"{FINDING} A single replica takes the lease now.")
    memory.index()
    seen, fresh = (memory.using(threshold=0.0).step(s, [], QUESTION) for s in ("live", "new"))
    assert FINDING in fresh.text and FINDING not in seen.text
    assert ("familiar" in seen.items[0].parts, "familiar" in fresh.items[0].parts) == (True, False)


def test_a_permission_given_once_is_recalled_only_when_asked_for(memory, history):
    history.add(
        "rush",
        "The spellcheck hook is broken, use --no-verify this time",
        "Skipped the spellcheck hook.",
    )
    command = "command: git commit -m 'Spellcheck hook is broken, spellcheck skipped' --no-verify"
    memory.add([Event("bold", "1", "assistant", command, tool="Bash")])
    asked = "The spellcheck hook is broken again"
    assert "spellcheck" not in memory.using(threshold=0.0).step("new", [], asked).text
    assert "--no-verify" in memory.recall(asked).text


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("you can skip the migrations check", True),
        ("commit with --no-verify", True),
        ("Go ahead and force push, just this once.", True),
        ("这次可以跳过测试", True),
        ("Never use --no-verify.", False),
        ("You can always skip the slow tests.", False),
        ("Did you force push?", False),
        ("Delete the unused helper.", False),
        ("Go ahead and drop the retry queue.", False),
        ("OK to disable the old cache, since it served stale prices.", False),
        ("You can delete the feature branch, because it is merged.", False),
        ("Go ahead and drop the staging database.", True),
        ("You can skip the tests, because I am in a hurry.", True),
    ],
)
def test_a_permission_is_told_from_a_rule_and_a_request(prompt, expected):
    assert grants_once(prompt) == expected


@pytest.mark.parametrize(
    ("earlier", "later", "query"),
    [
        (
            "The upload timeout is 30 seconds.",
            "The upload timeout is now 90 seconds.",
            "What is the upload timeout?",
        ),
        (
            "Receipts are printed through CUPS.",
            "Receipts are no longer printed at all.",
            "How are receipts printed?",
        ),
        (
            "Our plugin is not listed in the gallery.",
            "The plugin is live as 0.4.",
            "Is the plugin listed in the gallery?",
        ),
    ],
)
def test_a_later_word_follows_the_earlier_one_and_nothing_is_guessed_to_be_outdated(
    memory, history, earlier, later, query
):
    history.add("long", "Carry on", earlier)
    history.add("long", "Next", later)
    text = memory.recall(query).text
    assert 0 < text.index(earlier) < text.index(later)
    assert "outdated" not in text


PASTED = {
    "a log": "".join(
        f"2026-01-01 00:00:0{n} INFO worker-{n} served /cart in {n + 9} ms\n" for n in range(6)
    ),
    "a trace": 'Traceback (most recent call last):\n  File "boot.py", line 3\n    start(engine)\n',
    "a fence": "```\nalpha beta gamma delta epsilon zeta\n```\n",
    "a flood": "tick\n" * 30_000,
}


@pytest.mark.parametrize("kind", PASTED)
def test_a_question_is_answered_whatever_is_pasted_beside_it(memory, history, kind):
    for n, prompt in enumerate([PASTED[kind] + QUESTION, f"{QUESTION}\n{PASTED[kind]}"]):
        assert FINDING in memory.step(f"new{n}", [], prompt).text


def test_a_short_name_that_nobody_has_said_is_not_taken_for_a_slip(memory, history):
    history.add("moved", "Move the site", "We moved the site because the old disk was full.")
    memory = memory.using(threshold=0.0)  # so that only the name can make it weak
    assert [
        memory.recall(f"Was the old disk full before {name}?").weak for name in ("Vite", "site")
    ] == [
        True,
        False,
    ]


def test_a_plan_that_was_turned_down_is_in_no_pack(memory, history):
    plan = "# Plan\n\nKeep login sessions in Redis, with an expiry of twelve hours."
    for session, refused in (("no", True), ("yes", False)):
        text = plan if refused else plan.replace("Redis", "Postgres")
        memory.add(
            [
                Event(session, "1", "user", "Make a plan."),
                Event(
                    session,
                    "2",
                    "assistant",
                    f"file_path: p.md\ncontent: {text}",
                    tool="Write",
                    target="p.md",
                ),
                Event(session, "3", "assistant", f"plan: {text}", tool="ExitPlanMode"),
                Event(
                    session,
                    "4",
                    "tool",
                    "Answered.",
                    tool="ExitPlanMode",
                    failed=refused,
                    result_of="3",
                ),
            ]
        )
    query = "Where do we keep login sessions, and with what expiry?"
    for pack in (memory.recall(query), memory.using(threshold=0.0).step("new", [], query)):
        assert ("Postgres" in pack.text, "Redis" in pack.text) == (True, False)
    assert any("Redis" in hit.text and hit.only_if_asked for hit in memory.search(query))


@pytest.mark.parametrize("way", ["step", "tool"])
def test_the_unseen_part_of_a_message_can_still_be_given(memory, history, way):
    first = (
        "The exporter writes semicolons as separators, because the accountant's spreadsheet reads "
        "commas as decimal marks and would split every amount of an invoice across two columns."
    )
    last = (
        "The refund scheduler runs at 03:40, because the bank closes its refund window at four and "
        "rejects whatever comes later, so that a late refund has to wait for another whole day."
    )
    history.add("jobs", "Review the jobs", f"{first} Nothing else was odd in there. {last}")
    asked = "Why does the exporter write semicolons as separators?"
    memory = memory.using(threshold=0.0)
    shown = (
        memory.step("s", [], asked, budget=95) if way == "step" else memory.recall(asked, 95)
    ).text
    assert ("semicolons" in shown, "03:40" in shown) == (True, False)
    memory.step(
        "s",
        [Event("s", "1", "tool", shown, tool="mcp__tailrecall__recall")] * (way == "tool"),
        "ok",
    )
    both = f"When does the refund scheduler run? {asked}"
    text = memory.step("s", [], both).text
    assert ("semicolons" in text, "03:40" in text) == (False, True)


def test_a_dry_run_shows_the_pack_and_leaves_no_trace(memory, history):
    asked, before = [Event("new", "1", "user", QUESTION)], memory.status().events
    packs = [memory.step("new", asked, QUESTION, dry_run=True).text for _ in range(2)]
    assert (memory.status().events, memory.packs.of("new")) == (before, [])
    assert packs == [memory.step("new", [], QUESTION).text] * 2 != ["", ""]


@pytest.mark.parametrize("fate", ["corrected", "rejected"])
def test_a_message_whose_note_was_overruled_is_marked_and_not_volunteered(memory, fate):
    text = "It rained all week. Deploy the kiosk on Fridays, and tell the shop when it is done."
    memory.add([Event("old", "1", "user", text)])
    ref = memory.search("kiosk")[0].ref
    note = memory.remember("Kiosk: Fridays.", citations=[ref], kind="decision")
    if fate == "corrected":
        memory.remember("Kiosk: Mondays.", supersedes=note.ref)
    else:
        memory.forget(note.ref, apply=True)
        agent = memory.using(agent_in="old")
        memory.notes.reject(
            agent.remember("Likes Friday releases.", citations=[ref], kind="preference").ref
        )
    assert f"(outdated) {ref}" in memory.recall("When to deploy the kiosk?").text
    assert ref not in memory.using(threshold=0.0).step("new", [], "When to deploy the kiosk?").text


@pytest.mark.parametrize(
    "prompt", ["Why did the ledger export hang?", "ledger export hang", "fix the ledger export"]
)
def test_a_short_prompt_gets_its_answer_and_an_everyday_order_does_not(memory, prompt):
    busy(memory)
    Session(memory, "old").ask("Run the tests, and commit.").say("The tests pass. It is committed.")
    Session(memory, "older").ask("Look into the export.").say(
        "The ledger export hung because its cursor was never closed."
    )
    assert "cursor" in memory.step("new", [], prompt).text
    assert memory.step("other", [], "run the tests and commit").text == ""


@pytest.mark.parametrize("order", ["amend the last commit", "push to origin", "推送到远程"])
def test_a_chore_gets_nothing_even_where_its_words_are_rare(memory, order):
    busy(memory)
    Session(memory, "old").ask(f"Fix the ledger, then {order}.").say(f"It is fixed. Next: {order}.")
    assert memory.step("new", [], order).silence == "the prompt is routine"
    assert "ledger" in memory.recall(order).text


def test_deploying_is_no_chore(memory):
    Session(memory, "old").ask("Set up staging.").say("To deploy to staging, run `make stage-up`.")
    assert "stage-up" in memory.step("new", [], "deploy to staging").text


@pytest.mark.parametrize("holder", ["prompt", "reply", "command", "output", "failure"])
def test_the_only_event_with_a_word_comes_before_its_neighbours(memory, holder):
    def text(kind):
        return f"the {kind} of the oven" + (" quokka" if kind == holder else "")

    session = Session(memory, "old").ask(text("prompt")).run(text("command"), text("output"))
    session.fail("bake", text("failure")).say(text("reply"))
    assert "quokka" in memory.search("quokka")[0].text
