"use strict";

const PAGE_SIZE = 50;
const HOTTEST = 45;
const KIND_NAMES = {
  PERSON: "People", LINK: "Links", CHANNEL: "Channels", FILE: "Files", EMAIL: "Emails",
  PHONE: "Phones", CARD: "Cards", IBAN: "Bank accounts", NATIONAL_ID: "National ids",
  IP: "IP addresses", HANDLE: "Handles", SECRET: "Secrets", REDACTED: "Redacted",
};

const byId = (id) => document.getElementById(id);
const preview = JSON.parse(byId("data").textContent);
const { channels, messages } = preview;
const number = (count) => count.toLocaleString("en");
const searchable = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** Spells out the characters that would steer or hide the text around them. */
function visible(text) {
  const code = (c) => c.codePointAt(0).toString(16).toUpperCase().padStart(4, "0");
  return text.replace(/(?![\t\n]|\r\n)[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (c) => `‹U+${code(c)}›`);
}

/** Strings become text nodes, and never markup. */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat().filter(Boolean)) {
    made.append(typeof child === "string" ? visible(child) : child);
  }
  return made;
}

function ofKind(kind, made) {
  made.dataset.kind = kind;
  return made;
}

function tally(keys) {
  const counts = new Map();
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}

const pair = (term, value) =>
  element("div", {}, element("dt", { className: "quiet" }, term), element("dd", {}, value));
const items = (lines, className = "") => lines.map((line) => element("li", { className }, line));
const monthName = (month) =>
  new Date(`${month}-01T00:00Z`).toLocaleString("en", { month: "short", year: "numeric", timeZone: "UTC" });

for (const message of messages) {
  message.month = message.sent.slice(0, 7);
  message.kinds = (message.after ?? []).flatMap((part) => part.kind ?? []);
  message.outcome = message.verdict !== "sent" ? message.verdict : message.kinds.length ? "changed" : "unchanged";
}
const months = [...new Set(messages.map((message) => message.month))].sort();

// The list of messages

const filters = ["search", "channel", "month", "outcome"];
const view = { kind: "", page: 0, found: messages };

function haystack(message) {
  const whole = (parts) => (parts ?? []).map((part) => part.text).join("");
  const fields = [whole(message.before), whole(message.after), message.sender, message.sender_id, message.reason];
  return (message.haystack ??= searchable(fields.join("\n")));
}

function applyFilters() {
  const [search, channel, month, outcome] = filters.map((id) => byId(id).value);
  const words = searchable(search).split(/\s+/).filter(Boolean);
  view.found = messages.filter((message) =>
    (!channel || message.channel === Number(channel)) &&
    (!month || message.month === month) &&
    (!outcome || message.outcome === outcome) &&
    (!view.kind || message.kinds.includes(view.kind)) &&
    words.every((word) => haystack(message).includes(word)));
  for (const button of byId("kinds").children) button.ariaPressed = String(button.dataset.kind === view.kind);
  byId("found").textContent = `${number(view.found.length)} of ${number(messages.length)} messages`;
  showPage(0);
}

/** Sets the filters given, and clears the others. */
function showOnly(values) {
  for (const id of filters) byId(id).value = values[id] ?? "";
  view.kind = "";
  applyFilters();
}

function goToMessages() {
  byId("messages").focus({ preventScroll: true });
  byId("messages").scrollIntoView();
}

function showPage(page) {
  const pages = Math.ceil(view.found.length / PAGE_SIZE);
  view.page = page;
  byId("rows").replaceChildren(...view.found.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE).map(row));
  byId("no-rows").hidden = pages > 0;
  byId("pager").hidden = pages < 2;
  byId("page").textContent = `Page ${page + 1} of ${number(pages)}`;
  byId("previous").disabled = page === 0;
  byId("next").disabled = page + 1 >= pages;
}

function side(name, facts, parts, remarks) {
  const show = ({ text, kind }) => (kind ? ofKind(kind, element("mark", { title: kind }, text)) : text);
  return element("div", { className: name.toLowerCase() },
    element("span", { className: "side" }, name),
    element("p", { className: "meta" }, facts.filter(Boolean).map((fact) => element("span", {}, element("bdi", {}, fact)))),
    parts && element("p", { className: "text" }, parts.map(show)),
    remarks);
}

function row(message) {
  const { verdict, sender, file_types: files = [] } = message;
  const channel = channels[message.channel];
  const remark = (text, more = "") => element("p", { className: `remark ${more}` }, text);
  const before = side("Before", [channel.before, message.sent, sender, message.is_reply && "reply"],
    message.before, [!sender && remark("Its text is not read.")]);
  const after = verdict === "skipped"
    ? side("After", ["Not sent"], null, [remark(`Skipped: ${message.reason}`, "verdict")])
    : side("After", [channel.after, message.sent, `sender ${message.sender_id}`], message.after, [
      !message.after && remark("No text is sent."),
      message.is_truncated && remark("Cut at maxBodyLength."),
      files.length > 0 && remark(`Files: ${files.join(", ")}. Only the type is sent.`),
      verdict === "stopped" && remark("The gate found a name here, so a sync would stop.", "verdict"),
    ]);
  return element("li", { className: `message ${verdict}${message.is_reply ? " reply" : ""}` }, before, after);
}

