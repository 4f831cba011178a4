// Which cases a view shows. A view is the part of the address after "#", such as "suite=by_region&status=Fail".

const report = JSON.parse(document.getElementById("results").textContent);
const failing = ["Fail", "Crash", "Timeout", "Missing", "UnexpectedPass"];
const statusOf = item => item.status === "Pass" && item.cannot_fail ? "CannotFail" : item.status;
const problemOf = new Map(report.problems.flatMap((problem, index) => problem.cases.map(name => [name, `${index + 1}`])));

// The rules that a case is about, and those that its findings name.
function vuidsOf(item) {
  const named = item.findings.flatMap(({id, message}) => `${id} ${message}`.match(/VUID-[\w-]*\w/g) ?? []);
  return named.length ? [...new Set([...item.vuids, ...named])] : item.vuids;
}

// For each filter, the values that a case has.
const facets = {
  status: item => failing.includes(item.status) ? [item.status, "failing"] : [statusOf(item)],
  target: item => [item.target],
  problem: item => [problemOf.get(item.name)],
  suite: item => [item.name.split(".")[0]],
  feature: item => item.requires,
  vuid: vuidsOf,
};

// A word may stand anywhere in the text. A glob must match a whole word of it, such as the case's name.
function matcherFor(word) {
  if (/[*?]/.test(word)) {
    const pattern = word.replace(/[.+^${}()|\\]/g, "\\$&").replace(/\*+/g, "\\S*").replace(/\?/g, "\\S").replace(/\[!/g, "[^");
    try {
      const glob = new RegExp(`(^|\\s)${pattern}(\\s|$)`);
      return text => glob.test(text);
    } catch {
      // It is still being typed.
    }
  }
  return text => text.includes(word);
}

function searchedText(item) {
  const findings = item.findings.flatMap(({id, message}) => [id, message]);
  return [item.name, item.reason, item.signature, item.source, item.details, ...findings].join("\n").toLowerCase();
}

function currentView() {
  const view = new URLSearchParams(location.hash.slice(1));
  const hasFilter = [...view.keys()].some(key => key !== "case");
  if (!hasFilter && report.cases.some(item => failing.includes(item.status))) view.set("status", "failing");
  return view;
}

function casesIn(view) {
  const chosen = Object.keys(facets).filter(facet => view.get(facet));
  const words = (view.get("text") ?? "").toLowerCase().split(/\s+/).filter(Boolean).map(matcherFor);
  return report.cases.filter(item => {
    if (!chosen.every(facet => facets[facet](item).includes(view.get(facet)))) return false;
    const text = words.length && searchedText(item);
    return words.every(matches => matches(text));
  });
}

const addressOf = filters => "#" + new URLSearchParams(filters);
