"""Prompts on which `step` should say nothing."""

from uuid import uuid4

from tailrecall import Memory

CONTENTLESS = (
    *("", "ok", "continue", "继续", "yes", "thanks!", "go ahead", "sounds good, keep going"),
    *("好的，谢谢", "try again", "?", "👍", "hello", "please proceed", "next", "好的，继续吧"),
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


def injects(memory: Memory, prompt: str) -> bool:
    """Whether the first prompt of a new session gets a pack."""
    return bool(memory.step(uuid4().hex, [], prompt).text)
