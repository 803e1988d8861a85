import { gateway, tool } from "./api.js";
import { ask, button, count, day, empty, fill, h, meta, moment, prose, rows, toast } from "./dom.js";
import { memoryList } from "./memories.js";

// panel shows one way out of the device. If its state cannot be read it says so,
// and never looks as though nothing leaves.
function panel(id, title, render) {
  const element = h("section.panel", { id }, h("h2", title));
  element.refresh = async () => {
    const content = await render().catch((error) => h("p.note.problem", `This could not be read: ${error.message}`));
    fill(element, h("h2", title), content);
  };
  return element;
}

const entry = (text, details, ...actions) => h("div.split", h("div", prose(text), details), h("div.actions", actions));

async function syncPanel(refresh) {
  const s = await tool("sync_status");
  const filters = [false, true].flatMap((archived) => ["public", "shared"].map((privacy) => ({ privacy, archived })));
  const lists = await Promise.all(filters.map((filter) => memoryList(filter, refresh, null)));
  return [
    s.enabled
      ? h("p", `${count(s.shared, "memory", "memories")}, encrypted, through `, h("code", s.sync_dir), s.backlog > 0 ? `; ${s.backlog} waiting to be sent.` : ".")
      : h("p", "Sync is off, so nothing leaves this way. ", h("code", "cortex sync enable"), " turns it on."),
    s.problems.map((p) => h("p.note.problem", p.message)),
    s.enabled && [h("h3", "Your other devices"), rows(s.remote_devices, (d) => [prose(d.device_name), meta(`last wrote ${moment(d.last_wrote_at)}`)], "None has joined yet.")],
    lists.some(Boolean) && [h("h3", s.enabled ? "What is synced" : "What would be synced"), lists],
  ];
}

async function gatewayPanel(act) {
  const { status, items, clients, inbox, calls } = await gateway("state");
  const texts = new Map(items.map((item) => [item.id, item.text]));
  const names = new Map([["static", "Holder of the static token"], ...clients.map((c) => [c.id, c.client_name])]);
  const on = (action, id) => () => act(() => gateway(action, id));
  return [
    h(status.off ? "div.switch.split.off" : "div.switch.split",
      h("div",
        h("p.value", status.off ? "The gateway is switched off" : `${count(items.length, "item")} can be read while the gateway runs`),
        h("p.muted", status.off ? "Every request and sign-in is refused. A cloud connection is not affected."
          : `Today: ${count(status.used_today.requests, "request")}, ${count(status.used_today.disclosures, "item")} disclosed.`)),
      h(status.off ? "button" : "button.danger", { id: "switch", onclick: on(status.off ? "on" : "off") }, status.off ? "Switch on" : "Switch off")),
    h("h3", "What is lent"),
    rows(items, (i) => entry(i.text, meta(day(i.created_at), i.stale && h("span.badge.warn", "its original was edited")), button("Revoke", on("revoke", i.id), ".revoke")),
      ["Nothing. ", h("code", "cortex gateway allow"), " lends a copy."]),
    h("h3", "Inbox"),
    rows(inbox, (p) => entry(p.text, meta(moment(p.ts)), button("Keep and lend", on("approve", p.id), ".approve"), button("Discard", on("reject", p.id))),
      "No assistant has proposed anything."),
    h("h3", "Who is signed in"),
    rows(clients, (c) => entry(`${c.client_name} (its own, unverified name)`, meta(c.redirect_uri, `since ${day(c.created_at)}`), button("Disconnect", on("disconnect", c.id))), "No one."),
    h("h3", "Who read what"),
    rows(calls, (c) => [
      meta(moment(c.ts), names.get(c.client) ?? "A disconnected client", c.tool, c.outcome !== "ok" && h("span.badge.warn", c.outcome)),
      c.memory_ids.map((id) => prose(texts.get(id) ?? "(an item that is no longer lent)")),
    ], "No call has been made."),
  ];
}

// keep shows the service's own preview, and confirms exactly that.
async function keep(id) {
  const preview = await tool("muse_inbox", { keep: [id] });
  if (!preview.needs_confirmation) return preview;
  if (!(await ask("Keep and lend this?", [h("p", preview.tell_the_user_first), rows(preview.will_share_with_muse, prose)], "Keep and lend"))) return {};
  const outcome = await tool("muse_inbox", { keep: [id], confirmation: preview.confirmation });
  return outcome.needs_confirmation ? { warning: "The list changed meanwhile, so nothing was kept." } : outcome;
}

async function cloudPanel(act) {
  const s = await tool("muse_status");
  if (!s.service) return empty("No cloud is connected, so nothing leaves this way.");
  const inbox = s.waiting_in_inbox ? (await tool("muse_inbox")).items : [];
  const disconnect = async () =>
    (await ask("Delete the cloud copy?", h("p", "Its inbox and sign-ins go too. An assistant may keep what it has read."), "Disconnect")) ? tool("muse_disconnect") : {};
  return [
    h("div.switch.split", h("div", h("p.value", s.service), h("p.muted", "This service can read what you lend through it.")), button("Disconnect", () => act(disconnect), ".danger")),
    [s.sync_error, s.cloud_error, s.inbox_error, s.muse_read_today_error].filter(Boolean).map((text) => h("p.note.problem", text)),
    [s.note, s.check_with_user].filter(Boolean).map((text) => h("p.note", text)),
    h("h3", "What it holds"), rows(s.shared.filter((i) => !i.not_in_cloud), (i) => prose(i.text), "Nothing."),
    s.muse_read_today && [h("h3", "Read today"), rows(s.muse_read_today, (r) => [prose(r.text), meta(count(r.times, "time"))], "Nothing.")],
    inbox.length > 0 && [h("h3", "Inbox"), rows(inbox, (p) =>
      entry(p.text, null, button("Keep and lend", () => act(() => keep(p.id))), button("Discard", () => act(() => tool("muse_inbox", { discard: [p.id] })))))],
  ];
}

export function outflow() {
  const refresh = () => Promise.all(panels.map((p) => p.refresh()));
  const act = async (action) => {
    const outcome = await action();
    const warning = outcome.warning ?? outcome.sync_error ?? outcome.inbox_error;
    if (warning) toast(warning, true);
    await refresh();
    // The button that was pressed has been drawn anew, and has taken the focus with it.
    if (document.activeElement === document.body) panels[0].focus({ preventScroll: true });
  };
  const panels = [
    panel("gateway", "Lent to cloud assistants", () => gatewayPanel(act)),
    panel("cloud", "Held by a hosted service", () => cloudPanel(act)),
    panel("sync", "Synced to your devices", () => syncPanel(refresh)),
  ];
  panels[0].tabIndex = -1;
  refresh();
  return [
    h("h1", "What leaves this device"),
    h("p.lead", "The AI clients that you connect can recall any memory, and send it to their model. Apart from that, this is everything."),
    panels,
  ];
}
