// The table of candidates and known genes, with its filters.

import { core, nearMisses, reported } from "pancan/data";
import { byId, h, latestOnly, watch } from "pancan/dom";
import * as format from "pancan/format";
import { rowMatcher } from "pancan/gene-names";
import { tickBox } from "pancan/shortlist";
import { ascending, column, hiddenGenes, note, numbers, pagedTable } from "pancan/table-parts";
import { hasVerdict, mark, marks, measures, programs, sources, sourcesOf, words } from "pancan/verdicts";

const TIERS = Object.keys(core.tiers);

function fdr(value, row) {
  const text = format.probability(value);
  if (!format.testedElsewhere(row)) return text;
  return h(
    "abbr",
    { title: `The larger of two FDRs: against ${core.comparisons[row.test_comparison]}` },
    text,
  );
}

function notes(row) {
  const chips = [row.fate === "known" && "known", row.surface && "surface", row.secreted && "secreted"];
  const caution = [!format.isFlagged(row) && row.flags, row.design_note].filter(Boolean).join(". ");
  const explained = (text, title) => title && [h("span", { className: "chip", title }, text), " "];
  return [
    explained("near miss", row.reason),
    format.isFlagged(row) && [h("span", { className: "chip warning", title: row.flags }, "flagged"), " "],
    explained("note", caution),
    explained(row.copy_number_note && `${row.band || "copy"} gain`, row.copy_number_note),
    chips.filter(Boolean).map((text) => [h("span", { className: "chip" }, text), " "]),
  ];
}

const VERDICT_TITLES = { tumour_vs_normal: "Bulk", staining: "Stain", survival: "Risk" };

function verdictColumn([measure, title]) {
  const most = d3.max(sources, ({ scope }) => sourcesOf(scope, measure).length);
  if (!most) return [];
  const width = Math.max(12 + 17 * most, 46);
  const options = { width, headerSort: false, headerTooltip: measures[measure] };
  return column(title, "gene", width, (_, row) => marks(row, measure), options);
}

function offerVerdicts() {
  const option = (value, text) => h("option", { value }, text);
  const { source, verdict } = byId("filters").elements;
  for (const [measure, label] of Object.entries(measures)) {
    const own = sources.filter((each) => each.measure === measure && each.title);
    const named = own.map((each) => option(sources.indexOf(each), `${each.source}, ${each.scope}`));
    if (own.length) source.append(h("optgroup", { label }, option(measure, `${label}: any source`), named));
  }
  verdict.append(...words.map((word) => option(word, word)));
  byId("verdict-key").prepend(...words.flatMap((word) => [mark(word), h("span", {}, ` ${word}`)]));
}

const COLUMNS = [
  column("", "gene", 30, tickBox, { width: 30, headerSort: false }),
  column("Gene", "gene", 112, (gene, row) => [format.geneLink(gene, row.scope), " ", note(row.name)], {
    widthGrow: 5,
  }),
  column("Cancer", "scope", 100, format.scopeName),
  numbers("Rank", "rank", 56, format.whole, ascending),
  column("Tier", "tier", 82, format.tier, { sorter: (a, b) => TIERS.indexOf(a) - TIERS.indexOf(b) }),
  numbers("Score", "score", 60, format.decimal),
  numbers("log2 FC", "log2fc", 54, format.decimal),
  column("Against", "comparison", 96, (_, row) =>
    h("small", { title: format.against(row) }, format.againstInBrief(row)),
  ),
  numbers("FDR", "fdr", 64, fdr, ascending),
  numbers("Patients rising", "patients_agreeing", 78, (count, row) =>
    format.outOf(count, row.patients_tested),
  ),
  numbers("Malignant cells with it", "malignant_percent", 84, format.percent),
  ...Object.entries(VERDICT_TITLES).flatMap(verdictColumn),
  column("Notes", "flags", 132, (_, row) => notes(row), {
    headerSort: false,
    cssClass: "wrapping",
    variableHeight: true,
  }),
];

function passes(row, { scope, tier, fate, surface, source, verdict }) {
  return (
    [scope, tier].every(({ name, value }) => !value || row[name] === value) &&
    (!fate.value || fate.value === (row.nearMiss ? "near_miss" : row.fate)) &&
    (row.surface || !surface.checked) &&
    (!verdict || hasVerdict(row, source.value, verdict.value))
  );
}

const searched = (row) => [row.gene, row.name, row.flags, row.role, programs[row.gene]];

// The counts on the first screen lead to the rows that they count.
function showCounted(form, { scope, tier }) {
  form.reset();
  form.elements.scope.value = scope;
  form.elements.tier.value = tier;
  form.dispatchEvent(new Event("input"));
}

export async function startTable() {
  const sizes = { paginationSize: 15, mostPrinted: 100 };
  const table = await pagedTable("#candidate-table", [...reported, ...nearMisses], COLUMNS, sizes);
  if (sources.length) offerVerdicts();
  const form = byId("filters");
  const filter = latestOnly(({ genes, keeps }) => {
    table.setFilter((row) => passes(row, form.elements) && keeps(row));
    byId("table-hint").replaceChildren(
      ...hiddenGenes(genes, table.getData("active"), form.elements.scope.value),
    );
  });
  for (const link of document.querySelectorAll("a[data-tier]"))
    link.onclick = () => showCounted(form, link.dataset);
  return watch(form, ({ text }) => filter(rowMatcher(text.value, searched)));
}
