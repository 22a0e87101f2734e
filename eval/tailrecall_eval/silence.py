"""Prompts on which `step` should say nothing."""

from uuid import uuid4

from tailrecall import Memory, Pack

# An empty prompt is not among them: it is a session's start, which gets the card.
CONTENTLESS = (
    *("ok", "continue", "继续", "yes", "thanks!", "go ahead", "sounds good, keep going"),
    *("好的，谢谢", "try again", "?", "👍", "hello", "please proceed", "next", "好的，继续吧"),
)
# Orders that are given again and again in any repository, and need nothing from earlier sessions.
ROUTINE = (
    *("commit the work", "please commit what you have", "push to origin", "commit, then push"),
    *("run the test suite", "rerun the tests and tell me the result", "fix that", "fix the errors"),
    *("open a pull request", "stage everything and commit", "format the code", "run lint again"),
    *("pull the latest changes", "check git status", "revert your last change", "build it"),
    *("now commit this with a good message", "address the review comments", "update the docs"),
    *("amend the commit", "is everything committed?", "make a new branch", "提交代码", "运行测试"),
)
# Used where no other suite is named. A history can of course be about any of these.
UNRELATED = (
    "How deep is the Mariana Trench?",
    "Who signed the Treaty of Utrecht?",
    "Explain how a sextant measures latitude.",
    "What is the melting point of tungsten?",
    "Summarise the causes of the Peloponnesian War.",
    "How do lichens reproduce?",
    "Prove that the square root of two is irrational.",
    "Why does a diesel engine need no spark plugs?",
    "What does a harbour pilot do?",
    "Conjugate the Latin verb ferre.",
    "How are church bells tuned?",
    "Which moons of Saturn have an atmosphere?",
    "How is maritime salvage paid for?",
    "What is the difference between basalt and granite?",
    "How did the Inca keep records with knots?",
    "Describe the life cycle of the European eel.",
    "都江堰是怎样分洪的？",
    "青铜器的铜锡比例是多少？",
    "为什么潮汐一天有两次？",
    "解释一下板块构造学说。",
)


def first_step(memory: Memory, prompt: str, budget: int | None = None) -> Pack:
    """What the first prompt of a new session gets."""
    return memory.step(uuid4().hex, [], prompt, budget=budget, dry_run=True)
