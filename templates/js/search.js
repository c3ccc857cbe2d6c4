// The search box. Enter opens a gene only if the name means that gene; anything less is offered as a choice.

import { core } from "pancan/data";
import { byId, h } from "pancan/dom";
import { cardAddress } from "pancan/format";
import { geneNames } from "pancan/gene-names";

const MOST = 8;
const isMapped = new Set(core.genes);

export const geneChoice = ({ gene, name, isMeasured }, scopes) =>
  h(
    "a",
    { href: cardAddress(gene, scopes) },
    h("b", {}, gene),
    " ",
    h("small", {}, isMeasured ? name : "not measured"),
  );

async function offers(typed) {
  const names = await geneNames();
  const { gene, choices, namesakes } = names.surely(typed);
  const named = gene ? [gene, ...namesakes] : choices;
  const mappedFirst = (genes) => d3.sort(genes, (each) => !isMapped.has(each));
  const similar = names.resembling(typed).flatMap(mappedFirst);
  const genes = [...new Set([...named, ...similar])].slice(0, MOST);
  const lead = genes.length ? "Choose the gene that you mean:" : "No human gene has this name.";
  return { gene, lines: [!gene && h("p", {}, lead), ...genes.map((each) => geneChoice(names.about(each)))] };
}

export function startSearch() {
  const [input, list] = [byId("search"), byId("suggestions")];

  async function suggest() {
    const typed = input.value;
    const { gene, lines } = typed.trim() ? await offers(typed) : { lines: [] };
    if (input.value === typed) list.replaceChildren(...lines.filter(Boolean));
    return gene;
  }

  input.onfocus = geneNames; // unpacked while the reader types
  input.oninput = suggest;
  input.parentElement.onkeydown = async (event) => {
    const stops = [input, ...list.querySelectorAll("a")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      stops[stops.indexOf(event.target) + step]?.focus();
    }
    if (event.key === "Escape") list.replaceChildren();
    if (event.key === "Enter" && event.target === input && (await suggest()))
      list.querySelector("a")?.click();
  };
  addEventListener("click", ({ target }) => target === input || list.replaceChildren());
}
