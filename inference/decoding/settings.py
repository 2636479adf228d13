"""How to decode, and which experiments to run while doing it."""

import math
from dataclasses import dataclass

from ..errors import InputError
from ..runtime.encode import Head, Lesions
from ..runtime.model import Architecture

STRATEGIES = ("beam", "sample", "paths", "virtual")
DEFAULT_BEAM = 4
MOST_BEAMS = 12
MOST_CANDIDATES = 100
LONGEST_PROMPT = 1000  # characters


@dataclass(frozen=True)
class Decoding:
    """The default is a beam search of width 4. `beam=1` is greedy."""

    beam: int | None = None
    strategy: str = "beam"
    top_n: int | None = None  # candidates considered by "sample" (10), "paths" and "virtual" (3)
    temperature: float = 1.0  # for "sample" and "virtual"
    seed: int | None = None  # for "sample"
    cache: bool = True
    bridge: float = 1.0  # a hybrid's bridge strength; at 0 it is its GPT alone
    mean_source: bool = False  # cross-attention sees only the mean of the encoder's states
    muted: frozenset[Head] = frozenset()  # (kind, layer, head), counted from 0
    prompt: str | None = None  # in place of the model's own; {text} stands for the sentence

    def __post_init__(self) -> None:
        object.__setattr__(self, "muted", frozenset(self.muted))
        if self.strategy not in STRATEGIES:
            raise InputError("The strategy must be one of: {names}.", names=", ".join(STRATEGIES))
        for name, most in ("beam", MOST_BEAMS), ("top_n", MOST_CANDIDATES):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, int) and 1 <= value <= most):
                raise InputError(
                    "{name} must be a whole number from 1 to {most}.", name=name, most=most
                )
        if not (math.isfinite(self.temperature) and self.temperature > 0):
            raise InputError("The temperature must be above 0.")
        if not 0 <= self.bridge <= 1:
            raise InputError("The bridge strength must be from 0 to 1.")
        if self.prompt is not None and (
            self.prompt.count("{text}") != 1 or len(self.prompt) > LONGEST_PROMPT
        ):
            raise InputError(
                "A prompt must hold {{text}} once, and at most {most} characters.",
                most=LONGEST_PROMPT,
            )
        for name, used, strategies in (
            ("beam", self.beam not in (None, 1), ["beam"]),
            ("top_n", self.top_n is not None, ["sample", "paths", "virtual"]),
            ("temperature", self.temperature != 1, ["sample", "virtual"]),
            ("seed", self.seed is not None, ["sample"]),
        ):
            if used and self.strategy not in strategies:
                raise InputError(
                    "{name} has no effect on the {strategy} strategy; it is for: {others}.",
                    name=name,
                    strategy=self.strategy,
                    others=", ".join(strategies),
                )
        if self.strategy == "paths" and self.width > MOST_BEAMS:
            raise InputError("At most {most} paths can run side by side.", most=MOST_BEAMS)

    @property
    def width(self) -> int:
        """How many candidates the strategy weighs at each step."""
        if self.strategy == "beam":
            return self.beam or DEFAULT_BEAM
        return self.top_n or (10 if self.strategy == "sample" else 3)

    @property
    def greedy(self) -> bool:
        return self.strategy == "beam" and self.width == 1

    @property
    def lesions(self) -> Lesions:
        return Lesions(self.mean_source, self.muted)

    @property
    def experimental(self) -> bool:
        """Whether the user is out to see what a change does, so that repair would hide it."""
        changed = self.bridge < 1 or bool(self.lesions) or self.prompt is not None
        return changed or self.strategy in ("sample", "virtual")

    def without_experiments(self) -> "Decoding":
        return Decoding(self.beam, self.strategy, self.top_n, self.temperature, self.seed)

    def check(self, architecture: Architecture) -> None:
        """Refuse what this model has no part for."""
        if self.bridge != 1 and architecture.style != "hybrid":
            raise InputError("Only a hybrid has a bridge.")
        if self.mean_source and "cross" not in architecture.heads:
            raise InputError("A GPT-style model has no cross-attention to cut.")
        for kind, layer, head in self.muted:
            layers, heads = architecture.heads.get(kind, (0, 0))
            if not (0 <= layer < layers and 0 <= head < heads):
                raise InputError("This model has no head {head}.", head=f"{kind}:{layer}:{head}")
