// Totals, filters and the list of cases. A case's details are built when it is opened.

const byId = id => document.getElementById(id);
const report = JSON.parse(byId("results").textContent);
const filters = byId("filters").elements;
const failing = ["Fail", "Crash", "Timeout", "Missing", "UnexpectedPass"];
const statuses = ["Pass", ...failing, "Warn", "ExpectedFail", "KnownFlake", "Skip"]
  .filter(status => report.cases.some(item => item.status === status));
const facets = {suite: item => [item.name.split(".")[0]], feature: item => item.requires, vuid: item => item.vuids};
const failures = report.cases.filter(item => failing.includes(item.status)).length;
const pageSize = 200;
let matches = [];

function showSubjects() {
  const {device, layer, shard, generated} = report;
  const rows = [
    ["Device", device.null_driver ? "none: layer cases run on the null driver" : device.name],
    ["Driver", !device.null_driver && `${device.driver}, Vulkan ${device.api_version}`],
    ["Validation", !device.null_driver && (report.validation ? "on" : "off")],
    ["Layer", layer && `${layer.version}, ${layer.library}`],
    ["Options", report.options],
    ["Shard", shard.count > 1 && `${shard.index} of ${shard.count}`],
    ["Generated", generated && Object.entries(generated).map(([status, count]) => `${count} ${status}`).join(", ")],
    ["Time", `${report.seconds.toFixed(1)} s`],
    ...report.notes.map(note => ["Note", note]),
  ];
  for (const [term, text] of rows)
    if (text) byId("subjects").append(html("dt", {}, term), html("dd", {}, text));
  fill(byId("verdict"), {class: failures ? "Fail" : "Pass"}, [`${failures} of ${report.cases.length} cases failed`]);
}

// A table of one facet, whose cells set the filters, and the choices of its filter.
function showTotals(facet) {
  const totals = new Map();
  for (const item of report.cases)
    for (const key of facets[facet](item)) {
      if (!totals.has(key)) totals.set(key, {});
      totals.get(key)[item.status] = (totals.get(key)[item.status] ?? 0) + 1;
    }
  const cell = (text, key, status) => {
    const button = html("button", {type: "button"}, text);
    button.onclick = () => {
      byId("filters").reset();
      filters[facet].value = key;
      filters.status.value = status;
      applyFilters();
      byId("filters").scrollIntoView();
    };
    return html("td", {class: status}, text && button);
  };
  const table = byId(`by-${facet}`);
  table.append(html("tr", {}, html("th"), ...statuses.map(status => html("th", {}, status))));
  filters[facet].append(new Option("any", ""));
  for (const key of [...totals.keys()].sort()) {
    table.append(html("tr", {}, cell(key, key, ""), ...statuses.map(status => cell(totals.get(key)[status] ?? "", key, status))));
    filters[facet].append(new Option(key, key));
  }
}

function caseBody(item) {
  const facts = [
    `${item.target} case`, `${(item.seconds * 1000).toFixed(2)} ms`, item.observed && `observed ${item.observed}`,
    item.control && `control ${item.control}`, ...item.requires, ...item.vuids,
  ];
  return html("div", {},
    html("div", {}, facts.filter(Boolean).join(" \u00b7 ")),
    ...item.findings.map(({kind, id, message}) => html("pre", {}, html("b", {}, `${kind} ${id}\n`), message)),
    item.graph ? drawGraph(item.graph) : "",
    ...(item.pictures ?? []).filter(picture => picture.expected.length).map(drawPicture),
    html("pre", {class: "again"}, item.again ?? `vksubpass ${item.name} ${report.options}`));
}

function caseRow(item, open) {
  const row = html("details", {}, html("summary", {},
    html("span", {class: `status ${item.status}`}, item.status),
    html("code", {}, item.name),
    html("span", {class: "reason"}, item.reason)));
  const build = () => row.children.length === 1 && row.append(caseBody(item));
  row.ontoggle = build;
  row.open = open;
  if (open) build();
  return row;
}

function showMore() {
  const shown = byId("cases").children.length;
  const next = matches.slice(shown, shown + pageSize);
  byId("cases").append(...next.map((item, index) => caseRow(item, shown + index === 0 && item.findings.length > 0)));
  byId("count").textContent = `Showing ${shown + next.length} of ${matches.length} matching cases`;
  byId("more").hidden = shown + next.length === matches.length;
}

function applyFilters() {
  const status = filters.status.value, text = filters.text.value.trim().toLowerCase();
  const chosen = Object.keys(facets).map(facet => [facets[facet], filters[facet].value]).filter(([, key]) => key);
  matches = report.cases.filter(item =>
    (status === "failing" ? failing.includes(item.status) : !status || item.status === status) &&
    chosen.every(([keysOf, key]) => keysOf(item).includes(key)) &&
    (!text || `${item.name} ${item.reason}`.toLowerCase().includes(text)));
  byId("cases").replaceChildren();
  showMore();
}

showSubjects();
Object.keys(facets).forEach(showTotals);
filters.status.append(new Option("any", ""), new Option("any failure", "failing"), ...statuses.map(status => new Option(status)));
filters.status.value = failures ? "failing" : "";
byId("filters").oninput = applyFilters;
byId("filters").onsubmit = event => event.preventDefault();
byId("more").onclick = showMore;
applyFilters();
