"""The fitted numbers. docs/evaluation.md gives the command that reproduces them."""

from pydantic import BaseModel, ConfigDict


class Weights(BaseModel):
    """An event's score is the sum of its signals, each times its weight."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    words: float = 0.3  # BM25 of its best passage
    terms: float = 0.2  # each query term's best match anywhere in it
    meaning: float = 0.6  # cosine of its best highlight
    window: float = 0.4  # each term's best match within two events either side
    previous: float = 0.1  # how well the event before it matches
    answers: float = 0.3  # the same, where that event asks a question
    following: float = 0.1  # how well the event after it matches
    nearby: float = 0.1  # the better of the events two away
    session: float = 0.3  # the best match in its session
    session_terms: float = 0.2  # each term's best match anywhere in its session
    speaker: float = 1.5  # the query names its speaker
    date: float = 2.0  # the query names its date
    person: float = 0.5  # a person said it
    length: float = 0.2
    asks: float = -0.2  # it ends in a question
    generic: float = -0.1  # it is close to the average of everything archived


class Gate(BaseModel):
    """A logistic model of whether an event bears on a prompt at all."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    bias: float = -9.0
    closeness: float = 14.0
    coverage: float = 6.0
    bias_without_vector: float = -4.0
    coverage_without_vector: float = 9.0


# Signals that are switched off together in an ablation, or scaled together in tuning.
FAMILIES = {
    "words": ("words", "terms"),
}
