// Two cancers side by side: effects, shared and specific genes, GO terms and cell composition.

import { figure, marginFor, plot, withLegend } from "pancan/charts";
import { core, load, reported, rows } from "pancan/data";
import { byId, columns, columnWidth, h, joined, part, table, watch } from "pancan/dom";
import * as format from "pancan/format";

const { GREY, INK, scopeColour, shorten } = format;
const [MOST_LISTED, MOST_LABELLED] = [36, 14];
const candidatesOf = (cancer) =>
  reported.filter((row) => row.scope === cancer && row.fate === "candidate").map((row) => row.gene);

function geneGroups(pair) {
  const [first, second] = pair.map(candidatesOf);
  return [
    { name: "Candidates in both", colour: INK, genes: [...d3.intersection(first, second)] },
    {
      name: `Only in ${pair[0]}`,
      colour: scopeColour(pair[0]),
      genes: [...d3.difference(first, second)],
      scope: pair[0],
    },
    {
      name: `Only in ${pair[1]}`,
      colour: scopeColour(pair[1]),
      genes: [...d3.difference(second, first)],
      scope: pair[1],
    },
  ];
}

function geneList({ name, genes, scope }) {
  const links = (some) =>
    h(
      "p",
      {},
      joined(
        some.map((gene) => format.geneLink(gene, scope)),
        ", ",
      ),
    );
  const rest = genes.slice(MOST_LISTED);
  const more = rest.length > 0 && h("details", {}, h("summary", {}, `${rest.length} more`), links(rest));
  return h(
    "div",
    { className: "gene-list" },
    h("h4", {}, `${name}: ${genes.length}`),
    links(genes.slice(0, MOST_LISTED)),
    more,
  );
}

// The best genes of each group in turn, skipping those whose label would cover an earlier one.
function labelled(points, pixelsPerUnit) {
  const chosen = [];
  for (const point of d3.sort(points, ({ rank }) => rank)) {
    const isClear = (other) =>
      Math.abs(other.x - point.x) * pixelsPerUnit > 70 || Math.abs(other.y - point.y) * pixelsPerUnit > 17;
    if (chosen.length < MOST_LABELLED && chosen.every(isClear)) chosen.push(point);
  }
  return chosen;
}

function effectScatter(pair, groups, effects, against, width) {
  const column = against ? `${against}_log2fc` : "log2fc";
  const [across, up] = pair.map((cancer) =>
    d3.index(
      rows(effects, (row) => effects.scope[row] === cancer),
      (row) => row.gene,
    ),
  );
  const all = groups.flatMap(({ genes, colour }) =>
    genes.map((gene, rank) => ({
      gene,
      rank,
      colour,
      x: across.get(gene)?.[column],
      y: up.get(gene)?.[column],
    })),
  );
  const points = all.filter(({ x, y }) => x != null && y != null);
  if (!points.length) return h("p", {}, "No candidate has this effect size in both cancers.");
  const domain = d3.nice(...d3.extent([0, 1, ...points.flatMap(({ x, y }) => [x, y])]), 8);
  const basis = against ? `against ${against.replace("_", " ")}` : "main comparison";
  const axis = (cancer) => ({
    domain,
    label: `log2 FC in ${shorten(cancer, 20)}, ${basis}`,
    labelAnchor: "center",
    labelArrow: "none",
    ticks: 6,
  });
  const line = (row) =>
    `${row.scope}: ${format.decimal(row[column])} against ${core.comparisons[against || row.comparison]}`;
  const title = ({ gene }) => [gene, line(across.get(gene)), line(up.get(gene))].join("\n");
  const svg = plot({
    width,
    height: width,
    margin: 42,
    marginTop: 20,
    x: axis(pair[0]),
    y: axis(pair[1]),
    color: { type: "identity" },
    marks: [
      Plot.ruleX([0], { stroke: GREY }),
      Plot.ruleY([0], { stroke: GREY }),
      Plot.line(
        domain.map((end) => [end, end]),
        { stroke: GREY, strokeDasharray: "4 4", strokeWidth: 1 },
      ),
      Plot.dot(points, {
        x: "x",
        y: "y",
        fill: "colour",
        r: 3.5,
        fillOpacity: 0.75,
        title,
        href: ({ gene }) => format.cardAddress(gene),
      }),
      Plot.text(labelled(points, (width - 84) / (domain[1] - domain[0])), {
        x: "x",
        y: "y",
        text: "gene",
        dy: -10,
        fill: INK,
        stroke: "white",
        pointerEvents: "none",
      }),
    ],
  });
  const missing = all.length - points.length;
  const caption = `Each dot is a candidate, and opens its card.${missing ? ` Not drawn, for lack of an effect in one cancer: ${missing}.` : ""}`;
  return figure(
    "effect-against-effect",
    withLegend(
      svg,
      groups.map(({ name, colour }) => [name, colour]),
    ),
    caption,
  );
}

