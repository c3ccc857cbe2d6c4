// Draws the cells: the pooled map, then each cancer, all on one colour scale.

import { core, load } from "pancan/data";
import { h } from "pancan/dom";
import { FAINT, scopeColour } from "pancan/format";
import { drawLabels } from "pancan/map-labels";
import { addPanel, drawDots, newSheet, TITLE } from "pancan/panels";

const [EXTENT, PAD, GAP] = [1000, 20, 4];
const WINDOW = EXTENT + 2 * PAD;

// The pooled map fills a square of several places on the left, or the whole width of a phone.
function layOut(width, count) {
  const across = width < 560 ? 2 + (count > 8) : count > 6 ? 7 : count > 4 ? 5 : count ? 4 : 3;
  const span = width < 560 ? across : count > 6 ? 3 : 2;
  const [side, step] = [width / across, width / across + TITLE];
  const free = d3
    .range(span * across + count)
    .filter((place) => place % across >= span || place / across >= span);
  const small = free
    .slice(0, count)
    .map((place) => ({ x: (place % across) * side, y: Math.floor(place / across) * step, side }));
  return [{ x: 0, y: 0, side: span * side }, ...small];
}

function describe(cells, cell) {
  const names = [cells.subcluster[cell], cells.cancer[cell], `patient ${cells.patient[cell]}`];
  return [...names, cells.lineage[cell], `call: ${cells.malignant[cell]}`].join(" · ");
}

// A window on the map; what is drawn in the returned group zooms.
function addView(svg, place, title, colour) {
  const panel = addPanel(svg, place, { title, colour, gap: GAP, viewBox: [-PAD, -PAD, WINDOW, WINDOW] });
  const view = panel.attr("class", "panel").append("g").attr("class", "view");
  view.append("rect").attr("width", EXTENT).attr("height", EXTENT).attr("fill", "white");
  return view;
}

function describeOnHover(view, cells, members, note) {
  view.on("pointerleave", () => note.replaceChildren());
  view.on("pointermove", (event) => {
    const [across, down] = d3.pointer(event);
    const distance = (cell) => Math.hypot(cells.x[cell] - across, EXTENT - cells.y[cell] - down);
    const cell = d3.least(members, distance);
    note.textContent = distance(cell) < PAD ? describe(cells, cell) : "";
  });
}

// Returns a call that numbers the pooled map for a zoom.
function addLabels(svg, cells, labels, side) {
  const layer = svg.append("g").attr("class", "labels").attr("pointer-events", "none");
  layer.attr("transform", `translate(0,${TITLE})`);
  const pixel = d3.scaleLinear([-PAD, EXTENT + PAD], [0, side]);
  return (zoom) => {
    const [x, y] = [(cell) => zoom.applyX(cells.x[cell]), (cell) => zoom.applyY(EXTENT - cells.y[cell])];
    const points = labels.map((label, cell) => ({ label, x: pixel(x(cell)), y: pixel(y(cell)) }));
    drawLabels(layer, points, side);
  };
}

// All panels zoom together. The plain wheel and one finger still scroll the page. Returns the buttons.
function addZoom(svg, relabel) {
  const panels = svg.selectAll(".panel");
  const whole = [
    [0, 0],
    [EXTENT, EXTENT],
  ];
  const button = (text, title, ...change) =>
    h("button", { type: "button", title, onclick: () => d3.select(panels.node()).call(...change) }, text);
  const zoom = d3
    .zoom()
    .scaleExtent([1, 12])
    .extent(whole)
    .translateExtent(whole)
    .filter((event) => (event.type === "wheel" ? event.ctrlKey : event.touches?.length !== 1))
    .on("zoom", ({ transform }) => {
      panels.property("__zoom", transform);
      const views = svg.selectAll(".view").attr("transform", transform);
      views.selectAll("path").attr("stroke-width", (size) => size / Math.sqrt(transform.k));
      relabel?.(transform);
    });
  panels.call(zoom);
  relabel?.(d3.zoomIdentity);
  return h(
    "span",
    { className: "zoom" },
    button("Zoom in", "Ctrl and the wheel, or a pinch, also zooms", zoom.scaleBy, 2),
    button("Reset zoom", "Show the whole map", zoom.transform, d3.zoomIdentity),
  );
}

// Returns the picture, and a line with its buttons that names the cell under the pointer.
export async function cellMaps({ codes, palette, labels, addKey, isGene }, { title, width }) {
  const cells = await load("cells");
  const all = d3.range(cells.x.length);
  const outline = d3
    .groups(all, (cell) => `${cells.x[cell] >> 4} ${cells.y[cell] >> 4}`)
    .map(([, [first]]) => first);
  const cancers = core.cancers.length > 1 ? core.cancers : [];
  const places = layOut(width, cancers.length);
  const height = d3.max(places, ({ y, side }) => y + side + TITLE);
  const svg = newSheet(width, height);
  const at = (members) => members.map((cell) => [cells.x[cell], EXTENT - cells.y[cell]]);
  const hovered = h("span");

  for (const [cancer, place] of d3.zip([null, ...cancers], places)) {
    const members = all.filter((cell) => !cancer || cells.cancer[cell] === cancer);
    const coloured = members.filter((cell) => codes[cell] >= 0);
    const pixels = Math.min(Math.max((0.75 * place.side) / Math.sqrt(members.length + all.length / 4), 2), 7);
    const size = (pixels * WINDOW) / place.side;
    const unmeasured = isGene && members.every((cell) => codes[cell] === 0) ? ": not measured" : "";
    const view = addView(svg, place, (cancer ?? title) + unmeasured, cancer && scopeColour(cancer));
    if (coloured.length < all.length) drawDots(view, at(outline), FAINT, Math.max(size, WINDOW / 55));
    const byCode = d3.group(coloured, (cell) => codes[cell]);
    for (const code of d3.sort(byCode.keys())) drawDots(view, at(byCode.get(code)), palette[code], size);
    describeOnHover(view, cells, members, hovered);
  }
  const buttons = addZoom(svg, labels ? addLabels(svg, cells, labels, places[0].side - GAP) : null);
  return { svg: addKey(svg.node()), note: h("p", { className: "hover-note" }, buttons, hovered) };
}
