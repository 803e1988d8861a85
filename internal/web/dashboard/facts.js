import { tool } from "./api.js";
import { openMemory } from "./detail.js";
import { ask, button, day, debounced, empty, fill, h, latest, meta, prose, rows, toast, words } from "./dom.js";

const span = (f) =>
  f.current ? f.valid_from && `since ${day(f.valid_from)}`
    : [f.valid_from && day(f.valid_from), f.valid_until && `until ${day(f.valid_until)}`].filter(Boolean).join(" ") || "in the past";

export function facts() {
  const query = h("input", { type: "search", autofocus: true, placeholder: "Filter by a name or a value", "aria-label": "Filter", oninput: debounced(() => load()) });
  const content = h("div", { id: "facts" });

  const retract = async (f) => {
    const effect = h("p", "It is withdrawn and never extracted again. A conversation that it came from stays.");
    if (!(await ask("Was this never true?", [prose(`${f.subject} ${words(f.predicate)} ${f.object}`), effect], "Retract"))) return;
    const { warning, muse_cloud } = await tool("fact_retract", { id: f.id });
    toast(warning ?? muse_cloud ?? "Retracted.", Boolean(warning ?? muse_cloud));
    await load();
  };
  const fact = (f) =>
    h(f.current ? "div.split" : "div.split.ended",
      h("div", h("p.prose", h("bdi.muted", words(f.predicate)), " ", h("bdi.value", f.object)), meta(span(f), f.namespace)),
      h("div.actions", button("Source", () => openMemory(f.sources.at(-1), load), ".quiet"), button("Wrong", () => retract(f), ".quiet.retract")));
  const order = (a, b) => a.predicate.localeCompare(b.predicate) || b.current - a.current || (b.valid_from ?? "").localeCompare(a.valid_from ?? "");

  const load = latest(() => Promise.all([
    tool("fact_query", { entity: query.value, history: true, limit: 500 }),
    tool("preference_query", { key: query.value, history: true, limit: 500 }),
    tool("belief_list", { threshold: 0 }),
  ]), ([found, { preferences }, { beliefs }]) => {
    const all = new Map([...found.facts, ...preferences].map((f) => [f.id, f]));
    const subjects = [...Map.groupBy(all.values(), (f) => (/^(user)?$/i.test(f.subject) ? "You" : f.subject))];
    subjects.sort(([a], [b]) => (b === "You") - (a === "You") || a.localeCompare(b));
    const guesses = beliefs.filter((b) => b.key.toLowerCase().includes(query.value.toLowerCase()));
    fill(content,
      subjects.map(([subject, list]) => h("section.panel", h("h2", subject), rows(list.sort(order), fact))),
      !subjects.length && empty("No facts here. Cortex finds them in statements such as “I work at Cedar Bank”."),
      found.truncated && h("p.note", "There are more. Type a name to narrow the list."),
      guesses.length > 0 && h("section.panel", h("h2", "Guesses"), rows(guesses, (b) =>
        h("div.split", prose(words(b.key)), h("span.muted", h("meter", { value: b.probability, "aria-hidden": true }), ` ${Math.round(100 * b.probability)}% likely`)))));
  });
  load();
  return [h("h1", "Facts"), h("p.lead", "What holds now, and what held before."), h("div.toolbar", query), content];
}
