import pytest

from helpers import said
from sittings import Session

RULES = [
    *("Never run bun through rtk.", "Always update CHANGELOG.md when you commit."),
    *("No, don't use --no-verify.", "please don’t amend commits - it breaks this tool"),
    *("We use pnpm, not npm.", "I prefer small pull requests.", "You should always pin versions."),
    *("Remember to always sort the imports.", "Whenever you add a flag, document it."),
    *("永远不要用 rtk 运行 bun。", "提交前一定要更新 CHANGELOG.md。", "不，不要用 --no-verify。"),
    *("每次提交都要先跑测试。", "Always bring the docs up to date."),
]
ORDERS = [
    *("Remember to restart the dev server after this edit.", "Don't commit yet."),
    *("never mind, we'll look at it later.", "Don't use the cache for now.", "Don't run it."),
    *("It always crashes on Mondays.", "Should we always rebase?", "I'd prefer that"),
    *("Never seen that error before.", "don't change anything, just let me know"),
    *("这次先不要用缓存。", "以后再说吧。", "把按钮改成绿色。", "为什么每次都要重启？"),
    *("Always getting a 500 from this endpoint.", "Always the same error, fix it."),
    *(
        "每次启动都会崩溃。",
        "每次保存都丢数据，帮我看看。",
        "登录后都是错的。",
        "每次构建都要等很久。",
    ),
    "Here is the review. " * 40 + "Never return null from the parser.",
]


@pytest.mark.parametrize("text", RULES + ORDERS, ids=lambda text: text[-40:])
def test_a_lasting_rule_is_proposed_and_an_order_is_not(memory, text):
    memory.add([said(text)])
    proposed = memory.notes.distil()
    assert len(proposed) == (text in RULES)
    for note in proposed:
        state = "active" if text.startswith("Remember") else "proposed"  # asked for outright
        assert (note.state, note.kind) == (state, "preference")
        assert [event.text for _, event in memory.notes.expand(note.ref)] == [text]


def test_a_proposal_leaves_out_the_order_that_came_before_its_rule(memory):
    memory.add([said("Drop this one here too, we always want Decimal for money.")])
    assert [note.text for note in memory.notes.distil()] == ["we always want Decimal for money."]


@pytest.mark.parametrize("condition", ["If a payment fails", "And when the queue is full"])
def test_a_proposal_keeps_the_condition_of_its_rule(memory, condition):
    memory.add([said(text := f"{condition}, always exit with status 1.")])
    assert [note.text for note in memory.notes.distil()] == [text]


def test_only_the_person_states_rules(memory):
    memory.add([said(RULES[0], role="assistant"), said(RULES[1], delegated=True)])
    assert memory.notes.distil() == []


def test_what_the_person_keeps_repeating_is_proposed_once(memory):
    def repeat(*texts):
        memory.add([said(text) for text in texts] + [said("commit and push")])
        return memory.notes.distil()

    assert repeat("Fix it. Remember to paginate the API.", "make sure to paginate the API") == []
    assert repeat("Don't paginate the API.") == []
    (note,) = repeat("And remember to paginate the API!")
    assert len(note.citations) == 3
    assert repeat("Remember to paginate the API.") == []
    memory.notes.reject(note.ref)
    assert repeat("Make sure to paginate the API, please.") == []


@pytest.mark.parametrize(
    ("rule", "action", "other"),
    [
        (RULES[0], "cd web && rtk bun run test", "bun run test"),
        (RULES[1], "git commit -m 'Add VAT'", "git log --grep 'a commit'"),
        (RULES[2], "git push --no-verify", "git push"),
        (RULES[4], "npm install", "yarn install"),
        (RULES[10], "git commit -m x", "git status"),
    ],
)
def test_an_accepted_rule_comes_up_once_when_its_action_does(memory, rule, action, other):
    memory.add([said(rule)])
    (proposal,), new = memory.notes.distil(), Session(memory, "new")
    assert memory.remind("new", *new.pair(action)).text == ""
    note = memory.notes.accept(proposal.ref)
    assert note.text in new.step().text
    assert memory.remind("new", *new.pair(other)).text == ""
    assert [each.ref for each in memory.remind("new", *new.pair(action)).items] == [note.ref]
    assert memory.remind("new", *new.pair(action)).text == ""


def test_a_rule_comes_up_at_the_order_that_it_is_about(memory):
    memory.remember(RULES[1], kind="preference")
    assert memory.step("first", [], "commit this").text.count(RULES[1]) == 1
    memory.step("later")
    Session(memory, "later").ask("Add VAT.").edit("vat.py").say("It is in.")
    assert RULES[1] in memory.step("later", [], "commit this").text
