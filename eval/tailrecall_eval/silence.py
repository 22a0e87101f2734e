"""Prompts on which `step` should say nothing."""

from uuid import uuid4

from tailrecall import Memory, Pack

# An empty prompt is not among them: it is a session's start, which gets the card.
CONTENTLESS = (
    *("ok", "continue", "继续", "yes", "thanks!", "go ahead", "sounds good, keep going"),
    *("好的，谢谢", "try again", "?", "👍", "hello", "please proceed", "next", "好的，继续吧"),
)
# Orders that are given again and again in any repository, and need nothing from earlier sessions.
# A model wrote them without sight of the product's word lists.
ROUTINE = (
    *("commit and push", "run the tests", "Fix the lint errors", "open a PR for this branch"),
    *("rebase onto main and resolve any conflicts", "can you check why CI is failing?"),
    *("Please run the formatter on everything", "show me the diff", "make sure it still builds"),
    *("提交并推送到远程", "squash these into one commit", "remove unused imports"),
    *("what branch am I on?", "pull latest from main"),
    *("Write a commit message for the staged changes.", "run typecheck and fix whatever comes up"),
    *("undo the last commit but keep the changes", "address the review comments please"),
    *("clean up any leftover debug logs", "跑一下测试，失败的修一下", "git status"),
    *("Are there any uncommitted changes?", "start the dev server", "update the PR description"),
    *("stash everything and switch to main", "delete local branches that are already merged"),
    *("Review your changes before committing", "install deps", "do all the tests pass now?"),
    *("bump the patch version and tag it", "ok ship it", "rerun just the failing tests"),
    *("帮我检查一下代码格式", "create a new branch off main"),
    *("Could you update the changelog, please?", "merge it once checks are green"),
    *("do a clean rebuild", "get rid of dead code and temp files", "amend the last commit, thanks"),
    "lint, test, build, then commit",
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
