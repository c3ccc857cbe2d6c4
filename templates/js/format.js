// Numbers and small labels, written as in the parts of the page that Python renders.

import { colours, core } from "pancan/data";
import { h } from "pancan/dom";

export const [INK, MUTED, GREY, FAINT, ACCENT] = ["#1b2430", "#5b6573", "#c4cad2", "#eef0f3", "#0b5c73"];
export const MISSING = "–";

const orMissing = (write) => (value) => (value == null ? MISSING : write(value));

export const whole = orMissing(d3.format(",.0f"));
export const decimal = orMissing((value) => value.toFixed(2));
export const percent = orMissing((value) => `${value.toFixed(0)}%`);
export const share = orMissing((value) => percent(100 * value));
export const probability = orMissing((value) =>
  value > 0 && value < 0.001 ? value.toExponential(1).replace(/e-(\d)$/, "e-0$1") : value.toFixed(3),
);
export const outOf = (part, total) => (total && part != null ? `${part} of ${total}` : MISSING);
export const interval = (low, high) => (low == null ? MISSING : `${decimal(low)} to ${decimal(high)}`);
export const against = (row) =>
  row.scope === core.panCancer
    ? "normal cells, mean over cancers"
    : (core.comparisons[row.comparison] ?? MISSING);
export const againstInBrief = (row) =>
  row.scope === core.panCancer ? "normal cells" : row.comparison.replace("_", " ");

// The cut falls in the middle, because names often differ only at their ends. Whole words go first.
export function shorten(text, length) {
  if (text.length <= length) return text;
  const words = text.split(" ");
  for (let head = Math.min(words.length - 3, length); head > 0; head--) {
    const shorter = `${words.slice(0, head).join(" ")}…${words.slice(-2).join(" ")}`;
    if (shorter.length <= length) return shorter;
  }
  const tail = Math.floor(length / 3);
  return `${text.slice(0, length - tail - 1)}…${text.slice(-tail)}`;
}

export const scopeColour = (scope) => colours.cancer.get(scope) ?? MUTED;
export const scopeName = (scope) =>
  h("span", { className: "scope", style: `--colour: ${scopeColour(scope)}` }, scope);
export const tier = (name, row) =>
  h("span", { className: `tier ${name}`, title: row?.tier_reason || core.tiers[name] || "" }, name);
// The larger of two FDRs may belong to the comparison with the larger effect.
export const testedElsewhere = (row) => row.test_comparison && row.test_comparison !== row.comparison;
// As is_flagged in pancan/report/wording.py.
export const isFlagged = ({ flags }) =>
  Boolean(flags) && flags.split("; ").some((flag) => !flag.endsWith(core.tissueOfOrigin));
export const fate = (row) => (row.nearMiss ? "Near miss" : (core.fates[row.fate] ?? "Not measured"));

// `scopes` is none, one or several: the card opens on their evidence.
export function cardAddress(gene, scopes) {
  const asked = [scopes].flat().filter(Boolean);
  return `#${new URLSearchParams([["gene", gene], ...asked.map((scope) => ["scope", scope])])}`;
}
export const geneLink = (gene, scopes) =>
  h("a", { className: "gene", href: cardAddress(gene, scopes) }, gene);
