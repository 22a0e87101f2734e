"""Have the user's model write lessons, and ask for their consent to that."""

import sys
from argparse import ArgumentParser, Namespace
from datetime import timedelta
from typing import TYPE_CHECKING

from tailrecall.base.locations import store_folder
from tailrecall.cli.agents import agents_session
from tailrecall.cli.command import Command, count, one_line, open_memory, show, warn
from tailrecall_indexers.core import InputError, LimitError, TailrecallError

if TYPE_CHECKING:
    from tailrecall.memory import Memory

_ANSWER_TOKENS = 500  # the length of the model's answer for a typical session
_SAMPLE = 40  # about how many sessions are sampled to estimate the cost of all
_FAILURES_IN_A_ROW = 3
_CONSENT = """\
tailrecall can have your own model write each session's lessons: your rules, what failed, and what
is open. That finds far more of what you would have to say again. It spends your quota: about
{history:,} tokens for your history if you run `tailrecall learn`, and {day:,} on a day of work,
with a cap of {cap:,} a day.
A session goes, redacted, only to the host that had it. Turn this on? [y/N] """


def _arguments(parser: ArgumentParser) -> None:
    parser.add_argument("sessions", metavar="SESSION", nargs="*", help="default: all, newest first")
    choice = parser.add_mutually_exclusive_group()
    text = "let each session's own host write its lessons, from now on"
    choice.add_argument("--on", action="store_true", help=text)
    choice.add_argument("--off", action="store_true", help="stop that")
    choice.add_argument(
        "--dry-run", action="store_true", help="estimate the tokens, and send nothing"
    )


def estimate(memory: "Memory", workspaces: list[str]) -> dict[str, int]:
    """Estimate the tokens needed for the sessions that no model has read, and for a day's work.

    The sessions in a day are averaged over the days that had any, in the last 30 days of history.
    """
    waiting = [
        (project, name)
        for project in map(memory.using, workspaces)
        for name in project.notes.writer.waiting()
    ]
    sample = waiting[:: len(waiting) // _SAMPLE + 1]
    tasks = (project.notes.writer.prepare(name) for project, name in sample)
    usual = sum(task.tokens + _ANSWER_TOKENS for task in tasks if task) / (len(sample) or 1)
    ends = [summary.last for name in workspaces for summary in memory.using(name).sessions()]
    recent = [end.date() for end in ends if end > max(ends) - timedelta(days=30)]
    a_day = (usual or 6 * _ANSWER_TOKENS) * (len(recent) / len(set(recent)) if recent else 4)
    return {
        "sessions": len(waiting),
        "history": int(round(usual * len(waiting), -3)),
        "day": int(round(a_day, -3)),
    }


def ask_for_consent(args: Namespace, memory: "Memory", workspaces: list[str]) -> bool:
    """Ask whether hosts' models may write lessons, and return the answer.

    Only a person at a terminal is asked. The answer is saved in the settings, so that `install`
    asks only once.
    """
    from tailrecall.base.settings import save_settings

    if not (sys.stdin.isatty() and agents_session() is None):
        return False
    cap = memory.settings.distillation.daily_tokens
    question = _CONSENT.format(**estimate(memory, workspaces), cap=cap)
    print(question, end="", file=sys.stderr, flush=True)
    agrees = sys.stdin.readline().strip().lower() in ("y", "yes")
    save_settings(store_folder(args.store), {"distillation": {"by_hosts": agrees}})
    return agrees


def learn(args: Namespace) -> int:
    from tailrecall.base.settings import save_settings

    if args.on or args.off:
        save_settings(store_folder(args.store), {"distillation": {"by_hosts": args.on}})
        said = "Each new session's host now writes its lessons. `tailrecall learn` does the past."
        show(args, {"by_hosts": args.on}, said if args.on else "No host writes lessons any more.")
        return 0
    with open_memory(args) as memory:
        if args.dry_run:
            found = estimate(memory, [memory.workspace])
            said = f"About {found['history']:,} tokens for {count(found['sessions'], 'session')}"
            show(args, found, f"{said}, and {found['day']:,} on a day of work.")
            return 0
        if memory.settings.distillation.has_a_model:
            return _write(args, memory)
        if ask_for_consent(args, memory, [memory.workspace]):
            return _write(args, memory.using(distillation={"by_hosts": True}))
    raise InputError(
        "no model may read your sessions yet: run `tailrecall learn --on`, or name one in "
        "[[distillation.endpoints]]"
    )


def _write(args: Namespace, memory: "Memory") -> int:
    """Write the sessions' lessons. Progress is saved, so another run resumes after this one."""
    from tailrecall.api.lessons import learned_json
    from tailrecall.notes.lessons import Learned

    writer, learned, failures, in_a_row = memory.notes.writer, Learned(), 0, 0
    wanted = [memory.session(session).session for session in args.sessions] or writer.waiting()
    sessions = wanted if args.sessions else list(filter(writer.can_write, wanted))
    if left := len(wanted) - len(sessions):
        warn(
            f"{count(left, 'session')} can be read only by an endpoint, "
            "or by `/tailrecall learn` in DeepSeek Harness"
        )
    for number, session in enumerate(sessions, 1):
        try:
            learned.add(new := writer.write(session))
            warn(
                f"{number} of {len(sessions)}: {count(len(new.notes), 'lesson')} "
                f"from {session[:20]}"
            )
            in_a_row = 0
        except TailrecallError as error:
            warn(f"{number} of {len(sessions)}: {error}")
            failures, in_a_row = failures + 1, in_a_row + 1
            if isinstance(error, LimitError) or in_a_row == _FAILURES_IN_A_ROW:
                break
    lines = [f"{note.ref}  {note.kind}: {one_line(note.text, 200)}" for note in learned.notes]
    lines.append(
        f"Learned {count(len(learned.notes), 'lesson')}; "
        f"{len(learned.repeated):,} were known already."
    )
    lines += [f"Discarded {number:,}: {why}." for why, number in learned.discarded.items()]
    show(args, learned_json(learned), "\n".join(lines))
    return 1 if failures else 0


COMMANDS = [
    Command(
        "learn",
        "Notes",
        "have your model write the sessions' lessons",
        learn,
        _arguments,
        for_persons=True,
    )
]
