// The evidence for a gene, one block for each scope in which it is reported or was asked for.

import { core, designs, evidenceOf, rows } from "pancan/data";
import { h, part, table } from "pancan/dom";
import * as format from "pancan/format";
import { tickBox } from "pancan/shortlist";

const MEANINGS = {
  Score: "Ranks the candidates; 1 is about a twofold rise in most patients",
  Stability: "The share of resamples of the patients in which it is still a candidate",
  "Lost without": "It is no candidate if any one of these is left out",
  "Main source": "Malignant cells, unless another type has a higher level and supplies more of its RNA",
  "Raised in": "The cancers in which it qualifies with a score of 1 or more",
};

const SPOTS =
  "A spot is a mixture of cells, and “malignant cells” are tumour-rich spots. The gene may come from other cells in them.";

function measures(row) {
  const entries = {
    Score: format.decimal(row.score),
    "Malignant cells with it": format.percent(row.malignant_percent),
    "Other cells with it": format.percent(row.other_percent),
    "Studies agreeing": format.outOf(row.studies_agreeing, row.studies_tested),
    Stability: format.share(row.stability),
    "Lost without": row.lost_without,
    "Clusters expressing": format.share(row.breadth),
    "Main source": row.main_cell_type,
    Sharing: row.sharing,
    "Raised in": row.raised_in?.replaceAll("|", ", "),
  };
  const explained = (name) => (MEANINGS[name] ? h("abbr", { title: MEANINGS[name] }, name) : name);
  const known = Object.entries(entries).filter(([, value]) => value && value !== format.MISSING);
  return h(
    "dl",
    { className: "measures" },
    known.map(([name, value]) => h("div", {}, h("dt", {}, explained(name)), h("dd", {}, value))),
  );
}

function design(scope, comparison) {
  const found = designs.find((each) => each.scope === scope && each.comparison === comparison);
  if (!found) return "";
  if (comparison.startsWith("atlas")) return h("small", {}, "one profile");
  const where = found.confounded ? "of other studies" : "of the same studies";
  return h("small", {}, found.paired ? "paired" : `against ${found.reference_patients} ${where}`);
}

function comparisons(row) {
  const lines = Object.entries(core.comparisons).map(([key, title]) => {
    const of = (field) => row[`${key}_${field}`];
    return [
      key === row.comparison ? h("b", {}, title) : title,
      of("log2fc") == null ? h("small", {}, "not compared") : format.decimal(of("log2fc")),
      format.interval(of("low"), of("high")),
      format.probability(of("fdr")),
      format.outOf(of("agreeing"), of("patients")),
      of("log2fc") != null && design(row.scope, key),
    ];
  });
  const titles = [
    "Malignant cells against",
    "#log2 FC",
    "#95% interval",
    "#FDR",
    "#Patients rising",
    "Design",
  ];
  const isFilled = (_, column) => lines.some((line) => line[column] && line[column] !== format.MISSING);
  return table(
    titles.filter(isFilled),
    lines.map((line) => line.filter(isFilled)),
  );
}

function block(row, open) {
  const caution = (title, text) => text && h("p", { className: "caution" }, h("b", {}, `${title}: `), text);
  const standing = h("span", {}, format.fate(row), row.rank != null && `, rank ${row.rank}`);
  const hasEffects = Object.keys(core.comparisons).some((key) => row[`${key}_log2fc`] != null);
  const tick = h("label", { className: "tick" }, tickBox(row.gene, row), " Shortlist");
  return h(
    "details",
    { open, className: "evidence" },
    h("summary", {}, format.scopeName(row.scope), standing, row.tier && format.tier(row.tier, row), tick),
    row.summary && h("p", { className: "sentence" }, row.summary),
    !row.fate && h("p", { className: "caution" }, `No dataset of ${row.scope} measured this gene.`),
    caution("Why it is no candidate", row.reason),
    row.tier &&
      row.tier_reason &&
      h("p", { className: "reason" }, h("b", {}, `Its tier is ${row.tier}. `), row.tier_reason),
    caution(format.isFlagged(row) ? "Flagged" : "Note", row.flags),
    caution("Spots", core.spotScopes.includes(row.scope) && SPOTS),
    caution("Design", row.design_note),
    caution("Copy number", row.copy_number_note),
    measures(row),
    hasEffects && comparisons(row),
    hasEffects &&
      row.scope === core.panCancer &&
      h("p", { className: "pan-cancer-figures" }, h("small", {}, core.panCancerFigures)),
  );
}

// The scopes that the reader asked for are first, and open, whatever the gene's fate in them.
export function evidenceBlocks(standings, asked) {
  const reported = evidenceOf(standings[0].gene);
  const rowOf = (name) => [...reported, ...standings].find(({ scope }) => scope === name);
  const scopes = [...new Set([...asked, ...reported.map(({ scope }) => scope)])];
  return scopes.map((scope, place) => block(rowOf(scope), place === 0 || asked.includes(scope)));
}

export function answerBlock(gene) {
  const lines = rows(core.answers, (row) => core.answers.gene[row] === gene).map((row) => [
    row.question,
    format.scopeName(row.scope),
    format.whole(row.rank),
    format.decimal(row.log2fc),
    format.probability(row.fdr),
    [h("span", { className: `tier ${row.tier}` }, row.tier), " ", h("small", {}, row.tier_reason)],
  ]);
  const titles = ["Question", "Cancer", "#Rank", "#log2 FC", "#FDR", "Tier"];
  return lines.length ? part("In your questions", table(titles, lines)) : "";
}
