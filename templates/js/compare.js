// Two cancers side by side: effects, shared and specific genes, GO terms and cell composition.

import { figure, marginFor, plot, withLegend } from "pancan/charts";
import { geneGroups } from "pancan/compare-genes";
import { core, load, rows } from "pancan/data";
import { byId, columns, columnWidth, h, joined, part, table, watch } from "pancan/dom";
import * as format from "pancan/format";
import { termDetails } from "pancan/terms";

const { GREY, INK, scopeColour, shorten } = format;
const [MOST_LISTED, MOST_LABELLED] = [36, 14];

function geneList({ name, meaning, colour, genes }) {
  const links = (some) =>
    h(
      "p",
      {},
      joined(
        some.map(({ gene, scopes }) => format.geneLink(gene, scopes)),
        ", ",
      ),
    );
  const rest = genes.slice(MOST_LISTED);
  const more = rest.length > 0 && h("details", {}, h("summary", {}, `${rest.length} more`), links(rest));
  return h(
    "div",
    { className: "gene-list" },
    h("h4", { className: "scope", style: `--colour: ${colour}` }, `${name}: ${genes.length}`),
    h("small", {}, meaning),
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

function effectScatter(pair, groups, against, width) {
  const all = groups.flatMap(({ genes, colour }) =>
    genes.map((own, rank) => ({ ...own, rank, colour, x: own.sides[0].effect, y: own.sides[1].effect })),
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
  const line = ({ cancer, effect, comparison }) =>
    `${cancer}: ${format.decimal(effect)} against ${core.comparisons[against || comparison]}`;
  const title = ({ gene, sides }) => [gene, ...sides.map(line)].join("\n");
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
        href: ({ gene, scopes }) => format.cardAddress(gene, scopes),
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
  d3.select(svg).selectAll("a").attr("tabindex", -1); // the lists beside it have the same links
  const missing = all.length - points.length;
  const caption = `Each dot is a candidate of either cancer, and opens its card on both.${missing ? ` Not drawn, for lack of an effect in one cancer: ${missing}.` : ""}`;
  return figure(
    `Candidates of ${pair.join(" and ")}: effect against effect, ${basis}`,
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
    const fold = h(test.fdr <= core.termFdr ? "b" : "small", {}, `×${test.fold.toFixed(1)}`);
    return termDetails([fold, fdr], test.genes, cancer);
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
        text: (group) => (share(group) < 0.001 ? "<0.1%" : d3.format(".1%")(share(group))),
        textAnchor: "start",
        dx: 4,
        fontSize: 10.5,
      }),
    ],
  });
  const legend = pair.map((cancer) => [cancer, scopeColour(cancer)]);
  return figure(
    `Cell composition of ${pair.join(" and ")}`,
    withLegend(svg, legend),
    "Share of the cells of tumour tissue. Sorting and dissociation shape this as much as biology does.",
  );
}

export async function startComparison() {
  if (core.cancers.length < 2) return;
  const [box, data] = [byId("comparison"), await load("effects")];
  const { bestTerms, termTests, composition } = data;
  watch(byId("pair"), ({ first, second, against }) => {
    const pair = [first.value, second.value];
    if (pair[0] === pair[1]) return box.replaceChildren(h("p", {}, "Pick two different cancers."));
    const half = columnWidth(box.clientWidth);
    const groups = geneGroups(pair, data, against.value ? `${against.value}_log2fc` : "log2fc");
    box.replaceChildren(
      columns(effectScatter(pair, groups, against.value, half), h("div", {}, groups.map(geneList))),
      columns(
        part("GO terms side by side", termTable(pair, bestTerms, termTests)),
        part("Cell composition", compositionChart(pair, composition, half)),
      ),
    );
  });
}
