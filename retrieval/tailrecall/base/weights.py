"""The fitted numbers. docs/evaluation.md gives the command that reproduces them."""

from pydantic import BaseModel, ConfigDict


class Weights(BaseModel):
    """An event's score is the sum of its signals, each times its weight."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    # How it matches
    words: float = 1.77  # BM25 of its best passage, as a share of the best of all
    coverage: float = 2.33  # the share of the query's rare terms that it, or its neighbours, hold
    meaning: float = 1.93  # how near its best highlight's cosine is to the best of all
    long_query: float = 1.09  # meaning less words, the more so the longer the query
    generic: float = -0.32  # it is close to the average of everything archived
    # What surrounds it
    window: float = 0.81  # each term's best match within two events either side
    answers: float = 1.92  # how well the event before it matches, if that one asks a question
    nearby: float = 0.72  # the best match among the two events either side
    session: float = 2.87  # a soft maximum of the matches in its session
    own_file: float = 7.0  # in a step: a file's text that this session has lost from view
    own_recent: float = 2.0  # in a step: how lately this session lost it
    # Who and when the query names
    speaker: float = 2.03  # its speaker, by name
    pronoun: float = 1.83  # its role: "you" for the assistant, or else "I" for a person
    date: float = 2.37  # its date
    # What kind of event it is
    note: float = 2.0  # someone thought it worth keeping
    person: float = 1.26  # a person said it
    timed: float = 0.49  # it says when something happened
    opening: float = 1.08  # it comes early in its session
    short: float = -0.32  # how far it is below 300 characters, on a log scale
    long: float = -1.14  # how far it is above, up to 900
    asks: float = -0.97  # it is little more than a question


class Gate(BaseModel):
    """A logistic model of whether an event bears on a prompt at all."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    bias: float = -8.0
    closeness: float = 19.9
    coverage: float = 7.0
    bias_without_vector: float = -5.1
    coverage_without_vector: float = 10.3


class Outcomes(BaseModel):
    """In a history of work, an excerpt's score is the sum of these, each times its weight."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    # How it and its surroundings match, each as a share of the best of all
    only_here: float = 4.0  # the rarity of the query's terms that it holds and no prose does
    passage_words: float = 1.29  # BM25 of its passage
    passage_meaning: float = 1.19
    event_meaning: float = 1.15  # of the closest passage in its event
    turn_words: float = 1.03  # BM25 of the best prose in its turn
    turn_outputs: float = 1.16  # the same, with the turn's calls and results
    turn_prompt: float = 0.9  # BM25 of its turn's prompt
    session_words: float = 0.51  # a soft maximum of BM25 in its session
    session_meaning: float = 1.43
    on_the_day: float = 1.08  # the query names its date
    # How it stands to the other matches
    echoed: float = 2.0  # they share rare terms with it that the query lacks
    overtaken: float = -0.6  # the share of them that came later
    # What kind of text it is
    concludes: float = 0.74  # it is in its turn's last reply
    aside: float = -1.16  # it is in a report, a written page or a failure
    raw: float = -2.5  # it is in any other call or result
    is_note: float = 2.5
    depth: float = -1.36  # how far into its event it stands, on a log scale
    length: float = 0.79  # how far it is below 200 characters, on a log scale
    leads_on: float = -0.61  # it asks, or only introduces what comes next
    explains: float = 0.32  # it has a word such as "because"
    heading: float = 0.23


class Bearing(BaseModel):
    """Logistic models of whether a history of work has something to add to a prompt.

    dwelling: how often one turn comes back to the prompt's rare terms
    excerpt_coverage: the share of those terms that one excerpt holds
    nearness, lead: how close the best excerpts are in meaning, and the best session beside others
    best_words, best_score: the best BM25 of any prose, and the best excerpt's score
    mean_rarity, top_rarity: how rare the prompt's terms are here
    commonplace: how far the prompt is below ten terms, unless one of them is rare
    verbosity: how far it is above
    """

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    with_vectors: dict[str, float] = {
        "bias": -9.8,
        "dwelling": 5.7,
        "excerpt_coverage": 6.4,
        "nearness": 6.7,
        "lead": 8.9,
        "commonplace": -3.4,
        "verbosity": -7.3,
    }
    words_alone: dict[str, float] = {
        "bias": -12.9,
        "dwelling": 4.5,
        "excerpt_coverage": 6.7,
        "best_words": 2.3,
        "best_score": 6.7,
        "mean_rarity": -6.4,
        "top_rarity": 2.1,
        "commonplace": -3.2,
        "verbosity": -10.1,
    }
    in_view: float = -8.0  # how nearly what the model can see matches as well as the history does


class LikelyFiles(BaseModel):
    """For a new task, a file's score is the sum of these, each times its weight."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    turns_alike: float = 0.7  # how well the turns that changed it match the task
    sessions_alike: float = 1.43  # the same for whole sessions
    edits_alike: float = 0.82  # the same for the text of its edits
    lately: float = 0.75  # how often it was changed in the last few turns
    often: float = 1.42  # the same, over the last few dozen
    on_branch: float = 2.03  # how lately it was changed on the task's branch
    named: float = 3.98  # the task names it
    name_words: float = 1.75  # the task has the words of its name


# Signals that are switched off together in an ablation, or scaled together in tuning.
FAMILIES = {
    "words": ("words", "coverage"),
    "meaning": ("meaning", "long_query", "generic"),
    "neighbours": ("window", "answers", "nearby"),
    "session": ("session",),
    "own session": ("own_file", "own_recent"),
    "speaker": ("speaker", "pronoun"),
    "date": ("date",),
    "kind of event": ("note", "person", "timed", "opening", "short", "long", "asks"),
}
OUTCOME_FAMILIES = {
    "words": ("only_here", "passage_words"),
    "meaning": ("passage_meaning", "event_meaning"),
    "neighbours": ("turn_words", "turn_outputs", "turn_prompt", "echoed"),
    "session": ("session_words", "session_meaning"),
    "date": ("on_the_day", "overtaken"),
    "kind of event": (
        "concludes",
        "aside",
        "raw",
        "depth",
        "length",
        "leads_on",
        "explains",
        "heading",
    ),
}
