import { tool } from "./api.js";
import { ask, button, fill, h, meta, modal, moment, prose, rows, toast } from "./dom.js";

export const privacyBadge = (m) =>
  m.privacy !== "private" && h("span.badge", m.scope && m.scope !== "all" ? `${m.privacy}: ${m.scope}` : m.privacy);

const levels = {
  private: "Private: stays on this device",
  shared: "Shared: syncs to your subscribed devices",
  public: "Public: syncs to all your devices",
};

// openMemory shows one memory for reading and correcting, and calls changed after each change.
export async function openMemory(id, changed) {
  const first = await tool("memory_get", { id });
  const dialog = modal("dialog.detail", "Memory");
  const change = async (name, args, done) => {
    try {
      const outcome = await tool(name, { id, ...args });
      toast(outcome.message ?? outcome.note ?? done);
      changed();
    } finally {
      show(await tool("memory_get", { id }));
      dialog.querySelector(name === "memory_update" ? "textarea" : "select").focus();
    }
  };
  const forget = async () => {
    if (!(await ask("Forget this memory?", h("p", "Its text, earlier versions, facts and shared copies are erased for good."), "Forget"))) return;
    const outcome = await tool("memory_delete", { id });
    const warning = [outcome.warning, outcome.muse_cloud].filter(Boolean).join(" ");
    toast(warning || "Forgotten.", Boolean(warning));
    dialog.close();
    changed();
  };
  const turn = (m) => [meta(m.speaker, moment(m.time)), prose(m.text)];

  function show(m) {
    const text = h("textarea", { rows: 6, dir: "auto", "aria-label": "Text", oninput: () => (save.disabled = false) });
    text.value = m.text;
    const save = h("button.primary", { id: "save", disabled: true, onclick: () => change("memory_update", { text: text.value }, "Saved. The earlier text is kept.") }, "Save");
    const privacy = h("select", { id: "privacy", "aria-label": "Privacy", onchange: () => (apply.hidden = privacy.value === m.privacy) },
      Object.entries(levels).map(([value, label]) => h("option", { value, selected: value === m.privacy }, label)));
    // An arrow key changes a menu's value, which must not be enough to share a memory.
    const apply = h("button.primary", { id: "apply", hidden: true, onclick: () => change("memory_set_privacy", { privacy: privacy.value }, `Now ${privacy.value}.`) }, "Apply");
    fill(dialog, h("div",
      h("div.split", h("h2", "Memory"), button("Close", () => dialog.close())),
      meta(moment(m.time), m.speaker, m.channel, m.namespace, m.tier, ...(m.tags ?? []).map((tag) => `#${tag}`), privacyBadge(m)),
      text,
      h("div.split", save, h("button.danger", { id: "forget", onclick: forget }, "Forget")),
      h("h3", "Who has it"), h("div.toolbar", privacy, apply),
      m.before.length > 0 && [h("h3", "Said before it"), rows(m.before, turn)],
      m.after.length > 0 && [h("h3", "Said after it"), rows(m.after, turn)],
      m.history.length > 0 && [h("h3", "Earlier versions"), rows(m.history, (v) => [meta(`until ${moment(v.replaced_at)}`), prose(v.text)])]));
  }
  show(first);
  dialog.showModal();
}
