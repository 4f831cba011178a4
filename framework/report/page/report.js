// The page: totals, problems and the list of cases. A case's details are built when it is opened.

const byId = id => document.getElementById(id);
const fields = byId("filters").elements;
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const link = (filters, ...text) => html("a", {href: addressOf(filters)}, ...text);
const pageSize = 200;
let matches = [];

function tally(items, keyOf) {
  const counts = new Map();
  for (const item of items) counts.set(keyOf(item), (counts.get(keyOf(item)) ?? 0) + 1);
  return counts;
}

const byStatus = tally(report.cases, statusOf);
const inOrder = counts => ["Pass", ...failing, "Warn", "CannotFail", "ExpectedFail", "KnownFlake", "Skip"].filter(status => counts.has(status));
const statuses = inOrder(byStatus);

function showHead() {
  // The cases of a fuzz run are its causes, and its totals are those of all that it generated.
  const totals = report.generated ? new Map(Object.entries(report.generated)) : byStatus;
  const sum = some => some.reduce((total, status) => total + (totals.get(status) ?? 0), 0);
  const failures = sum(failing), all = sum([...totals.keys()]);
  const verdict = report.incomplete ? "incomplete" : `${failures} of ${counted(all, "case")} failed`;
  const colour = failures || report.incomplete ? "Fail" : report.record_only ? "Warn" : "Pass";
  fill(byId("verdict"), {class: colour}, [verdict + (report.record_only ? " (record only)" : "")]);
  for (const text of [report.incomplete, report.record_only && "Record only: nothing was submitted, so no bytes were judged."])
    if (text) byId("banners").append(html("p", {class: "banner"}, text));
  for (const status of inOrder(totals)) {
    const text = `${totals.get(status)} ${status}`;
    byId("totals").append(fill(byStatus.has(status) ? link({status}, text) : html("span", {}, text), {class: status}, []), " ");
  }

  const {device, layer} = report;
  const selections = report.parts.map(({selection, shard}) =>
    (selection || "every driver case") + (shard.count > 1 ? `, shard ${shard.index} of ${shard.count}` : ""));
  const rows = [
    ["Device", device.null_driver ? "none: layer cases run on the null driver" : device.name],
    ["Driver", !device.null_driver && `${device.driver}, Vulkan ${device.api_version}, validation ${report.validation ? "on" : "off"}`],
    ["Layer", layer && `${layer.version}, ${layer.library}`],
    ["Also on", device.other_layers.join(", ")],
    ["Selection", selections.join("; ")],
    ["Options", report.options],
    ["Program", `vksubpass ${report.program || "0.1.0"}, ${report.seconds.toFixed(1)} s`],
    ...report.notes.map(note => ["Note", note]),
  ];
  for (const [term, text] of rows)
    if (text) byId("subjects").append(html("dt", {}, term), html("dd", {}, text));
}

function problemEntry(problem, number) {
  const share = problem.passing ? `${problem.count} of the ${problem.count + problem.passing} such cases` : "no such case passes";
  const whatever = problem.whatever.length ? `, whatever the ${problem.whatever.join(", ")}` : "";
  return html("li", {value: number},
    link({problem: number}, `${problem.title} (${counted(problem.count, "case")})`),
    problem.only.length ? html("div", {}, `Only ${problem.only.join("; ")} (${share})${whatever}`) : "",
    html("div", {}, "Simplest: ", link({problem: number, case: problem.simplest}, html("code", {}, problem.simplest)),
      problem.alone ? html("span", {class: "reason"}, problem.alone) : ""));
}

function showProblems() {
  const headings = {failure: "In the", warning: "Warnings about the", known: "Known failures of the"};
  const lists = new Map();
  fields.problem.append(new Option("any", ""));
  report.problems.forEach((problem, index) => {
    const heading = `${headings[problem.severity]} ${problem.subject}`;
    if (!lists.has(heading)) {
      lists.set(heading, html("ol"));
      const section = html("details", {}, html("summary", {}, heading), lists.get(heading));
      section.open = problem.severity === "failure";
      byId("problems").append(section);
    }
    lists.get(heading).append(problemEntry(problem, index + 1));
    fields.problem.append(new Option(`${index + 1}. ${problem.title}`, index + 1));
  });
  byId("problems").hidden = !report.problems.length;
}

// A table of one facet, whose cells lead to views, and the choices of its filter.
function showTotals(facet) {
  const groups = new Map();
  for (const item of report.cases)
    for (const key of facets[facet](item))
      groups.has(key) ? groups.get(key).push(item) : groups.set(key, [item]);
  const table = byId(`by-${facet}`);
  table?.append(html("tr", {}, html("th"), ...statuses.map(status => html("th", {}, status))));
  fields[facet].append(new Option("any", ""));
  for (const key of [...groups.keys()].sort()) {
    const counts = tally(groups.get(key), statusOf);
    const cell = status => html("td", {class: status}, counts.has(status) ? link({[facet]: key, status}, counts.get(status)) : "");
    table?.append(html("tr", {}, html("td", {}, link({[facet]: key}, key)), ...statuses.map(cell)));
    fields[facet].append(new Option(key, key));
  }
}