function termTable(pair, bestTerms, termTests) {
  const key = (term) => `${term.gene_list} ${term.namespace} ${term.go_id}`;
  const [best, tests] = [bestTerms, termTests].map((terms) =>
    rows(terms, (row) => pair.includes(terms.scope[row])),
  );
  if (!best.length) return h("p", {}, "No term is enriched in either cancer.");
  const result = (term, cancer) => {
    const test = tests.find((other) => other.scope === cancer && key(other) === key(term));
    if (!test) return h("small", { title: "Not among this cancer's best enriched terms" }, "not listed");
    const fdr = h("small", { className: "block" }, `FDR ${format.probability(test.fdr)}`);
    return [h(test.fdr <= core.termFdr ? "b" : "small", {}, `×${test.fold.toFixed(1)}`), fdr];
  };
  const lines = d3
    .sort(d3.groups(best, key), ([name]) => name)
    .map(([, [term]]) => [
      [term.term, h("small", { className: "block" }, `${core.geneLists[term.gene_list]}, ${term.namespace}`)],
      ...pair.map((cancer) => result(term, cancer)),
    ]);
  return table(["GO term", ...pair.map((cancer) => `#${shorten(cancer, 20)}`)], lines);
}

function compositionChart(pair, composition, width) {
  const groups = rows(composition, (row) => pair.includes(composition.cancer[row]));
  const totals = d3.rollup(
    groups,
    (own) => d3.sum(own, (group) => group.cells),
    (group) => group.cancer,
  );
  const share = (group) => group.cells / totals.get(group.cancer);
  const types = d3.groupSort(
    groups,
    (own) => -d3.sum(own, share),
    (group) => group.cell_type,
  );
  const place = { x: share, y: "cancer", fy: "cell_type" };
  const svg = plot({
    width,
    height: 20 + 32 * types.length,
    marginLeft: marginFor(types),
    marginRight: 44,
    x: { axis: null },
    y: { axis: null, domain: pair },
    fy: { domain: types, label: null, axis: "left", padding: 0.2 },
    marks: [
      Plot.barX(groups, { ...place, fill: (group) => scopeColour(group.cancer) }),
      Plot.text(groups, {
        ...place,
        text: (group) => d3.format(".1%")(share(group)),
        textAnchor: "start",
        dx: 4,
        fontSize: 10.5,
      }),
    ],
  });
  const legend = pair.map((cancer) => [cancer, scopeColour(cancer)]);
  return figure(
    "cell-composition",
    withLegend(svg, legend),
    "Share of the cells of tumour tissue. Sorting and dissociation shape this as much as biology does.",
  );
}

export async function startComparison() {
  if (core.cancers.length < 2) return;
  const [box, { effects, bestTerms, termTests, composition }] = [byId("comparison"), await load("effects")];
  watch(byId("pair"), ({ first, second, against }) => {
    const pair = [first.value, second.value];
    if (pair[0] === pair[1]) return box.replaceChildren(h("p", {}, "Pick two different cancers."));
    const half = columnWidth(box.clientWidth);
    const groups = geneGroups(pair);
    box.replaceChildren(
      columns(effectScatter(pair, groups, effects, against.value, half), h("div", {}, groups.map(geneList))),
      columns(
        part("GO terms side by side", termTable(pair, bestTerms, termTests)),
        part("Cell composition", compositionChart(pair, composition, half)),
      ),
    );
  });
}
