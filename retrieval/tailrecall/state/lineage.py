"""Which session came from which. Isolation, forgetting, notes and recall all ask here."""

from collections import defaultdict
from collections.abc import Iterable

from tailrecall_indexers.ledger import SessionFacts


class Lineage:
    def __init__(self, children: Iterable[SessionFacts] = ()) -> None:
        self._facts = {facts.session: facts for facts in children}
        self._subagents = defaultdict[str | None, list[str]](list)
        for facts in self._facts.values():
            if facts.relation == "subagent":
                self._subagents[facts.parent].append(facts.session)

    @property
    def children(self) -> Iterable[str]:
        """All sessions that have a parent."""
        return self._facts.keys()

    def ancestors(self, session: str, *, forks_only: bool = False) -> list[str]:
        """Return the session, its parent, and so on.

        With `forks_only`, stop at a subagent: a fork shares its parent's past, and a subagent does
        not.
        """
        names = [session]
        while (facts := self._facts.get(names[-1])) and facts.parent not in (None, *names):
            if forks_only and facts.relation != "fork":
                break
            names.append(str(facts.parent))
        return names

    def with_subagents(self, sessions: Iterable[str]) -> list[str]:
        """The sessions, and all that worked for them at any depth."""
        names = list(dict.fromkeys(sessions))
        for name in names:
            names += [
                subagent for subagent in self._subagents.get(name, ()) if subagent not in names
            ]
        return names

    def family(self, session: str) -> list[str]:
        """Return the session, its ancestors, and all their subagents.

        These are the sessions whose events this session may see even if they are isolated.
        """
        return self.with_subagents(self.ancestors(session))
