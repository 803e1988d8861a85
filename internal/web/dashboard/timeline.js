import { count, fill, h } from "./dom.js";

const DAY = 86400000;
const MOST_BARS = 72;
const iso = (time) => new Date(time).toISOString().slice(0, 10);
const format = (time, options) => new Date(time).toLocaleDateString(undefined, { timeZone: "UTC", year: "numeric", ...options });

// periods cuts the dates from first to last into days, weeks or whole months.
function periods(first, last) {
  const days = (last - first) / DAY + 1;
  const months = days > 7 * MOST_BARS ? Math.ceil(days / 30 / MOST_BARS) : 0;
  const list = [];
  for (const at = new Date(months ? new Date(first).setUTCDate(1) : first); at <= last; ) {
    const start = at.getTime();
    if (months) at.setUTCMonth(at.getUTCMonth() + months);
    else at.setTime(start + (days > MOST_BARS ? 7 : 1) * DAY);
    const name = (time) => format(time, { month: "short", day: months ? undefined : "numeric" });
    const label = [...new Set([name(start), name(at - DAY)])].join(" to ");
    list.push({ since: iso(start), until: iso(at - DAY), label, from: name(start), to: name(at - DAY), count: 0 });
  }
  return list;
}

// timeline draws a bar for each period. Choosing one, by click or with the arrow
// keys and Enter, calls choose with its filter.
export function timeline(days, chosen, choose) {
  if (!days.length) return null;
  const last = Date.parse(days.at(-1).date);
  const list = periods(Math.min(Date.parse(days[0].date), last - 29 * DAY), last);
  for (const { date, count } of days) list.find((p) => date <= p.until).count += count;
  const tallest = Math.max(...list.map((p) => p.count));
  const caption = h("span");
  const mark = () => {
    const period = list.find((p) => p.since === chosen.since);
    bars.forEach((bar, i) => (bar.ariaPressed = list[i] === period));
    fill(caption, period && [h("strong", period.label), " · choose it again to see all"]);
  };
  const bars = list.map((period, i) => {
    const label = `${period.label}: ${count(period.count, "memory", "memories")}`;
    const column = h("i");
    column.style.height = period.count ? `${Math.max(6, (100 * period.count) / tallest)}%` : "0";
    return h("button", {
      title: label, "aria-label": label, tabindex: i === list.length - 1 ? 0 : -1,
      onkeydown: (event) => bars[i + ({ ArrowLeft: -1, ArrowRight: 1 }[event.key] ?? 0)]?.focus(),
      onclick: () => {
        chosen = chosen.since === period.since ? {} : { since: period.since, until: period.until };
        mark();
        choose(chosen);
      },
    }, column);
  });
  mark();
  return [h("div.bars", bars), h("p.axis", h("span", list[0].from), caption, h("span", list.at(-1).to))];
}
