// Outside data on a gene's card: a forest plot for each question, over cancers and cohorts.

import { survivalCurves } from "pancan/card-survival";
import { figure, plot, valueAxis } from "pancan/charts";
import { core, load } from "pancan/data";
import { columns, columnWidth, h, part, table } from "pancan/dom";
import * as format from "pancan/format";
import { mark, measures, programs, sources, verdictOf } from "pancan/verdicts";

const ROW = 19;
const hasEstimate = (row) => row.estimate != null;
const PANELS = [
  {
    measure: "tumour_vs_normal",
    axis: "log2 fold change, tumour over normal",
    caption: "Lines are 95% intervals.",
    keeps: hasEstimate,
    point: (row) => [row.estimate, row.low, row.high],
    write: (row) => `log2 FC ${format.decimal(row.estimate)} (${format.interval(row.low, row.high)})`,
    none: 0,
  },
  {
    measure: "tumour_vs_normal",
    axis: "t statistic, tumour over normal",
    caption: "TCGA's table tells how certain a change is, and not how large.",
    keeps: (row) => !hasEstimate(row) && row.t != null,
    point: (row) => [row.t, 0, row.t],
    write: (row) => `t ${row.t.toFixed(1)}`,
    none: 0,
  },
  {
    measure: "staining",
    axis: "tumours that stain moderately or strongly, %",
    caption: "Lines are 95% intervals.",
    keeps: hasEstimate,
    point: (row) => [row.estimate, row.low, row.high].map((share) => 100 * share),
    write: (row) => `${format.share(row.estimate)} of ${row.samples}`,
    scale: { domain: [0, 100] },
  },
  {
    measure: "survival",
    axis: "hazard ratio for one standard deviation",
    caption: "Above 1, a higher level goes with shorter survival. Lines are 95% intervals.",
    keeps: hasEstimate,
    point: (row) => [row.estimate, row.low, row.high].map((ratio) => Math.max(ratio, 0.01)),
    write: (row) => `HR ${format.decimal(row.estimate)} (${format.interval(row.low, row.high)})`,
    none: 1,
    scale: { type: "log", nice: false, inset: 8 },
    ticks: [0.1, 0.25, 0.5, 0.7, 1, 1.4, 2, 4, 10],
  },
];

const panelOf = (row) => PANELS.find((panel) => panel.measure === row.measure && panel.keeps(row));

function forest(gene, panel, findings, width) {
  const rows = findings.filter((row) => panelOf(row) === panel);
  if (!rows.length) return null;
  const y = (_, place) => place;
  const label = (place) => `${format.shorten(rows[place].scope, 12)} · ${format.shorten(rows[place].source, 24)}`;
  const [x, x1, x2] = [0, 1, 2].map((end) => (row) => panel.point(row)[end]);
  const stroke = (row) => format.scopeColour(row.scope);
  const fill = (row) => (["confirmed", "contradicted"].includes(row.verdict) ? stroke(row) : "white");
  const title = (row) => `${row.title}\n${panel.write(row)}\n${row.verdict}`;
  const [least, most] = d3.extent([panel.none, ...rows.flatMap(panel.point)]);
  const ticks = panel.ticks?.filter((tick) => tick >= least && tick <= most);
  const caption = `${panel.caption} Filled points are confirmed or contradicted.`;
  const svg = plot({
    width,
    height: 50 + ROW * rows.length,
    marginLeft: Math.min(12 + 6.2 * d3.max(rows, (_, place) => label(place).length), width / 2),
    marginTop: 8,
    marginBottom: 42,
    x: { ...valueAxis(panel.axis), ...panel.scale, ...(ticks && { ticks, tickFormat: String }) },
    y: { type: "point", domain: d3.range(rows.length), label: null, tickFormat: label, tickSize: 0 },
    color: { type: "identity" },
    marks: [
      panel.none == null ? null : Plot.ruleX([panel.none]),
      Plot.ruleY(rows, { y, x1, x2, stroke, strokeWidth: 1.5 }),
      Plot.dot(rows, { y, x, stroke, fill, r: 4, title }),
    ],
  });
  return figure(`${gene} in outside data: ${panel.axis}`, svg, caption);
}

function verdictTable(rows) {
  const lines = rows.map((row) => [
    measures[row.measure],
    [row.source, " ", h("small", {}, row.title)],
    h("span", { className: "pick" }, mark(row.verdict), " ", row.verdict),
    [panelOf(row)?.write(row), h("small", { className: "block" }, row.note)],
    format.probability(row.fdr),
  ]);
  return table(["Check", "Source", "Verdict", "Finding", "#FDR"], lines);
}

// The scope that the reader came from is first, and open.
export async function outsidePart(gene, scope, width) {
  if (!sources.length && !programs[gene]) return [];
  const { figures, curves } = await load("outside");
  const index = core.genes.indexOf(gene);
  const findings = sources.map((source, place) => ({
    ...source,
    ...Object.fromEntries(Object.entries(figures[place]).map(([name, column]) => [name, column[index]])),
    verdict: verdictOf(source, gene),
  }));
  const byScope = d3.sort(
    d3.groups(findings, (row) => row.scope),
    ([name]) => name !== scope,
  );
  const block = ([name, rows]) => {
    const signs = rows.map((row) => mark(row.verdict, `${measures[row.measure]}, ${row.source}: ${row.verdict}`));
    const summary = h("summary", {}, format.scopeName(name), h("span", {}, signs));
    return h("details", { open: name === (scope ?? byScope[0][0]) }, summary, verdictTable(rows));
  };
  const half = columnWidth(width);
  const charts = [
    ...PANELS.map((panel) => forest(gene, panel, findings, half)),
    ...Object.entries(curves).map(([name, cohort]) => {
      const finding = findings.find((row) => row.source === name && row.measure === "survival");
      return cohort.genes[index] && survivalCurves(gene, cohort, index, finding, PANELS.at(-1).write, half);
    }),
  ];
  const elsewhere = `There is too little outside data for ${scope}, and what follows does not speak for it.`;
  const outside = part(
    "In outside data",
    programs[gene] && h("p", {}, h("b", {}, "Malignant programs: "), programs[gene].join("; ")),
    scope && byScope.length > 0 && byScope[0][0] !== scope && h("p", { className: "caution" }, elsewhere),
    byScope.map(block),
    columns(charts),
  );
  return [Object.assign(outside, { id: "card-outside" })];
}
