// The subpass graph and the pictures of one case. Text from the results only ever becomes text nodes.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

// The steps run down the page. Each dependency has a lane on their left, and its masks stand under its source.
function drawGraph(graph) {
  const external = 0xffffffff;
  const steps = [
    `before the pass: ${graph.before || "nothing"}`,
    ...graph.subpasses.map((work, index) => `subpass ${index}: ${work || "nothing"}`),
    `after the pass: ${graph.after || "nothing"}`,
  ];
  const edges = graph.dependencies.map(edge => ({
    ...edge,
    // An invalid dependency may name a subpass that does not exist.
    from: edge.src === external ? 0 : Math.min(edge.src + 1, steps.length - 1),
    to: edge.dst === external ? steps.length - 1 : edge.dst + 1,
  }));
  const column = edges.length + 1, rows = [], rowOfStep = [];
  const addRow = (kind, text) => rows.push(html("div", {class: kind, style: `grid-area: ${rows.length + 1} / ${column}`}, text));
  steps.forEach((step, index) => {
    rowOfStep.push(addRow("step", step));
    for (const edge of edges.filter(edge => edge.from === index))
      edge.row = addRow(edge.suspect ? "edge suspect" : "edge", edge.label + (edge.suspect ? "  \u25c0 the failure points here" : ""));
  });
  const lanes = edges.map((edge, index) => {
    const end = rowOfStep[edge.to] ?? edge.row;
    const area = `${Math.min(edge.row, end)} / ${column - index - 1} / ${Math.max(edge.row, end)} / ${column}`;
    return html("div", {class: `lane ${end < edge.row ? "up" : "down"} ${edge.suspect ? "suspect" : ""}`, style: `grid-area: ${area}`});
  });
  const columns = edges.length ? `repeat(${edges.length}, min(12px, ${30 / edges.length}%))` : "";
  return html("div", {class: "graph", style: `grid-template-columns: ${columns} minmax(0, 1fr)`}, ...rows, ...lanes);
}

// Equal values get equal colours, and values that differ in any bit almost always get different ones.
function colourOf(value) {
  const hash = Math.imul(value ^ (value >>> 15), 0x9e3779b1);
  return [hash >>> 24, (hash >>> 16) & 255, (hash >>> 8) & 255];
}

function drawPicture({label, width, height, expected, actual}) {
  const readout = html("output");
  const hex = value => "0x" + value.toString(16).padStart(8, "0");
  const within = (cell, cells) => Math.max(0, Math.min(cells - 1, Math.floor(cell)));
  let x = 0, y = 0;
  const pointAt = (column, row) => {
    [x, y] = [within(column, width), within(row, height)];
    readout.value = `(${x}, ${y}) expected ${hex(expected[y * width + x])}, got ${hex(actual[y * width + x])}`;
  };
  const firstWrong = expected.findIndex((value, at) => value !== actual[at]);
  pointAt(firstWrong % width, firstWrong / width);
  const panel = (caption, colourAt) => {
    const canvas = html("canvas", {width, height, role: "img", "aria-label": `${label}: ${caption}`});
    const image = new ImageData(width, height);
    for (let at = 0; at < width * height; ++at) image.data.set([...colourAt(at), 255], 4 * at);
    canvas.getContext("2d").putImageData(image, 0, 0);
    canvas.onmousemove = event => pointAt(event.offsetX / canvas.clientWidth * width, event.offsetY / canvas.clientHeight * height);
    return html("figure", {}, canvas, html("figcaption", {}, caption));
  };
  const wrong = expected.filter((value, at) => value !== actual[at]).length;
  const picture = html("div", {class: "picture", tabindex: 0, title: "The arrow keys choose an element"},
    html("div", {}, `${label}: ${wrong} of ${expected.length} wrong`),
    panel("expected", at => colourOf(expected[at])),
    panel("actual", at => colourOf(actual[at])),
    panel("difference (red)", at => expected[at] === actual[at] ? [225, 225, 225] : [210, 30, 30]),
    readout);
  picture.onkeydown = event => {
    const step = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1]}[event.key];
    if (!step || event.altKey) return;
    event.preventDefault();
    pointAt(x + step[0], y + step[1]);
  };
  return picture;
}
