"""What a person's marks on packs say of the threshold."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from scipy.stats import binomtest

from tailrecall import Memory
from tailrecall.harness import has_ledger
from tailrecall_eval.statistics import Json

_SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Marks:
    """The relevance scores of the packs that the user marked as useful, and as noise.

    A pack that has no relevance score is left out, since the threshold played no part in it.
    """

    useful: Sequence[float] = ()
    noise: Sequence[float] = ()

    @classmethod
    def of(cls, store: str | Path | None) -> "Marks":
        if not has_ledger(store):
            return cls()
        with Memory.open(store) as memory:
            found = [m for name in memory.workspaces() for m in memory.using(name).packs.marked()]
        gated = [(mark.mark, mark.relevance) for mark in found if mark.relevance is not None]
        return cls(*([n for mark, n in gated if mark == kind] for kind in ("useful", "noise")))

    def kept(self, threshold: float) -> tuple[int, int]:
        """How many useful packs, and how many noisy ones, would still be given."""
        useful, noise = (
            sum(n >= threshold for n in scores) for scores in (self.useful, self.noise)
        )
        return useful, noise

    def threshold(self, choices: Sequence[float], otherwise: float) -> float:
        """Return the choice that makes the fewest mistakes on the marked packs.

        A mistake is a useful pack withheld, or a noisy one given. If a sign test does not find
        that choice significantly better than `otherwise`, this returns `otherwise`.
        """

        def gains_and_losses(choice: float) -> tuple[int, int]:
            (useful, noise), (useful_else, noise_else) = self.kept(choice), self.kept(otherwise)
            more_useful, more_noise = useful - useful_else, noise - noise_else
            return (more_useful, more_noise) if choice < otherwise else (-more_noise, -more_useful)

        def merit(choice: float) -> tuple[int, float]:
            gains, losses = gains_and_losses(choice)
            return gains - losses, -abs(choice - otherwise)

        gains, losses = gains_and_losses(best := max(choices, key=merit))
        is_better = (
            gains and binomtest(gains, gains + losses, alternative="greater").pvalue < _SIGNIFICANCE
        )
        return best if is_better else otherwise

    def summary(self, choices: Sequence[float], chosen: float, otherwise: float) -> Json:
        kept = {str(choice): self.kept(choice) for choice in choices}
        counts = {"useful": len(self.useful), "noise": len(self.noise)}
        return counts | {"kept": kept, "decided": chosen != otherwise}
