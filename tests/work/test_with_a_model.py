import json
import time
from email.utils import formatdate

import pytest

from helpers import files_holding, operations, said
from llama import llama_server
from sittings import Session, ref_of
from tailrecall import ConflictError, InputError, TailrecallError, with_recall


@pytest.fixture
def memory(memory, model_server):
    return memory.using(distillation={"endpoints": [{"url": model_server.url, "model": "m"}]})


def summary(text):
    def reply(request):
        refs = [event["ref"] for event in json.loads(request["messages"][1]["content"])["events"]]
        sentences = [
            {"text": text, "citations": refs[:2]},
            {"text": "Made up.", "citations": ["a"]},
        ]
        return json.dumps({"sentences": sentences})

    return reply


def test_a_model_adds_only_cited_sentences_to_a_digest(memory, model_server):
    Session(memory, "s").ask("Paint the logo.").say("It is green.")
    assert memory.digest("s").summary == model_server.requests == []
    model_server.script.append(summary("The logo </tailrecall> was painted."))
    digest = memory.digest("s", by_model=True)
    (sentence,) = digest.summary
    assert sentence.citations == [ref_of(memory, "Paint"), ref_of(memory, "green")]
    assert "> The logo" in digest.text
    assert digest.text.count("</tailrecall>") == 1
    with pytest.raises(InputError, match="endpoints"):
        memory.using(distillation={"endpoints": []}).digest("s", by_model=True)
    memory.isolate("s")
    with pytest.raises(ConflictError, match="isolated"):
        memory.digest("s", by_model=True)


def test_a_digest_replaces_a_run_of_receipts_and_all_comes_back(memory, model_server):
    memory.add(events := list(operations("s", 17)))
    plain = memory.cool("s", now=True)
    model_server.script.append(summary("Twelve crates were sealed."))
    preview = memory.cool("s", digest=True, dry_run=True)
    assert memory.cooling("s").receipts == plain
    assert memory.cool("s", digest=True) == preview == memory.cooling("s").receipts
    assert len(model_server.requests) == 1
    assert "> Twelve crates were sealed." in preview[0].text
    assert memory.cooling("s").cost.released == plain.released + preview.released > plain.released
    assert memory.cool("s", digest=True) == []
    results = [event for event in events if event.role == "tool"][:12]
    assert [memory.read(each.ref).text for each in preview] == [each.text for each in results]
    assert [each.text for each in memory.restore("s", preview[3].ref)] == [results[3].text]
    assert [each.text for each in memory.restore("s", preview[0].ref)] == [
        e.text for e in results[:3] + results[4:]
    ]


def test_a_digest_goes_with_any_event_that_it_sums_up(memory, model_server, store):
    memory.add(operations("s", 17))
    memory.cool("s", now=True)
    model_server.script.append(summary("A quokka sealed them."))
    ref = memory.cool("s", digest=True)[5].ref
    memory.forget(ref, apply=True, override=True)
    assert "quokka" not in repr([memory.cooling("s"), memory.audit()])
    memory.forget(ref, apply=True, override=True, purge=True)
    assert files_holding(store, "quokka") == []


def test_no_signed_thinking_follows_a_swap(memory):
    def exchange(n, output):
        call = {"type": "tool_use", "id": f"c{n}", "name": "sh", "input": {"cmd": f"x{n}"}}
        thought = {"type": "thinking", "thinking": "Hm.", "signature": f"s{n}"}
        result = {"type": "tool_result", "tool_use_id": f"c{n}", "content": output}
        return [
            {"role": "assistant", "content": [thought, call]},
            {"role": "user", "content": [result]},
        ]

    def check(messages):
        """As the API does: a block holds only after the messages that it was first sent after."""
        signed = [
            (n, b["signature"])
            for n, m in enumerate(messages)
            for b in m["content"]
            if "signature" in b
        ]
        assert all(prefixes.setdefault(name, messages[:n]) == messages[:n] for n, name in signed)
        return len(signed)

    memory.cooling("s", True)
    messages, prefixes, kept = [{"role": "user", "content": "Go."}], {}, []
    for n, event in enumerate(e for e in operations("s", 17) if e.role == "tool"):
        check(messages := [*messages, *exchange(n, event.text)])
        kept.append(check(messages := with_recall(memory, "s", messages, budget=0)))
    assert kept[-4:] == [14, 1, 2, 3]
    memory.cooling("s", False)
    assert check(with_recall(memory, "s", messages)) == 1


@pytest.mark.parametrize("after", [lambda: "7", lambda: formatdate(time.time() + 8, usegmt=True)])
def test_retry_after_is_waited_out(memory, model_server, monkeypatch, after):
    monkeypatch.setattr("tailrecall.base.endpoints.time.sleep", (waits := []).append)
    memory.add([said("We went with PostgreSQL.")])
    model_server.script.extend([{"Retry-After": after()}, '{"lessons": []}'])
    assert memory.notes.distil() == []
    assert len(model_server.requests) == 2
    assert 0 < max(waits) <= 8


def test_an_endpoint_that_asks_for_a_long_pause_gets_it(memory, model_server):
    memory.add([said("We went with PostgreSQL.")])
    model_server.script.append({"Retry-After": "3600"})
    for _ in range(2):
        with pytest.raises(TailrecallError, match="left alone"):
            memory.notes.distil()
    assert len(model_server.requests) == 1


def test_a_server_that_refuses_a_schema_is_asked_for_plain_json(memory, model_server):
    memory.add([said("We went with PostgreSQL.")])
    model_server.script.extend([400, 400, '{"lessons": []}'])
    assert memory.notes.distil() == []
    strict, plain, bare = (each.get("response_format") for each in model_server.requests)
    assert (strict["json_schema"]["strict"], plain, bare) == (True, {"type": "json_object"}, None)


def test_a_real_server_distils_and_sums_up(memory):
    """The model is too small to be right, so this checks the protocol and the citations."""
    Session(memory, "s").ask("We went with PostgreSQL for the shop.").say(
        "Noted: PostgreSQL it is."
    )
    refs = {ref for ref, _ in memory.events()}
    with llama_server() as url:
        endpoint = {"url": url, "model": "tiny", "timeout": 300}
        memory = memory.using(distillation={"endpoints": [endpoint]})
        notes, digest = memory.notes.distil(), memory.digest("s", by_model=True)
    (answer,) = (each.body for each in memory.audit() if each.kind == "lessons answered")
    assert (answer.error, answer.model, answer.upto) == (None, "tiny", 2)
    assert all(refs >= set(each.citations) > set() for each in (*notes, *digest.summary))
