import { tool } from "./api.js";
import { openMemory, privacyBadge } from "./detail.js";
import { button, count, day, debounced, empty, fill, guarded, h, latest, meta, prose, words } from "./dom.js";
import { timeline } from "./timeline.js";

const PAGE = 30;

// The ranking's signals, grouped under the few reasons that a person cares about.
const reasons = {
  words: ["keywords"],
  meaning: ["meaning", "nearby_meaning"],
  conversation: ["nearby_keywords", "conversation"],
  speaker: ["speaker", "own_words"],
  date: ["date_said", "date_mentioned"],
  fact: ["fact"],
};

function why(signals) {
  const shares = new Map();
  for (const [signal, share] of Object.entries(signals)) {
    const reason = Object.keys(reasons).find((name) => reasons[name].includes(signal)) ?? "form";
    shares.set(reason, (shares.get(reason) ?? 0) + share);
  }
  const percent = (share) => `${Math.round(100 * share)}%`;
  const parts = [...shares].filter(([, share]) => share >= 0.02).sort((a, b) => b[1] - a[1]);
  const bar = parts.map(([reason, share]) => {
    const part = h(`i.by-${reason}`);
    part.style.flexGrow = share;
    return part;
  });
  const title = Object.entries(signals).map(([signal, share]) => `${words(signal)} ${percent(share)}`).join(", ");
  return h("p.why", { title }, h("span.bar", bar), parts.map(([reason, share]) => h(`span.key.by-${reason}`, `${reason} ${percent(share)}`)));
}

export const memoryCard = (m, changed) =>
  h("li", h("button.memory", { onclick: () => openMemory(m.id, changed) },
    prose(m.text.length > 600 ? `${m.text.slice(0, 600)}…` : m.text),
    meta(day(m.time), m.speaker, m.channel, m.namespace, ...(m.tags ?? []).map((tag) => `#${tag}`),
      privacyBadge(m), m.superseded && h("span.badge.warn", "outdated")),
    m.explain && why(m.explain)));

// memoryList shows what a filter selects, latest first, a page at a time.
export async function memoryList(filter, changed, none) {
  const list = h("ul.cards");
  const more = button("Show more", () => next(), ".more");
  const next = async () => {
    const { results } = await tool("memory_list", { ...filter, limit: PAGE, offset: list.children.length });
    list.append(...results.map((m) => memoryCard(m, changed)));
    more.hidden = results.length < PAGE;
  };
  await next();
  return list.children.length ? [list, more] : none;
}

export function memories(parameters) {
  const filter = { person_id: parameters.get("person") ?? undefined };
  let period = {};
  const query = h("input", { type: "search", id: "query", autofocus: true, autocomplete: "off", placeholder: "Ask your memory anything", "aria-label": "Search", oninput: debounced(() => find()) });
  const namespace = h("select", { "aria-label": "Namespace", hidden: true, onchange: () => refresh() }, h("option", { value: "" }, "All namespaces"));
  const summary = h("p.lead", "\u00a0");
  const chart = h("section.timeline", { "aria-label": "Timeline" });
  const results = h("section", { id: "results", "aria-label": "Results" });
  const scope = () => ({ ...filter, namespace: namespace.value });

  const find = latest(async () => {
    const text = query.value.trim();
    if (!text) {
      return memoryList({ ...scope(), ...period }, refresh, empty("Nothing here yet. Connect your AI with ", h("code", "cortex setup"), ", or bring your history with ", h("code", "cortex import"), "."));
    }
    const found = await tool("memory_search", { ...scope(), ...period, query: text, limit: PAGE, explain: true });
    return [found.note && h("p.note", found.note), found.total ? h("ul.cards", found.results.map((m) => memoryCard(m, refresh))) : empty("Nothing relevant is remembered.")];
  }, (content) => fill(results, content));

  const draw = latest(() => Promise.all([tool("memory_timeline", scope()), tool("memory_stats")]), ([{ days }, stats]) => {
    fill(chart, timeline(days, period, (chosen) => {
      period = chosen;
      find();
    }));
    fill(summary, filter.person_id
      ? ["From one person. ", h("a", { href: "#memories" }, "Show everyone")]
      : [count(stats.total, "memory", "memories"), " on this device", stats.embeddings.pending > 0 && `, ${stats.embeddings.pending.toLocaleString()} still searched by keyword only`]);
  });
  const refresh = () => Promise.all([find(), draw()]);

  refresh();
  guarded(async () => {
    const { namespaces } = await tool("namespace_list");
    namespace.append(...namespaces.map((n) => h("option", { value: n.namespace }, n.namespace)));
    namespace.hidden = namespaces.length < 2;
  })();
  return [h("h1", "Memories"), summary, h("div.toolbar", { role: "search" }, query, namespace), chart, results];
}
