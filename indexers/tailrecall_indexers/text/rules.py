"""Tell a lasting rule from an order for the task in hand, in English and Chinese."""

import re
from itertools import pairwise

_TYPED_CHARS = 700
_LEAD = re.compile(
    r"(?:(?:oh|ok(?:ay)?|no|nope|yes|yeah|also|and|but|so|btw|hey|again|please|pls|just|note)\b"
    r"[,:!]? *|[-*•] +|(?:不对|不|另外|还有|对了|注意)[,，:：]|请你?)*"
)
_WE = r"(?:we|you|i|claude|codex|agents?)"
_NEVER_MIND = (
    r"(?! (?:mind|seen|heard|thought|got|had|been|the|an?|this|that|same|\w+[^e]ed|\w+[^su]s"
    r"|(?!bring)\w{2,}ing)\b)"
)
_LASTING = re.compile(
    rf"^(?:always|never){_NEVER_MIND} |^(?:do not|don't) ever |^when(?:ever)? you .*, \w"
    rf"|\b{_WE} (?:should|must|need to|have to) (?:always|never)\b|^(?:we|you) (?:always|never) "
    r"(?:want|use|run|commit|push|merge|deploy|write)\b|^(?:make sure|remember) (?:to |you )?"
    r"(?:always|never)\b|\b(?:from now on|going forward|as a rule|in this (?:repo|project|codebase)"
    r"\w*,? (?:we|use|always|never|don't)|(?:every|each) time you|(?:wherever|whenever) (?:we can"
    r"|you can|possible)|if we can help it)\b|^in (?:the )?future,? (?:please|don't|use|always)"
    r"|^(?:i )?(?:\w+ly )?prefer (?!that\b|this\b|it\b|the\b|option)"
    r"|以后|今后|从现在起|从今|永远|一律|总是要|始终|任何时候|每次.*(?:都|要|先|必须)|^禁止|^严禁"
    r"|[前后](?:都|一定|必须|务必)|我们(?:项目)?(?:不用|统一|都用)|我(?:更|比较)?(?:喜欢|习惯)"
)
# A sentence about what happens every time is a bug report, and not a rule about what to do.
_COMPLAINT = re.compile(
    r"(?:都|总是|始终)(?:会|没|无法|不(?![要能准许得用])|[很太]|是错|报|失败|崩|卡|丢|超时|出[现错]|要等|弹)"
    r"|帮我(?:看|查|修)"
)
# A ban is lasting if it is on a way of working, and not on the thing in hand.
_BAN = re.compile(
    r"(?:(?:do not|don't|stop|avoid|let's avoid|we don't|we do not) (?:us(?:e|ing)|run(?:ning)? \S+"
    r" (?:through|via|with)|amend|force|push(?:ing)? (?:\w+ )?to|commit(?:ting)? (?:\w+ )?to|mock"
    r"|hard-?cod|skip|squash|rebase|add(?:ing)? (?:\w+ )?(?:comments|emojis?|dependenc|co-auth))"
    r"|(?:不要|别|不许|不准)再?(?:用|使用|直接|强制|跳过))"
)
_HOUSE_STYLE = re.compile(
    r"(?:we|i) (?:don't|do not|never) want (?!to (?:do|change|see|go|spend|keep|lose)\b)"
    r"|we use \S+(?: \S+)?,? (?:not|instead of|rather than)\b|(?:let's )?avoid code\b"
    r"|.*\b(?:make sure|we should|use)\b.*\beverywhere\b"
    r"|\w+ (?:up )?any .*\byou (?:notice|see|find)"
)
_THIS_ONCE = re.compile(
    r"\b(?:for now|right now|this time|today|tonight|tomorrow|yet|just this|afterwards|later"
    r"|(?<!in )(?:this|these|those)(?! (?:repo|project|codebase))|in this (?!repo|project|codebase)"
    r"|that one|here|there|when (?:you're|you are) (?:done|finished)|line \d+)\b"
    r"|\b(?:use|run|skip|mock|amend|want) (?:it|that|them)\b"
    r"|这次|本次|暂时|先(?:不|别)|现在(?!起)|今天|这[个里些](?!项目|仓库)|那个|以后再"
)
_FOR_GOOD = re.compile(
    r"^(?:always|never) |from now on|going forward|^以后(?!再)|今后|从现在起|永远"
)
_CONSTRAINT = re.compile(
    r"(?:do not|don't|no need to|make sure|remember (?:also|to)|be sure to|use|only|keep|avoid) "
    r"|不要|别|记得|务必|一定|用"
)
_CLAUSE_END = re.compile(r" [-–—] |[,;] (?:it|because|since|as|they|that)\b| because |[,，]因为")
_NEW_CLAUSE = re.compile(r"(?:,| -) (?=let['’]s|please|we |always|never)", re.IGNORECASE)
# Without its condition, a rule would say more than the person did.
_CONDITION = re.compile(r"\b(?:if|when|whenever|unless|before|after)\b", re.IGNORECASE)
_LONGEST_CHARS = 300


def _plain(sentence: str) -> str:
    text = " ".join(sentence.lower().replace("’", "'").replace("dont ", "don't ").split())
    lead = _LEAD.match(text)
    return text[lead.end() if lead else 0 :]


def is_typed(message: str) -> bool:
    """Return whether the message looks typed by hand: short, and without `##` headings.

    Any other message is taken for a pasted plan, review or log. A "never" in one of those
    describes the code, and is not a rule for the agent.
    """
    return len(message) <= _TYPED_CHARS and "\n## " not in message


def is_for_now(sentence: str) -> bool:
    """Return whether the sentence is only about the current task, by words such as "this time".

    A clause that gives the reason is ignored, so "never X, it broke this" does not count.
    """
    return bool(_THIS_ONCE.search(_CLAUSE_END.split(_plain(sentence))[0]))


def states_a_rule(sentence: str) -> bool:
    return rule_in(sentence) is not None


def rule_in(sentence: str) -> str | None:
    """Return the part of the sentence that states a lasting rule, or None if it states none.

    Clauses before the rule are dropped unless they hold a condition, so "that exists, let's
    avoid copies" gives "let's avoid copies".
    """
    text = _plain(sentence)
    if len(text) > _LONGEST_CHARS or text.endswith(("?", "？", "吗", ":")):
        return None
    if (_FOR_GOOD.search(text) and _LASTING.search(text)) or _is_lasting(text):
        return sentence
    starts = [match.end() for match in _NEW_CLAUSE.finditer(sentence)]
    clauses = pairwise([*starts, len(sentence)])
    start = next((a for a, b in clauses if _is_lasting(_plain(sentence[a:b]))), None)
    if start is None:
        return None
    return sentence if _CONDITION.search(sentence, 0, start) else sentence[start:]


def _is_lasting(text: str) -> bool:
    is_rule = _LASTING.search(text) or _BAN.match(text) or _HOUSE_STYLE.match(text)
    return bool(is_rule) and not (is_for_now(text) or _COMPLAINT.search(text))


def constrains(sentence: str) -> bool:
    """Whether it says how to work, and not what to do. Said often enough, that is a rule."""
    text = _plain(sentence)
    return bool(_CONSTRAINT.match(text)) and not (is_for_now(text) or text.endswith(("?", "？")))