function setUpMessages() {
  const option = (value, label) => element("option", { value }, label);
  channels.forEach((channel, index) => byId("channel").append(option(index, channel.before)));
  byId("month").append(...months.map((month) => option(month, monthName(month))));
  if (messages.some((message) => message.verdict === "stopped")) {
    byId("outcome").append(option("stopped", "Stopped by the gate"));
  }
  byId("filters").oninput = applyFilters;
  byId("filters").onsubmit = (event) => event.preventDefault();
  byId("clear").onclick = () => showOnly({});
  for (const [id, step] of [["previous", -1], ["next", 1]]) {
    byId(id).onclick = () => {
      showPage(view.page + step);
      goToMessages();
    };
  }
  document.onkeydown = (event) => {
    if (event.key === "/" && event.target !== byId("search") && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      byId("search").focus();
    }
  };
  showOnly({});
}

// The overview

function showTotals() {
  const verdicts = tally(messages.map((message) => message.verdict));
  const kinds = messages.flatMap((message) => message.kinds);
  byId("subtitle").textContent =
    `${preview.connection} · ${preview.made_at} UTC · ${preview.extent} The preview uploaded nothing.`;
  byId("totals").append(
    pair("would be sent", number(verdicts.get("sent") ?? 0)),
    pair("skipped", number(verdicts.get("skipped") ?? 0)),
    pair("replacements", number(kinds.length)));
  for (const [kind, count] of [...tally(kinds)].sort((a, b) => b[1] - a[1])) {
    const onclick = () => {
      view.kind = view.kind === kind ? "" : kind;
      applyFilters();
    };
    const label = [KIND_NAMES[kind] ?? kind, element("b", {}, number(count))];
    byId("kinds").append(ofKind(kind, element("button", { type: "button", onclick }, label)));
  }
  const stopped = verdicts.has("stopped")
    ? ["A name survived, so a sync would upload nothing. The outcome “Stopped by the gate” shows where."] : [];
  const unread = preview.unread.map((line) => `Could not be read: ${line}.`);
  byId("alerts").append(...items([...stopped, ...unread], "grave"), ...items(preview.notes));
}

function showChart() {
  const counts = tally(messages.map((message) => `${message.channel} ${message.month}`));
  const most = [...counts.values()].reduce((a, b) => Math.max(a, b), 1);
  const cell = (channel, month) => {
    const count = counts.get(`${channel} ${month}`);
    if (!count) return element("td", {});
    const onclick = () => showOnly({ channel, month });
    const made = element("td", { className: "counted", onclick }, number(count));
    made.style.setProperty("--heat", `${8 + ((HOTTEST - 8) * count) / most}%`);
    return made;
  };
  const heading = (scope, text) => element("th", { scope }, element("bdi", {}, text));
  const line = ({ before }, index) =>
    element("tr", {}, heading("row", before), months.map((month) => cell(index, month)));
  byId("chart").append(
    element("thead", {}, element("tr", {}, element("td", {}), months.map((month) => heading("col", monthName(month))))),
    element("tbody", {}, channels.map(line)));
  byId("chart-note").textContent = preview.is_whole
    ? "Counts every message, sent or skipped."
    : "Counts the sample only, not how busy a channel is.";
}

// The two lists of words

function copyButton(code) {
  const button = element("button", { type: "button", ariaLive: "polite" }, "Copy");
  button.onclick = async () => {
    getSelection().selectAllChildren(code);
    // Without a clipboard, the text is at least selected.
    await navigator.clipboard?.writeText(code.textContent).then(() => (button.textContent = "Copied"), () => {});
  };
  return button;
}

function showTuning(card, { option, words, remedy }) {
  if (words.length === 0) {
    card.lastElementChild.textContent = "None in this preview.";
    return;
  }
  const example = words.find((word) => !word.is_known_name);
  const boxes = words.map((word) => element("input", { type: "checkbox", value: word.text, checked: word === example }));
  const line = ({ text, count, is_known_name }, index) => {
    const onclick = () => {
      showOnly({ search: text });
      goToMessages();
    };
    const caution = is_known_name && element("span", { className: "caution" }, "also a known person’s name");
    return element("li", {},
      element("label", {}, boxes[index], element("bdi", {}, text), caution),
      element("span", { className: "quiet" }, `${number(count)}×`),
      element("button", { type: "button", ariaLabel: `Find ${text}`, onclick }, "Find"));
  };
  const code = element("code", {});
  const copy = copyButton(code);
  const hint = element("p", { className: "quiet" });
  const box = element("div", { className: "remedy" }, code, copy);
  const advice = remedy.command
    ? `Run this, and preview again. It keeps what ${option} has now.`
    : `Add these to ${remedy.file}, which ${option} reads: one a line, or in a table’s name column.`;
  card.oninput = () => {
    const ticked = boxes.filter((it) => it.checked).map((it) => it.value);
    code.textContent = visible(remedy.command ? remedy.command.join(ticked.join(",")) : ticked.join("\n"));
    hint.textContent = ticked.length > 0 ? visible(advice) : `Tick a word to see how to add it to ${option}.`;
    box.hidden = ticked.length === 0;
    copy.textContent = "Copy";
  };
  card.append(element("ul", { className: "words" }, words.map(line)), hint, box);
  card.oninput();
}

function showScope({ never_read, never_sent, destination, channels: shared, options }) {
  byId("never-read").append(...items(never_read));
  byId("never-sent").append(...items(never_sent));
  const rules = [["Goes to", destination], ["Channels", shared.join("; ") || "none"], ...options];
  byId("rules").append(...rules.map(([term, value]) => pair(term, value)));
}

showTotals();
showChart();
setUpMessages();
showTuning(byId("names-left"), preview.names_left);
showTuning(byId("words-replaced"), preview.words_replaced);
showScope(preview.scope);
