// The subpass graph and the pictures of one case. Text from the results only ever becomes text nodes.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// The steps run down the page. Each dependency has a lane on their left, and its masks stand under its source.
function drawGraph(graph) {
  const external = 0xffffffff, letter = 7.9, line = 20, lane = 14;
  const steps = [
    `before the pass: ${graph.before || "nothing"}`,
    ...graph.subpasses.map((work, index) => `subpass ${index}: ${work || "nothing"}`),
    `after the pass: ${graph.after || "nothing"}`,
  ];
  const edges = graph.dependencies.map(edge => ({
    ...edge,
    from: edge.src === external ? 0 : edge.src + 1,
    to: edge.dst === external ? steps.length - 1 : edge.dst + 1,
  }));
  const left = (edges.length + 1) * lane, shapes = [], middles = [];
  let y = 2, widest = 0;
  const write = (text, x) => {
    widest = Math.max(widest, x + text.length * letter + 10);
    return svg("text", {x, y: y + 15}, text);
  };
  steps.forEach((step, index) => {
    shapes.push(svg("rect", {x: left, y, width: step.length * letter + 16, height: line + 2, rx: 4}), write(step, left + 8));
    middles.push(y + line / 2);
    y += line + 4;
    for (const edge of edges.filter(edge => edge.from === index)) {
      edge.y = y + line / 2;
      edge.text = write(edge.label + (edge.suspect ? "  \u25c0 the failure points here" : ""), left + 8);
      y += line;
    }
    y += 8;
  });
  edges.forEach((edge, index) => {
    // An invalid dependency may name a subpass that does not exist.
    if (!edge.text) return;
    const x = left - (index + 1) * lane, end = middles[edge.to] ?? edge.y;
    const path = `M${left + 4} ${edge.y}H${x}V${end}H${left - 1}m-6 -4l6 4l-6 4`;
    shapes.push(svg("g", {class: edge.suspect ? "suspect" : ""}, svg("path", {d: path}), edge.text));
  });
  return html("div", {class: "graph"},
    svg("svg", {width: widest, height: y, role: "img", "aria-label": "subpass graph"}, ...shapes));
}

// Equal values get equal colours, and values that differ in any bit almost always get different ones.
function colourOf(value) {
  const hash = Math.imul(value ^ (value >>> 15), 0x9e3779b1);
  return [hash >>> 24, (hash >>> 16) & 255, (hash >>> 8) & 255];
}

function drawPicture({label, width, height, expected, actual}) {
  const readout = html("output");
  const hex = value => "0x" + value.toString(16).padStart(8, "0");
  const panel = (caption, colourAt) => {
    const canvas = html("canvas", {width, height, role: "img", "aria-label": `${label}: ${caption}`});
    const image = new ImageData(width, height);
    for (let at = 0; at < width * height; ++at) image.data.set([...colourAt(at), 255], 4 * at);
    canvas.getContext("2d").putImageData(image, 0, 0);
    canvas.onmousemove = ({offsetX, offsetY}) => {
      const cell = (offset, shown, cells) => Math.max(0, Math.min(cells - 1, Math.floor(offset / shown * cells)));
      const x = cell(offsetX, canvas.clientWidth, width), y = cell(offsetY, canvas.clientHeight, height);
      readout.value = `(${x}, ${y}) expected ${hex(expected[y * width + x])}, got ${hex(actual[y * width + x])}`;
    };
    return html("figure", {}, canvas, html("figcaption", {}, caption));
  };
  const wrong = expected.filter((value, at) => value !== actual[at]).length;
  return html("div", {class: "picture"},
    html("div", {}, `${label}: ${wrong} of ${expected.length} wrong`),
    panel("expected", at => colourOf(expected[at])),
    panel("actual", at => colourOf(actual[at])),
    panel("difference (red)", at => expected[at] === actual[at] ? [225, 225, 225] : [210, 30, 30]),
    readout);
}
