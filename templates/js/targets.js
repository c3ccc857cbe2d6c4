// The table of surface targets, with its filters.

import { load, rows } from "pancan/data";
import { byId, h, latestOnly, watch } from "pancan/dom";
import * as format from "pancan/format";
import { rowMatcher } from "pancan/gene-names";
import { ascending, column, hiddenGenes, note, numbers, pagedTable } from "pancan/table-parts";

const below = (text) => h("small", { className: "block", title: text ?? "" }, text);

function patientBars(patients, covering) {
  const bar = ([name, percent]) =>
    h("span", {
      title: `${name}: ${percent}%`,
      style: `--share: ${percent}%; --bar: ${percent >= covering ? format.ACCENT : format.MUTED}`,
    });
  return h("span", { className: "patient-bars" }, patients.map(bar));
}

const margin = (title, normal) =>
  numbers(title, `${normal}_margin`, 150, (log2, row) => {
    if (log2 == null) return note("not in the atlas");
    const fold = `${d3.format(".2~r")(2 ** log2)}×`;
    const highest = `${format.whole(row[`highest_${normal}_ntpm`])} in ${row[`highest_${normal}`]}`;
    return [log2 > 0 ? h("b", {}, fold) : fold, below(highest)];
  });

function notes(row) {
  const chip = (text, title, kind = "") => [h("span", { className: `chip ${kind}`, title }, text), " "];
  return [
    ["candidate", "known"].includes(row.fate) && chip(row.fate, ""),
    row.flags && (format.isFlagged(row) ? chip("flagged", row.flags, "warning") : chip("note", row.flags)),
    below(row.therapies),
  ];
}

const columnsFor = (covering) => [
  numbers("Rank", "rank", 56, format.whole, { ...ascending, width: 56 }),
  column("Gene", "gene", 120, (gene, row) => [format.geneLink(gene, row.scope), below(row.name)], {
    widthGrow: 2,
  }),
  numbers("Malignant cells with it", "percent_positive", 96, format.percent, { width: 96 }),
  column("In each patient", "by_patient", 120, (patients) => patientBars(patients, covering), {
    headerSort: false,
  }),
  numbers(`Patients with ${covering}% or more`, "share_covered", 104, (share, row) => [
    format.share(share),
    below(format.outOf(row.patients_covered, row.patients)),
  ]),
  numbers("Level, per million", "level", 84, format.whole, { width: 84 }),
  margin("Margin over highest normal tissue", "tissue"),
  margin("Margin over highest normal cell type", "cell_type"),
  column("Notes and therapies", "therapies", 150, (_, row) => notes(row), { widthGrow: 3, variableHeight: true }),
];

export async function startTargets() {
  if (!byId("target-table")) return;
  const targets = await load("targets");
  const sizes = { paginationSize: 10, mostPrinted: 20 };
  const table = await pagedTable("#target-table", rows(targets.rows), columnsFor(targets.covering), sizes);
  const form = byId("target-filters");
  const { scope, therapies } = form.elements;
  const filter = latestOnly(({ genes, keeps }) => {
    table.setFilter((row) => row.scope === scope.value && (row.therapies || !therapies.checked) && keeps(row));
    byId("target-hint").replaceChildren(...hiddenGenes(genes, table.getData("active"), scope.value));
  });
  return watch(form, ({ text }) => filter(rowMatcher(text.value, (row) => [row.gene, row.name, row.therapies])));
}
