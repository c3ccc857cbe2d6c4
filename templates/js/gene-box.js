// The box that colours a map by a gene.

import { core, reported } from "pancan/data";
import { h, joined } from "pancan/dom";
import { geneLink } from "pancan/format";
import { geneNames } from "pancan/gene-names";

export const howToAdd = (gene) => [
  "To add it, run ",
  h("code", {}, `pancan report DIR --genes ${gene}`),
  ".",
];

// Typing a gene turns the colouring to it; the box never names a gene while something else is drawn.
export function followGeneBox({ colour, gene }, changed) {
  if (changed === gene && core.genes.length) colour.value = "gene";
  if (changed === colour) gene.value = colour.value === "gene" ? (reported[0]?.gene ?? core.genes[0]) : "";
}

// The `gene` to draw, or else the `refusal` that says why there is none.
export async function mappedGene(input) {
  const typed = input.value.trim();
  if (!typed) return { refusal: "Type a gene." };
  const names = await geneNames();
  const { gene, choices } = names.surely(typed);
  if (core.genes.includes(gene)) return { gene };
  if (gene && names.about(gene).isMeasured)
    return { refusal: ["This report holds no map of ", geneLink(gene), ". ", howToAdd(gene)] };
  if (gene) return { refusal: `No dataset measured ${gene}.` };
  if (!choices.length) return { refusal: `No human gene is called “${typed}”.` };
  const choose = (choice) => {
    input.value = choice;
    input.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const buttons = choices
    .slice(0, 20)
    .map((choice) => h("button", { onclick: () => choose(choice) }, choice));
  return { refusal: [`“${typed}” is not the name of one gene. It may mean `, joined(buttons, " ")] };
}
