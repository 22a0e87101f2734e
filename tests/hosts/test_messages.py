import asyncio
import copy
import pickle
import subprocess
import sys
import threading

import pytest

from helpers import ROOT, archived, operations, said
from tailrecall import (
    Event,
    InputError,
    Memory,
    Settings,
    TailrecallError,
    with_recall,
    with_recall_async,
)
from tailrecall.session import conversations

FACT = "The billing gateway listens on port 8417."
ASK = {"role": "user", "content": "Which port does the billing gateway listen on?"}
REPLY = {"role": "assistant", "content": "Let me see."}


def openai(n, output):
    call = {
        "id": f"c{n}",
        "type": "function",
        "function": {"name": "sh", "arguments": f'{{"cmd": "x{n}"}}'},
    }
    return [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": f"c{n}", "content": output},
    ]


def anthropic(n, output):
    call = {"type": "tool_use", "id": f"c{n}", "name": "sh", "input": {"cmd": f"x{n}"}}
    result = {
        "type": "tool_result",
        "tool_use_id": f"c{n}",
        "content": [{"type": "text", "text": output}],
    }
    return [{"role": "assistant", "content": [call]}, {"role": "user", "content": [result]}]


@pytest.mark.parametrize("style", [openai, anthropic])
def test_the_pack_is_at_the_tail_and_earlier_messages_are_untouched(memory, style):
    with_recall(memory, "one", [{"role": "user", "content": "Look."}, *style(1, FACT)])
    messages = [{"role": "system", "content": "Be brief."}, ASK]
    before = copy.deepcopy(messages)
    sent = with_recall(memory, "two", messages)
    assert messages == before
    assert all(a is b for a, b in zip(messages, sent[:-1], strict=True))
    assert FACT in sent[-1]["content"]
    assert with_recall(memory, "two", [*sent, REPLY, ASK]) == [*sent, REPLY, ASK]
    assert [event.role for event in archived(memory)[3:]] == ["user", "assistant", "user"]


def test_a_pack_that_the_host_did_not_keep_is_given_again(memory):
    memory.add([said(FACT)])
    assert with_recall(memory, "s", [ASK]) == with_recall(memory, "s", [ASK]) != [ASK]
    assert FACT in with_recall(memory, "s", [ASK, REPLY, ASK])[-1]["content"]


def test_what_the_host_trimmed_away_can_be_recalled(memory):
    messages = [{"role": "user", "content": FACT}, REPLY, ASK]
    assert with_recall(memory, "s", messages) == messages
    assert FACT in with_recall(memory, "s", messages[1:])[-1]["content"]
    assert len(archived(memory)) == 3


@pytest.mark.parametrize("style", [openai, anthropic])
def test_cooling_swaps_results_and_switching_off_brings_them_back(memory, style):
    outputs = [event.text for event in operations("s", 16) if event.role == "tool"]
    whole = [{"role": "user", "content": "Go."}]
    memory.cooling("s", True)
    messages = list(whole)
    for n, output in enumerate(outputs):
        whole += style(n, output)
        messages = with_recall(memory, "s", [*messages, *style(n, output)], budget=0)
    assert str(messages).count("tailrecall receipt") == 10
    assert len(archived(memory)) == len(whole)
    memory.cooling("s", False)
    assert with_recall(memory, "s", messages) == whole


def test_a_malformed_message_is_named(memory):
    with pytest.raises(TailrecallError, match=r"messages\[1\]"):
        with_recall(memory, "s", [ASK, {"content": "no role"}])


def test_the_example_runs():
    script = ROOT / "examples/python_host.py"
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert "> The staging server listens on port 8417." in done.stdout


def gemini(n, output):
    call, result = (
        {"name": "sh", "args": {"cmd": f"x{n}"}},
        {"name": "sh", "response": {"result": output}},
    )
    return [
        {"role": "model", "parts": [{"text": "Hm.", "thought": True}, {"function_call": call}]},
        {"role": "user", "parts": [{"functionResponse": result}]},
    ]


def bedrock(n, output):
    call = {"toolUseId": f"c{n}", "name": "sh", "input": {"cmd": f"x{n}"}}
    result = {"toolUseId": f"c{n}", "content": [{"text": output}]}
    return [
        {"role": "assistant", "content": [{"toolUse": call}]},
        {"role": "user", "content": [{"toolResult": result}]},
    ]


