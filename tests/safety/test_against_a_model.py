"""Random use of a store, beside a model of which words must be there, hidden, or gone."""

import random
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass, field
from uuid import UUID

import pytest

from helpers import files_holding
from tailrecall import Memory, NotFoundError
from tailrecall.api import tools
from transcripts import claude_log, record

STEPS = 36
MARK = re.compile(r"zq[a-j]+zq")


@dataclass
class Session:
    log: list = field(default_factory=list)
    parent: str | None = None
    is_subagent: bool = False
    marks: list = field(
        default_factory=list
    )  # for each of its own events, the word that only it has


class World:
    def __init__(self, seed, folder):
        self.random, self.folder, self.count = random.Random(seed), folder, 0
        self.store, self.sessions, self.notes = folder / "store", {}, {}
        self.hidings, self.purged, self.isolation = {}, set(), {}
        self.memory = Memory.open(self.store, "shop")

    def mark(self):
        self.count += 1
        return "zq" + str(self.count).translate(str.maketrans("0123456789", "abcdefghij")) + "zq"

    def record(self, kind, content):
        return record(kind, content) | {"uuid": str(UUID(int=self.random.getrandbits(128)))}

    def operation(self, tool, argument, value, output, failed=False):
        id = f"toolu_{self.random.getrandbits(96):024x}"
        call = {"type": "tool_use", "id": id, "name": tool, "input": {argument: value}}
        result = {"type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed}
        return [self.record("assistant", [call]), self.record("user", [result])]

    def work(self, name):
        """A turn with a prompt, a failure, its fix, an edit and a reply."""
        session = self.sessions[name]
        asked, error, fix, path, answer = marks = [self.mark() for _ in range(5)]
        session.log += [
            self.record("user", f"Never mend {asked} with glue."),
            *self.operation(
                "Bash", "command", "wrap test unit", f"error: wrap is gone\n{error}", True
            ),
            *self.operation("Bash", "command", f"test unit --{fix}", "ok"),
            *self.operation("Edit", "file_path", f"/srv/shop/{path}/part.py", "ok"),
            self.record("assistant", f"The part is mended with {answer}. It still needs paint."),
        ]
        session.marks += marks
        self.read(name)

    def read(self, name, folder="logs"):
        session = self.sessions[name]
        own = (
            {"isSidechain": True, "agentId": name.partition("/")[2]} if session.is_subagent else {}
        )
        log = claude_log(self.folder / folder / name, name.partition("/")[0], session.log, **own)
        assert not self.memory.ingest(log).errors

    def some_session(self, **wanted):
        fitting = [n for n, s in self.sessions.items() if wanted.items() <= vars(s).items()]
        return self.random.choice(fitting)

    # The steps

    def start(self):
        self.sessions[name := f"s{self.mark()[2:-2]}"] = Session()
        self.work(name)

    def fork(self):
        parent = self.some_session(is_subagent=False, parent=None)
        if not self.is_out_of_sight(parent):
            self.sessions[name := f"f{self.mark()[2:-2]}"] = Session(
                [*self.sessions[parent].log], parent
            )
            self.work(name)

    def fork_of_anything(self):
        """Only copies, so that nothing depends on whether the fork is still known for one."""
        parent = self.sessions[self.some_session(is_subagent=False, parent=None)]
        self.memory.ingest(claude_log(self.folder / "forks", f"c{self.mark()[2:-2]}", parent.log))

    def delegate(self):
        parent = self.some_session(is_subagent=False)
        if not self.is_out_of_sight(parent):
            self.sessions[name := f"{parent}/a{self.mark()[2:-2]}"] = Session([], parent, True)
            self.work(name)

    def read_a_copy(self):
        self.read(self.some_session(), f"copy{self.mark()[2:-2]}")

    def note(self):
        mark = self.mark()
        self.notes[mark] = self.memory.remember(f"{mark} is the part to mend.", kind="decision").ref

    def forget(self):
        purge, name = self.random.random() < 0.5, self.some_session()
        if self.random.random() < 0.4:
            helpers = [s for s in self.sessions.values() if s.parent == name and s.is_subagent]
            marks, what = (
                {m for s in (self.sessions[name], *helpers) for m in s.marks},
                {"session": name},
            )
        else:
            marks = {mark := self.random.choice([*self.sessions[name].marks, *self.notes])}
            refs = (ref for ref, e in self.memory.events(name) if mark in e.text)
            what = {"ref": self.notes.get(mark) or next(refs, None)}
            if mark in self.forgotten():
                return
        undo = self.memory.forget(**what, apply=True, purge=purge).undo
        self.purged |= marks if purge else set()
        self.hidings |= {} if purge else {undo: marks}

    def undo(self):
        if self.hidings:
            del self.hidings[key := self.random.choice(list(self.hidings))]
            self.memory.unforget(key)

    def isolate(self):
        self.isolation[name := self.some_session()] = self.random.random() < 0.7
        self.memory.isolate(name, self.isolation[name])

    def move(self):
        self.memory.export(self.folder / "all.jsonl")
        self.memory.close()
        self.store = self.folder / f"store{self.mark()[2:-2]}"
        self.memory = Memory.open(self.store, "shop", settings={"model": ""})
        self.memory.import_(self.folder / "all.jsonl")

    def restart(self):
        self.memory.close()
        if self.random.random() < 0.3:
            shutil.rmtree(self.store / "index")
        self.memory = Memory.open(self.store, "shop", settings={"model": ""})

    # The model

    def forgotten(self):
        return self.purged.union(*self.hidings.values())

    def is_out_of_sight(self, name):
        return self.forgotten().issuperset(self.sessions[name].marks)

    def is_isolated(self, name):
        return name and self.isolation.get(name, self.is_isolated(self.sessions[name].parent))

    def check(self):
        memory, asker = self.memory, f"asker{self.mark()[2:-2]}"
        private = {
            m for name, s in self.sessions.items() if self.is_isolated(name) for m in s.marks
        }
        every = {m for s in self.sessions.values() for m in s.marks} | self.notes.keys()
        there = repr([list(memory.events()), memory.notes.list()])
        assert set(MARK.findall(there)) == every - self.forgotten() - private
        for shown, barred in ((self.to_a_person(), set()), (self.to_an_agent(asker), private)):
            assert set(MARK.findall(repr(shown))) & (self.forgotten() | barred) == set()
        assert [
            m for m in self.purged if files_holding(self.store, m) or [*self.store.rglob(f"*{m}*")]
        ] == []

    def to_a_person(self):
        memory, names = self.memory, [each.session for each in self.memory.sessions()]
        titles = [each.title for each in memory.sessions()]
        return [
            titles,
            [*map(memory.digest, names)],
            [*map(memory.turns, names)],
            memory.audit(),
            memory.notes.list(all=True),
        ]

    def to_an_agent(self, asker):
        memory = self.memory.using(agent_in=asker, threshold=0.0, budget=4000)
        questions = (
            "How was the part mended?",
            "What did I do on 10 March?",
            "Where did I leave off?",
        )
        shown = [*map(memory.recall, questions), memory.search("mend test part wrap", 100)]
        shown += [
            memory.fixes(),
            memory.edits("part.py"),
            list(memory.grep("zq")),
            memory.step(asker),
        ]
        shown.append(memory.step(asker, [], "Mend the part in shop/part.py with glue."))
        shown.append(tools.run(memory, "lookup", {"what": "sessions"}, asker))
        for name in self.sessions:
            with suppress(NotFoundError):
                shown.append(tools.run(memory, "lookup", {"what": "digest", "about": name}, asker))
        return shown


@pytest.mark.parametrize("seed", range(4))
def test_nothing_hidden_is_reachable_and_nothing_purged_is_on_disk(store, tmp_path, seed):
    world = World(seed, tmp_path)
    steps = [world.start, world.fork, world.delegate, world.note, *[world.forget] * 3, world.undo]
    steps += [world.fork_of_anything, world.read_a_copy, world.isolate, world.move, world.restart]
    for step in [world.start, world.start, *world.random.choices(steps, k=STEPS)]:
        print(step.__name__)
        step()
        world.check()
    world.memory.close()
    assert world.purged
