// Draws the spots or cells of each section where they lay, over its picture if it has one.

import { figure, withGeneKey, withLegend } from "pancan/charts";
import { colours, core, load, rows } from "pancan/data";
import { byId, h, latestOnly, part, watch } from "pancan/dom";
import { FAINT, geneLink } from "pancan/format";
import { followGeneBox, mappedGene } from "pancan/gene-box";
import { addPanel, drawDots, newSheet, TITLE } from "pancan/panels";

const [GAP, SMALLEST, LARGEST, ON_CARD] = [8, 230, 720, 8];

// A colouring gives each point a colour, or none.
function groupColouring(tissue, column) {
  const names = tissue.points[column];
  const palette = column === "share" ? new Map(tissue.shares) : colours[column];
  const present = new Set(names);
  const entries = [...palette].filter(([name]) => present.has(name));
  return { colourOf: (point) => palette.get(names[point]), addKey: (svg) => withLegend(svg, entries) };
}

async function geneColouring(gene) {
  const digits = (await load("tissueExpression"))[gene];
  return {
    colourOf: (point) => core.ramp.colours[parseInt(digits[point], 16)] ?? core.unmeasuredColour,
    addKey: (svg) => withGeneKey(svg, digits.includes("-")),
  };
}

function sectionsOf(tissue) {
  const members = d3.group(d3.range(tissue.points.x.length), (point) => tissue.points.section[point]);
  return rows(tissue.sections).map((section, number) => ({ ...section, members: members.get(number) }));
}

function drawSection(panel, { points }, section, colourOf, opacity) {
  if (section.picture) {
    const image = panel.append("image").attr("href", section.picture).attr("preserveAspectRatio", "none");
    for (const name of ["x", "y", "width", "height"]) image.attr(name, section[name]);
  }
  const dots = panel.append("g").attr("opacity", section.picture ? opacity : 1);
  const at = (point) => [points.x[point], points.y[point]];
  for (const [colour, members] of d3.group(section.members, (point) => colourOf(point) ?? FAINT))
    drawDots(dots, members.map(at), colour, section.dot);
}

function tissueMaps(tissue, sections, { colourOf, addKey }, { width, opacity = 0.8, largest = LARGEST }) {
  const across = Math.min(Math.max(Math.floor(width / SMALLEST), 1), sections.length);
  const side = Math.min(width / across, largest);
  const height = Math.ceil(sections.length / across) * (side + TITLE);
  const svg = newSheet(width, height);
  const viewBox = [0, 0, tissue.side, tissue.side];
  sections.forEach((section, place) => {
    const [x, y] = [(place % across) * side, Math.floor(place / across) * (side + TITLE)];
    const title = `${section.name}, ${section.cancer}`;
    const panel = addPanel(svg, { x, y, side }, { title, gap: GAP, viewBox }).attr("class", "section");
    drawSection(panel, tissue, section, colourOf, opacity);
  });
  return addKey(svg.node());
}

// For a gene's card: the gene, and under it the calls. The sections of `scope` come first.
export async function tissuePart(gene, scope, width) {
  if (!byId("tissue-map")) return [];
  const tissue = await load("tissue");
  const sections = d3.sort(sectionsOf(tissue), ({ cancer }) => cancer !== scope).slice(0, ON_CARD);
  const draw = (colouring) => tissueMaps(tissue, sections, colouring, { width, largest: width / 2.5 });
  const mixtures = sections.some(({ unit }) => unit === "spots");
  const meaning =
    mixtures && " A spot is a mixture of cells: malignant means tumour-rich, and normal tumour-poor.";
  const maps = [
    figure(`Tissue sections, by ${gene}`, draw(await geneColouring(gene)), `Expression of ${gene}.`),
    figure("Tissue sections, by Malignant call", draw(groupColouring(tissue, "malignant")), [
      "The calls.",
      meaning,
    ]),
  ];
  return [part("On the tissue", maps)];
}

export async function startTissue() {
  const box = byId("tissue-map");
  if (!box) return;
  const tissue = await load("tissue");
  const all = sectionsOf(tissue);
  const show = latestOnly((drawn) => box.replaceChildren(drawn));

  async function draw({ colour, gene: input, section, opacity }) {
    const { gene, refusal } = colour.value === "gene" ? await mappedGene(input) : {};
    if (refusal) return h("p", { className: "caution", role: "status" }, refusal);
    const colouring = gene ? await geneColouring(gene) : groupColouring(tissue, colour.value);
    const sections = section.value ? [all[section.value]] : all;
    const svg = tissueMaps(tissue, sections, colouring, { width: box.clientWidth, opacity: opacity?.value });
    const by = gene ?? colour.selectedOptions[0].text;
    const title = `${section.value ? `Section ${sections[0].name}` : "Tissue sections"}, by ${by}`;
    const caption = gene ? ["Expression of ", geneLink(gene), "."] : `${by}.`;
    return figure(title, svg, [caption, " Gaps are places without tissue, or that failed QC."]);
  }

  return watch(byId("tissue-controls"), (fields, changed) => {
    followGeneBox(fields, changed);
    return show(draw(fields));
  });
}