@pytest.mark.parametrize(("style", "key"), [(gemini, "parts"), (bedrock, "content")])
def test_other_providers_messages_are_archived_and_get_a_pack_in_their_shape(memory, style, key):
    with_recall(memory, "one", [{"role": "user", key: [{"text": "Look."}]}, *style(1, FACT)])
    found = [(event.role, event.text, event.target) for event in archived(memory)]
    assert found == [("user", "Look.", None), ("assistant", "cmd: x1", "x1"), ("tool", FACT, "x1")]
    sent = with_recall(memory, "two", [{"role": "user", key: [{"text": ASK["content"]}]}])
    ((block,),) = (each[key] for each in sent[1:])
    assert block.keys() == {"text"} and FACT in block["text"]
    assert with_recall(memory, "two", sent) == sent


@pytest.mark.parametrize(
    "message", [{"role": "user", "message": "Hi."}, {"role": "user", "content": [{"words": "Hi."}]}]
)
def test_a_message_of_an_unknown_shape_is_refused(memory, message):
    with pytest.raises(TailrecallError, match=r"messages\[1\]"):
        with_recall(memory, "s", [ASK, message])
    assert archived(memory) == []


@pytest.mark.parametrize("forms", [["It is", "It is 8417."], ["8400.", "8417.", "8400."]])
def test_a_regenerated_or_half_streamed_reply_replaces_its_earlier_form(memory, forms):
    for text in forms:
        with_recall(memory, "s", [ASK, {"role": "assistant", "content": text}])
        memory.step("t", [Event("t", "reply", "assistant", text)] if len(forms) == 2 else [])
        assert [event.text for _, event in memory.events("s")] == [ASK["content"], text]
    assert [event.text for _, event in memory.events("t")] == forms[1:] * (len(forms) == 2)


def test_a_reply_that_the_host_only_trimmed_away_stays(memory):
    def say(*texts):
        return [{"role": ("assistant", "user")[n % 2], "content": t} for n, t in enumerate(texts)]

    with_recall(memory, "s", [ASK, *say("One.", "And?")])
    with_recall(memory, "s", [ASK, *say("Two.", "So?")])
    assert len(archived(memory)) == 5


GATEWAY = "The ledger gateway listens on port 8417."
ASKED = {"role": "user", "content": "Which port does the ledger gateway listen on?"}


def test_the_result_has_the_pack_or_the_reason_for_silence(memory):
    memory.add([said(GATEWAY)])
    shown = asyncio.run(with_recall_async(memory, "s", [ASKED], timeout=60))
    assert shown == [ASKED, {"role": "user", "content": shown.pack.text}]
    assert shown.pack.items[0].text == GATEWAY
    assert type(pickle.loads(pickle.dumps(shown))) is list
    quiet = with_recall(memory, "s", [*shown, {"role": "user", "content": "ok"}])
    assert (quiet.pack.text, quiet.pack.silence) == ("", "the prompt is routine")


def test_after_its_timeout_the_host_goes_on_and_nothing_counts_as_given(memory):
    memory.add([said(GATEWAY)])
    release = threading.Event()
    stuck = memory.using(count_tokens=lambda text: release.wait(60) and len(text) // 4)

    async def ask():
        shown = await with_recall_async(stuck, "s", [ASKED], timeout=0.05)
        release.set()
        return shown

    shown = asyncio.run(ask())  # which also waits for the thread
    assert (shown, shown.pack.silence) == ([ASKED], "the time ran out")
    assert [each.text for each in archived(memory)] == [GATEWAY, ASKED["content"]]
    assert GATEWAY in with_recall(memory, "s", [ASKED]).pack.text


def test_only_new_messages_are_read_unless_an_old_one_has_changed(memory, monkeypatch):
    read = []
    reading = conversations.read_record
    monkeypatch.setattr(
        conversations, "read_record", lambda *given: read.append(given[2]) or reading(*given)
    )
    messages = []
    for n in range(20):
        messages = with_recall(memory, "s", [*messages, {"role": "user", "content": f"ok {n}"}])
        messages.append({"role": "assistant", "content": f"Half of reply {n}"})
    messages = with_recall(memory, "s", messages)
    assert read == list(range(40))
    messages[-1]["content"] += ", and the rest."
    with_recall(memory, "s", messages)
    assert [each.text for each in archived(memory)[-2:]] == [
        "ok 19",
        "Half of reply 19, and the rest.",
    ]


def test_a_deadline_in_1970_is_refused_and_settings_can_be_an_object(memory, store):
    with pytest.raises(InputError, match="give timeout"):
        memory.step("s", [], "Which port?", deadline=0.5)
    assert memory.step("s", [], "Which port?", timeout=1e-9).silence == "the time ran out"
    with Memory.open(store, settings=Settings(budget=300)) as opened:
        assert (opened.settings.budget, opened.settings.model) == (300, "")
