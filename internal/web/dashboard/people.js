import { tool } from "./api.js";
import { count, day, debounced, fill, h, latest, meta, prose, rows } from "./dom.js";

const SHOWN = 200;

const person = (p) =>
  h("div.split",
    h("div",
      h("p.prose", h("bdi.value", p.name), p.relationship && h("bdi.muted", ` · ${p.relationship}`)),
      meta(...p.channels.map((c) => `${c.channel}: ${c.user_id}`), `last seen ${day(p.last_seen)}`),
      p.notes?.map(prose)),
    p.interactions > 0 && h("a", { href: `#memories?person=${encodeURIComponent(p.id)}` }, count(p.interactions, "memory", "memories")));

export function people() {
  let all = [];
  const list = h("section.panel", { id: "people" });
  const show = () => {
    const wanted = query.value.toLowerCase();
    const found = all.filter((p) => [p.name, ...p.channels.map((c) => c.user_id)].some((s) => s.toLowerCase().includes(wanted)));
    fill(list, rows(found.slice(0, SHOWN), person, "No one here. A person appears when a memory is saved with their address."),
      found.length > SHOWN && h("p.note", "There are more. Type a name to narrow the list."));
  };
  const query = h("input", { type: "search", autofocus: true, placeholder: "Filter by a name or an address", "aria-label": "Filter", oninput: debounced(show) });
  latest(() => tool("person_list"), (found) => {
    all = found.people;
    show();
  })();
  return [h("h1", "People"), h("p.lead", "Everyone whom your memories are from, across channels."), h("div.toolbar", query), list];
}
