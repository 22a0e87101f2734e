"""Words that say nothing about what to look for. They are indexed, and left out of queries."""

from tailrecall_indexers.text.analysis import vocabulary

_ENGLISH = """
a about after again all also am an and any are as at be because been before being between both but
by can could d did do does doing don done during each for from get had has have having he her here
hers him his how i if in into is it its just ll m me might more most much must my no nor not of off
on once only or other our ours out over re rid s same shall she should so some such t than that the
their theirs them then there these they this those through to too until up us ve very was we were
what when where which while who whom whose why will with would you your yours
"""
_CHINESE = """
的 了 是 在 我 你 他 她 它 们 这 那 有 和 与 就 都 也 还 很 吗 呢 吧 啊 呀 哦 嗯 么 个 一 不 要 会
把 被 给 对 从 到 说 请 帮 下 什么 怎么 怎样 为什么 哪个 哪里 哪些 多少 我们 你们 他们
这个 那个 一下 一个 可以 是不是 有没有 這 們 嗎 個 麼 什麼 怎麼 請 幫
"""
# Some prompts consist only of these words, and nothing in the history is relevant to those.
_ACKNOWLEDGEMENTS = """
ok okay k yes yeah yep yup y n nope sure fine good great nice cool perfect thanks thank thx ty
please pls continue proceed go ahead keep going next carry resume retry try stop wait hi hello hey
sounds looks lgtm right alright got now let work works agreed correct exactly awesome hmm lol bye
lot
继续 繼續 好的 好 行 谢谢 謝謝 多谢 收到 明白 知道 没问题 沒問題 没错 下一步 接着 开始 你好
再试 重试 一次 试试 确认 同意 就这样 辛苦 停止 等等
"""
# Orders in these words are given in any repository, and name nothing to look up. Most of them are
# words that short prompts have in at least four of the ten histories in docs/evaluation.md.
_EVERYDAY_WORK = """
add apply branch build bump change changelog check ci clean code comment commit compile conflict
create current delete dependency description dev diff doc document error fail file fix full git
implement improve install issue left lint log main make merge message need new one open plan pr
previous pull push readme rebase release remove resolve restart review run see server show
something squash start stash step still suggestion switch tag test think tidy type undo unit update
use verify version warning write
"""

STOPWORDS = vocabulary(_ENGLISH + _CHINESE)
FILLER = STOPWORDS | vocabulary(_ACKNOWLEDGEMENTS)
EVERYDAY = FILLER | vocabulary(_EVERYDAY_WORK)

# These words complete the vocabulary of housekeeping: git's commands, and what is done to any code.
# They are ordinary words in a question, so they count only where an order has no others.
# Deploying and publishing are left out, since each project has its own way of doing those.
_CHORES = """
abort actual address already amend appropriate back base blame broken cherry checkout clear clone
close codebase compilation complete coverage dead debug deps descriptive discard docstring
documentation draft drop edit empty entire everything exist explain failure far feedback fetch
finish first flaky force format formatter formatting fresh github green head history import ignore
info issue last latest leftover linter list local lockfile logging look master missing modified name
note old origin output pass pick pop prettier print progress project proper quick read ready rebuild
recent red redo refactor reformat reinstall relevant remain remote rename repo repository report
request rerun reset respond restore result retry revert roll rollback save sensible short simplify
small status stop stuff submit suite summarise summarize summary sync tell thing today top track
tree typecheck typo uncommitted unstage untracked unused upgrade upstream whitespace whole wip
提交 代码 推送 拉取 合并 分支 运行 跑 执行 测试 单元 构建 编译 格式化 检查 修复 错误 报错 警告 更新
文档 注释 清理 撤销 回滚 改动 修改 远程 创建 新建 所有 全部 最新 一遍 重新 然后 失败 冲突 解决
"""
CHORE_WORDS = EVERYDAY | vocabulary(_CHORES)
