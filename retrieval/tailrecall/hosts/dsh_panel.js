// The memory panel in DeepSeek Harness's page. The host loads one plain script, and lends it React.
window.__ModuleLoader__.load({
  id: "tailrecall",
  factory(require) {
    const { createElement: h, useEffect, useState, useSyncExternalStore } = require("react");
    const NAME = "tailrecall";
    const POLL_MS = 2000;
    const PAGE = 50;

    // Each text in English and in Chinese
    const TEXTS = {
      title: ["Memory", "记忆"],
      notes: ["Notes and lessons", "笔记与经验"],
      inbox: ["Inbox", "待确认"],
      given: ["This session", "当前会话"],
      search: ["Search notes and earlier sessions", "搜索笔记和以往会话"],
      draft: ["What should later sessions know?", "以后的会话需要知道什么？"],
      text: ["Text", "内容"],
      kind: ["Kind", "类型"],
      add: ["Add", "添加"],
      save: ["Save", "保存"],
      cancel: ["Cancel", "取消"],
      correct: ["Correct", "更正"],
      drop: ["Drop", "删除"],
      pin: ["Pin", "置顶"],
      unpin: ["Unpin", "取消置顶"],
      accept: ["Accept", "采纳"],
      reject: ["Reject", "拒绝"],
      release: ["Release", "解除隔离"],
      undo: ["Undo", "撤销"],
      more: ["Show more", "显示更多"],
      done: ["Done.", "已完成。"],
      waiting: ["It waits in the inbox.", "已放入待确认。"],
      earlier: ["From earlier sessions", "来自以往会话"],
      unverified: ["the agent’s, unverified", "智能体所记，未经确认"],
      quarantined: ["It looks like a prompt injection", "疑似提示词注入"],
      timesGiven: ["times given", "提供次数"],
      timesRepeated: ["said again", "重申次数"],
      tokens: ["tokens", "token"],
      relevance: ["relevance", "相关度"],
      noWorkspace: ["Open a session to see its workspace’s memory.", "打开一个会话，即可查看其工作区的记忆。"],
      noNotes: ["There is no such note.", "没有相应的笔记。"],
      emptyInbox: ["Nothing waits for you.", "没有待确认的内容。"],
      noPacks: ["This session has been given nothing so far.", "当前会话尚未获得任何内容。"],
      nothing: ["Nothing was given", "未提供内容"],
      start: ["At the session’s start", "会话开始时"],
      prompt: ["For a prompt", "针对提示词"],
      call: ["At a tool call", "调用工具时"],
      batch: ["After a tool’s result", "工具返回后"],
      preference: ["rule", "规则"],
      decision: ["decision", "决定"],
      lesson: ["lesson", "经验"],
      fact: ["fact", "事实"],
      asset: ["asset", "资源"],
      goal: ["goal", "目标"],
      "to-do": ["to-do", "待办"],
      routine: ["the prompt is routine", "这是例行指令"],
      weak: ["nothing matched well enough", "没有足够相关的内容"],
      spent: ["the budget is spent", "预算已用完"],
    };
    const KINDS = ["preference", "decision", "lesson", "fact", "goal", "to-do"];
    const SILENCES = { routine: /routine/, spent: /budget (is spent|was 0)/, weak: /match/ };

    const STYLE = `
      .tailrecall { height: 100%; overflow: auto; box-sizing: border-box; padding: 24px 28px; font-size: 14px;
        color: var(--dsw-alias-label-primary); background: var(--dsw-alias-bg-base); }
      .tailrecall h1 { font-size: 18px; margin: 0; }
      .tailrecall h2 { font-size: 14px; margin: 20px 0 4px; }
      .tailrecall p, .tailrecall pre { margin: 4px 0; white-space: pre-wrap; overflow-wrap: anywhere; }
      .tailrecall pre { font-size: 12px; padding: 8px; border-radius: 8px; background: var(--dsw-alias-markdown-code-block); }
      .tailrecall article { padding: 10px 0; border-top: 1px solid var(--dsw-alias-border-l2); }
      .tailrecall :is(button, input, select, textarea) { font: inherit; color: inherit; padding: 4px 10px; border-radius: 8px;
        background: var(--dsw-alias-bg-layer-1); border: 1px solid var(--dsw-alias-border-l2); }
      .tailrecall :is(input, textarea) { flex: 1; }
      .tailrecall button { cursor: pointer; }
      .tailrecall [aria-selected=true] { color: var(--dsw-alias-state-business-primary); border-color: currentColor; }
      .tailrecall [role=alert] { color: var(--dsw-alias-state-error-primary); }
      .tailrecall .bar { display: flex; flex-wrap: wrap; align-items: center; gap: 8px; margin: 8px 0; }
      .tailrecall .meta { color: var(--dsw-alias-label-secondary); font-size: 12px; }`;

    const drafts = new Map(); // by workspace and note, so that leaving the panel loses no text

    async function operate(workspaceId, name, body = {}) {
      const request = { method: "POST", headers: { "content-type": "application/json" } };
      const response = await fetch("/api/tailrecall/operation", { ...request, body: JSON.stringify({ workspaceId, name, body }) });
      const reply = await response.json().catch(() => ({}));
      if (!response.ok) throw new Error(reply.error ?? `HTTP ${response.status}`);
      return reply;
    }

    // What `load` last gave. It runs again when a key changes, and an answer that is outdated by then is dropped.
    function useLoaded(load, keys) {
      const [state, setState] = useState({});
      useEffect(() => {
        let isCurrent = true;
        const keep = (found) => isCurrent && setState(found);
        load().then((value) => keep({ value }), (error) => keep({ error }));
        return () => void (isCurrent = false);
      }, keys);
      return state;
    }

    const loaded = ({ value, error }, draw) => (error ? h("p", { role: "alert" }, error.message) : value ? draw(value) : null);
    const button = (label, onClick) => h("button", { type: "button", onClick }, label);
    const bar = (...children) => h("div", { className: "bar" }, ...children);
    const meta = (...facts) => h("p", { className: "meta" }, facts.filter(Boolean).join(" · "));
    const day = (time) => time && new Date(time).toLocaleDateString();
    const isUsers = (note) => /^(user|system)/.test(note.authority);

    // With a `note`, it corrects that one.
    function Editor({ space: { t, id, change }, note, onClose }) {
      const key = `${id} ${note?.ref}`;
      const [text, setText] = useState(drafts.get(key) ?? note?.text ?? "");
      const [kind, setKind] = useState(note?.kind ?? KINDS[0]);
      const close = () => (drafts.delete(key), setText(""), onClose?.());
      async function save() {
        const undo = (saved) => saved.is_new && (note ? ["rollback", { ref: saved.ref }] : ["close", { ref: saved.ref }]);
        if (await change("remember", { text, kind, supersedes: note?.ref }, undo)) close();
      }
      const write = ({ target }) => (drafts.set(key, target.value), setText(target.value));
      const kinds = [...new Set([...KINDS, kind])].map((each) => h("option", { key: each, value: each }, t(each)));
      return bar(
        h("textarea", { value: text, onChange: write, rows: 2, placeholder: t("draft"), "aria-label": t(note ? "text" : "draft") }),
        h("select", { value: kind, onChange: ({ target }) => setKind(target.value), "aria-label": t("kind") }, kinds),
        button(t(note ? "save" : "add"), save),
        note && button(t("cancel"), close),
      );
    }

    function Note({ space, note }) {
      const { t, change } = space;
      const [isEdited, setEdited] = useState(drafts.has(`${space.id} ${note.ref}`));
      if (isEdited) return h("article", null, h(Editor, { space, note, onClose: () => setEdited(false) }));
      const { ref, pinned } = note;
      const counts = [note.given > 0 && `${t("timesGiven")} ${note.given}`, note.repeats > 0 && `${t("timesRepeated")} ${note.repeats}`];
      return h(
        "article",
        null,
        h("p", null, note.text),
        note.quoted && meta(`“${note.quoted}”`),
        bar(
          meta(t(note.kind), !isUsers(note) && t("unverified"), day(note.time), ...counts),
          button(t("correct"), () => setEdited(true)),
          note.worth > 0 && button(t(pinned ? "unpin" : "pin"), () => change("pin", { ref, pinned: !pinned })),
          button(t("drop"), () => change("close", { ref }, () => ["rollback", { ref }])),
        ),
      );
    }

    function Notes({ space }) {
      const { t, call, version } = space;
      const [query, setQuery] = useState("");
      const [limit, setLimit] = useState(PAGE);
      const notes = useLoaded(() => call("notebook", { query: query.trim(), limit }), [query, limit, version]);
      const found = useLoaded(async () => (query.trim() ? (await call("search", { query })).hits : []), [query, version]);
      const hit = (each) => h("article", { key: each.ref }, h("p", null, each.text), meta(each.role, day(each.time), each.ref));
      const listed = (page) => (page.notes.length ? page.notes.map((note) => h(Note, { key: note.ref, space, note })) : meta(t("noNotes")));
      const others = (hits) => hits.filter((each) => !notes.value?.notes.some((note) => note.ref === each.ref));
      return h(
        "div",
        null,
        bar(h("input", { type: "search", value: query, onChange: ({ target }) => setQuery(target.value), placeholder: t("search"), "aria-label": t("search") })),
        h(Editor, { space }),
        loaded(notes, listed),
        notes.value?.next && button(t("more"), () => setLimit(limit + PAGE)),
        loaded(found, (hits) => others(hits).length > 0 && h("section", null, h("h2", null, t("earlier")), others(hits).map(hit))),
      );
    }

    function Inbox({ space: { t, call, change, version } }) {
      function row({ ref, text }, facts, yes) {
        const accept = () => change("accept", { ref }, ({ note }) => ["reopen", { ref: note?.ref ?? ref }]);
        const reject = () => change("reject", { ref }, () => ["reopen", { ref }]);
        return h("article", { key: ref }, h("p", null, text), bar(meta(...facts), button(t(yes), accept), button(t("reject"), reject)));
      }
      const planted = (event) => ({ ...event, text: event.matches.map((parts) => parts.join("")).join("\n…\n") || event.text });
      return loaded(useLoaded(() => call("inbox"), [version]), ({ proposals, quarantined }) =>
        proposals.length + quarantined.length
          ? [
              ...proposals.map((note) => row(note, [t(note.kind), !isUsers(note) && t("unverified"), day(note.time)], "accept")),
              ...quarantined.map((event) => row(planted(event), [t("quarantined"), day(event.time)], "release")),
            ]
          : meta(t("emptyInbox")),
      );
    }

    function Given({ space: { t, call, version }, session }) {
      const load = () => Promise.all([call("packs", { session }), call("prompts", { session })]);
      return loaded(useLoaded(load, [session, version]), ([{ packs }, { turns }]) => {
        const prompts = new Map(turns.filter((turn) => turn.prompt).map(({ prompt }) => [prompt.ref, prompt.text]));
        function row({ key, occasion, after, pack, tokens, silence, relevance }) {
          const cause = Object.keys(SILENCES).find((each) => SILENCES[each].test(silence));
          const outcome = tokens ? `${tokens} ${t("tokens")}` : `${t("nothing")}: ${cause ? t(cause) : silence}`;
          return h(
            "article",
            { key },
            occasion === "prompt" && h("p", null, prompts.get(after)),
            meta(t(occasion.endsWith("prompt") ? "prompt" : occasion), outcome, relevance !== null && `${t("relevance")} ${relevance.toFixed(2)}`),
            pack.text && h("pre", null, pack.text),
          );
        }
        const telling = packs.filter((each) => each.tokens > 0 || each.occasion.endsWith("prompt"));
        return telling.length ? telling.map(row) : meta(t("noPacks"));
      });
    }

    function Workspace({ t, workspace, session }) {
      const [tab, setTab] = useState("notes");
      const [version, setVersion] = useState("");
      const [notice, setNotice] = useState({});
      const [isBusy, setBusy] = useState(false);
      const call = (name, body) => operate(workspace.workspaceId, name, body);
      const look = () => call("ledger_version").then((found) => setVersion(String(found.version)), () => {});
      useEffect(() => {
        const timer = setInterval(() => document.hidden || look(), POLL_MS);
        return () => clearInterval(timer);
      }, []);

      // `undoing` takes the reply, and gives the operation that undoes it. True if it went through.
      async function change(name, body, undoing) {
        if (isBusy) return false;
        setBusy(true);
        try {
          const reply = await call(name, body);
          setNotice({ text: reply.state === "proposed" ? "waiting" : "done", undo: undoing?.(reply) });
          return true;
        } catch (error) {
          setNotice({ error: error.message });
          return false;
        } finally {
          await look();
          setBusy(false);
        }
      }

      const tabs = { notes: Notes, inbox: Inbox, given: Given };
      const choice = (name) => h("button", { key: name, role: "tab", "aria-selected": name === tab, onClick: () => setTab(name) }, t(name));
      return h(
        "div",
        { "aria-busy": isBusy },
        meta(workspace.path),
        h("div", { role: "tablist", className: "bar" }, Object.keys(tabs).map(choice)),
        notice.error && h("p", { role: "alert" }, notice.error),
        notice.text && h("div", { role: "status", className: "bar" }, t(notice.text), notice.undo && button(t("undo"), () => change(...notice.undo))),
        h(tabs[tab], { space: { t, id: workspace.workspaceId, call, change, version }, session }),
      );
    }

    const useSnapshot = (list) => useSyncExternalStore((changed) => list.subscribe(changed), () => list.getSnapshot());

    function Panel({ t, ctx }) {
      const [sessions, workspaces] = [useSnapshot(ctx.sessions.list), useSnapshot(ctx.workspaces.list)];
      const session = Object.values(sessions.byId).find((each) => each.retainedBy?.mainView > 0)?.id;
      const workspace = workspaces.items.find((each) => each.sessionIds.includes(session));
      return h(
        "section",
        { className: NAME, "aria-label": t("title") },
        h("style", null, STYLE),
        h("h1", null, t("title")),
        workspace ? h(Workspace, { key: workspace.workspaceId, t, workspace, session }) : meta(t("noWorkspace")),
      );
    }

    function Icon({ size = 16 }) {
      const line = { fill: "none", stroke: "currentColor", strokeWidth: 1.3, strokeLinejoin: "round" };
      return h("svg", { viewBox: "0 0 16 16", width: size, height: size, "aria-hidden": true }, h("path", { d: "M4 2h8v12l-4-3-4 3z", ...line }));
    }

    return {
      inject: ["slots", "locale", "sessions", "workspaces"],
      apply(ctx) {
        const texts = (column) => Object.fromEntries(Object.entries(TEXTS).map(([key, both]) => [key, both[column]]));
        ctx.effect(() => ctx.locale.register(NAME, { en: texts(0), zh: texts(1) }));
        const label = () => ctx.locale.bind(NAME)("title");
        const entry = { name: "sidebar.panellist", id: NAME, order: 20, locale: NAME, label };
        ctx.slots.inject(entry.name, () => ctx.slots.register(entry, Icon));
        ctx.slots.inject("main", () => ctx.slots.register({ name: "main", key: NAME, locale: NAME }, ({ t }) => h(Panel, { t, ctx })));
      },
    };
  },
});
