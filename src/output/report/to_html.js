// Looks a device up among the page's records, and saves them. Text enters the page only as text.
"use strict";
(() => {
  const MOST_ROWS = 1000;
  const byId = id => document.getElementById(id);
  // A browser keeps a long text in pieces, and all of them together may be too long for a string.
  const pieces = () => Array.from(byId("assay-records").childNodes, node => node.data);

  function* lines() {
    let rest = "";
    for (const piece of pieces()) {
      const whole = (rest + piece).split("\n");
      rest = whole.pop();
      yield* whole;
    }
  }

  function add(parent, tag, text = "", style = "") {
    const child = parent.appendChild(document.createElement(tag));
    child.textContent = text;
    child.className = style;
    return child;
  }

  const text = value => typeof value === "string" ? value : JSON.stringify(value) ?? "";
  const figure = value => Number.isFinite(value) ? String(Number(value.toPrecision(5))) : "";

  function addResult(body, result) {
    const row = add(body, "tr"), passed = result.status === "passed";
    const share = result.better === "lower" ? result.limit / result.median : result.median / result.limit;
    const details = Object.entries(result.params ?? {}).map(([key, value]) => `${key}=${text(value)}`);
    if (result.peer)
      details.push(`to ${text(result.peer)}`);
    add(add(row, "td", `${text(result.benchmark)}/${text(result.case)}`), "small", details.join(" "));
    add(row, "td", text(result.time));
    add(row, "td", passed ? `${figure(result.median)} ${text(result.unit)}` : "", "number");
    add(row, "td", passed && Number.isFinite(share) ? `${(100 * share).toFixed(1)}%` : "", "number");
    add(add(row, "td", text(result.status), passed ? "good" : result.status === "unsupported" ? "faint" : "bad"),
        "small", [result.reason, result.cause, result.note].filter(Boolean).map(text).join(", "));
  }

  function addDevice(parent, id) {
    add(parent, "h3", id);
    const table = add(add(parent, "div", "", "table"), "table"), head = add(add(table, "thead"), "tr");
    for (const [name, style] of [["Case"], ["Time"], ["Median", "number"], ["Of limit", "number"], ["Check"]])
      add(head, "th", name, style);
    return add(table, "tbody");
  }

  function find(typed) {
    const sought = typed.trim().toLowerCase(), found = byId("found"), bodies = new Map();
    const spelled = JSON.stringify(sought).slice(1, -1).replaceAll("<", "\\u003c");
    let count = 0;
    found.replaceChildren();
    for (const line of lines()) {
      const record = line && line.toLowerCase().includes(spelled) ? JSON.parse(line) : {};
      const id = text(record.device);
      if (record.record !== "result" || !id.toLowerCase().includes(sought))
        continue;
      if (count++ === MOST_ROWS) {
        add(found, "p", `These are the first ${MOST_ROWS} results; give more of the name.`);
        break;
      }
      if (!bodies.has(id))
        bodies.set(id, addDevice(found, id));
      addResult(bodies.get(id), record);
    }
    if (count === 0)
      add(found, "p", "No result is of such a host or device.");
  }

  if (byId("finder")) {
    byId("finder").hidden = false;
    byId("finder").onsubmit = event => {
      event.preventDefault();
      find(byId("sought").value);
    };
    // report.html#node17 opens with that host's results.
    if (location.hash.length > 1)
      find(byId("sought").value = new URLSearchParams("q=" + location.hash.slice(1)).get("q"));
  }
  byId("save").hidden = false;
  byId("save").onclick = () => {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob(pieces()).slice(1));
    link.download = "records.jsonl";
    link.click();
  };
})();