function showSkips() {
  const reasons = tally(report.cases.filter(item => item.status === "Skip"), item => item.reason);
  for (const [reason, count] of [...reasons].sort((one, other) => other[1] - one[1]))
    byId("skips").append(html("tr", {}, html("td", {}, link({status: "Skip", text: reason}, reason)), html("td", {}, count)));
  byId("skips").parentElement.hidden = !reasons.size;
}

function commandBox(command) {
  const text = html("pre", {class: "again"}, command), button = html("button", {type: "button", "aria-live": "polite"}, "Copy");
  button.onclick = () => {
    // Unlike navigator.clipboard, this also works on a page that is served over plain HTTP.
    getSelection().selectAllChildren(text);
    button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
  };
  return html("div", {class: "command"}, text, button);
}

function caseBody(item) {
  const facts = [
    `${item.target} case`, `${(item.seconds * 1000).toFixed(2)} ms`, item.observed && `observed ${item.observed}`,
    item.control && `control ${item.control}`, item.source, ...item.requires, ...item.vuids,
  ];
  const isListed = ["Pass", "Skip", "Missing"].includes(item.status) && !report.generated && !item.name.startsWith("replay.");
  const command = item.again ?? (isListed && `vksubpass ${item.name} ${report.options}`);
  return html("div", {},
    html("div", {}, facts.filter(Boolean).join(" \u00b7 "), " \u00b7 ", link({case: item.name}, "link to this case")),
    ...item.findings.map(({kind, id, message}) => html("pre", {}, html("b", {}, `${kind} ${id}\n`), message)),
    item.details ? html("pre", {}, item.details) : "",
    item.graph ? drawGraph(item.graph) : "",
    ...(item.pictures ?? []).filter(picture => picture.expected.length).map(drawPicture),
    command ? commandBox(command) : "");
}

function caseRow(item, open) {
  const summary = html("summary", {},
    html("span", {class: `status ${statusOf(item)}`}, statusOf(item)),
    html("code", {}, item.name),
    html("span", {class: "reason"}, item.reason));
  const row = html("details", {}, summary);
  const build = () => row.children.length === 1 && row.append(caseBody(item));
  row.ontoggle = build;
  // The address names the case that was opened last.
  summary.onclick = () => {
    const view = currentView();
    row.open ? view.delete("case") : view.set("case", item.name);
    history.replaceState(null, "", addressOf(view));
  };
  row.open = open;
  if (open) build();
  return row;
}

function showMore(opened) {
  const shown = byId("cases").children.length;
  const next = matches.slice(shown, shown + pageSize);
  byId("cases").append(...next.map(item => caseRow(item, item === opened)));
  byId("count").textContent = `Showing ${shown + next.length} of ${counted(matches.length, "matching case")}`;
  byId("more").hidden = shown + next.length === matches.length;
  return byId("cases").children[shown];
}

function showView() {
  const view = currentView();
  for (const name of ["text", ...Object.keys(facets)])
    if (fields[name].value !== (view.get(name) ?? "")) fields[name].value = view.get(name) ?? "";
  matches = casesIn(view);
  const named = report.cases.find(item => item.name === view.get("case"));
  if (named) matches = [named, ...matches.filter(item => item !== named)];
  byId("problems").open = !location.hash;
  byId("cases").replaceChildren();
  showMore(named ?? (matches[0]?.findings.length ? matches[0] : null));
}

function followAddress() {
  showView();
  if (location.hash) byId("cases-title").focus();
}

// Each change of a filter is a step in the history, but a word that is being typed is one step.
function changeView(isSameStep) {
  const filters = [...new FormData(byId("filters"))].filter(([name, value]) => value || name === "status");
  history[isSameStep ? "replaceState" : "pushState"](null, "", addressOf(filters));
  showView();
}

showHead();
showProblems();
["target", "suite", "feature", "vuid"].forEach(showTotals);
showSkips();
fields.status.append(new Option("any", ""), new Option("any failure", "failing"), ...statuses.map(status => new Option(status)));
byId("filters").oninput = event => changeView(event.target === fields.text && currentView().has("text"));
byId("filters").onsubmit = event => event.preventDefault();
byId("clear").onclick = () => {
  byId("filters").reset();
  changeView(false);
};
byId("more").onclick = () => showMore().querySelector("summary").focus();
onhashchange = followAddress;
// A browser restores the fields of a reloaded page after this script has run.
onpageshow = followAddress;
showView();
