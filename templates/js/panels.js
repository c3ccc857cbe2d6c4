// What the maps of the cells and of the tissue share: square panels under headings, filled with dots.

import { STYLE } from "pancan/charts";
import { GREY, INK, shorten } from "pancan/format";

export const TITLE = 20; // the height of a heading
const LETTER = 7.2;

export function newSheet(width, height) {
  const svg = d3.create("svg").attr("width", width).attr("viewBox", [0, 0, width, height]);
  return svg.attr("style", STYLE).attr("fill", INK);
}

// The panel shows `viewBox` in the square `x y side`, less a gap. A heading with a `colour` is a lesser one.
export function addPanel(svg, { x, y, side }, { title, colour, gap, viewBox }) {
  const heading = svg
    .append("text")
    .attr("x", x + 4)
    .attr("y", y + 14)
    .attr("font-weight", colour ? 400 : 620);
  if (colour) heading.append("tspan").attr("fill", colour).text("● ");
  heading.append("tspan").text(shorten(title, Math.floor(side / LETTER)));
  const square = (tag) =>
    svg
      .append(tag)
      .attr("x", x)
      .attr("y", y + TITLE)
      .attr("width", side - gap)
      .attr("height", side - gap);
  const panel = square("svg").attr("viewBox", viewBox);
  square("rect").attr("fill", "none").attr("stroke", GREY).attr("stroke-width", 0.5); // or two maps read as one
  return panel;
}

// Thousands of dots of one colour are a single path of round line ends. Their size is in the panel's own
// units, so that they keep their weight when a saved picture is enlarged.
export function drawDots(layer, places, colour, size) {
  layer
    .append("path")
    .datum(size)
    .attr("d", places.map(([x, y]) => `M${x} ${y}h0`).join(""))
    .attr("stroke", colour)
    .attr("stroke-width", size)
    .attr("stroke-linecap", "round");
}
