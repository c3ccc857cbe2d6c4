// Numbers the clusters of a map. A number keeps its size at any zoom, and steps aside from small clusters.
// All lengths here are pixels of the panel.

import { MUTED } from "pancan/format";

const [HEIGHT, LETTER, STEPS, NEAR, FEWEST] = [12, 7, [13, 20, 28], 50, 10];
// A step of one pixel is worth as much as covering 1% of a cluster.
const COST_OF_A_PIXEL = 0.01;
const OFFSETS = [
  [0, 0],
  ...d3.cross(STEPS, d3.range(8), (step, turn) =>
    [Math.cos, Math.sin].map((wave) => step * wave((turn * Math.PI) / 4)),
  ),
];

function centralPoint(points) {
  const [x, y] = ["x", "y"].map((axis) => d3.median(points, (point) => point[axis]));
  return d3.least(points, (point) => Math.hypot(point.x - x, point.y - y));
}

// Of the free places about a cluster, the one that hides least of any cluster.
function bestPlace(name, anchor, points, placed, side) {
  const half = (LETTER * name.length) / 2 + 1;
  const near = points.filter(({ x, y }) => Math.abs(x - anchor.x) < NEAR && Math.abs(y - anchor.y) < NEAR);
  const reaches = (place, { x, y }, across, down) =>
    Math.abs(x - place.x) < across && Math.abs(y - place.y) < down;
  const isFree = (place) =>
    Math.min(place.x, side - place.x) > half &&
    Math.min(place.y, side - place.y) > HEIGHT / 2 &&
    !placed.some((other) => reaches(place, other, half + other.half + 2, HEIGHT + 2));
  const cost = (place) =>
    COST_OF_A_PIXEL * place.step +
    d3.sum(near, (point) => (reaches(place, point, half, HEIGHT / 2) ? point.share : 0));
  const places = OFFSETS.map(([x, y]) => ({ x: anchor.x + x, y: anchor.y + y, step: Math.hypot(x, y) }));
  const best = d3.least(places.filter(isFree), cost);
  return best && { ...best, name, anchor, half };
}

// `points` have `x y label`. A number that finds no free place appears on zooming in.
export function drawLabels(layer, points, side) {
  const inView = points.filter(({ x, y, label }) => label && Math.min(x, y, side - x, side - y) >= 0);
  const sizes = d3.rollup(
    points,
    (own) => own.length,
    (point) => point.label,
  );
  for (const point of inView) point.share = 1 / sizes.get(point.label);
  const largestFirst = d3.sort(
    d3.group(inView, (point) => point.label),
    ([, own]) => -own.length,
  );
  const placed = [];
  for (const [name, own] of largestFirst) {
    if (own.length < Math.min(sizes.get(name) / 2, FEWEST)) continue; // strays of a cluster out of view
    const place = bestPlace(name, centralPoint(own), inView, placed, side);
    if (place) placed.push(place);
  }
  layer.selectChildren().remove();
  for (const { x, y, anchor, step } of placed.filter(({ step }) => step)) {
    const end = d3.interpolate([x, y], [anchor.x, anchor.y])(HEIGHT / 2 / step);
    layer
      .append("polyline")
      .attr("points", [anchor.x, anchor.y, ...end])
      .attr("stroke", MUTED)
      .attr("stroke-width", 0.7);
  }
  layer
    .selectAll("text")
    .data(placed)
    .join("text")
    .text(({ name }) => name)
    .attr("x", ({ x }) => x)
    .attr("y", ({ y }) => y + 4)
    .attr("text-anchor", "middle")
    .attr("style", "font: 600 11px Inter, Arial; stroke: white; stroke-width: 4; paint-order: stroke")
    .attr("stroke-linejoin", "round");
}
