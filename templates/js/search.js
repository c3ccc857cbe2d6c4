// Finds any measured gene by symbol, alias or name.

import { core, load } from "pancan/data";
import { byId, h } from "pancan/dom";
import { cardAddress } from "pancan/format";

const MOST = 8;
const hasCard = new Set(core.genes);

// Best first: the symbol, an alias, the start of a symbol, part of a name. Genes with cards win ties.
export async function findGenes(typed) {
  const { genes, names, aliases } = await load("ledger");
  const query = typed.trim().toUpperCase();
  const matches = genes.flatMap((gene, row) => {
    const symbol = gene.toUpperCase();
    const isAlias = `|${aliases[row]}|`.toUpperCase().includes(`|${query}|`);
    const grade = [
      symbol === query,
      isAlias,
      symbol.startsWith(query),
      names[row].toUpperCase().includes(query),
    ].indexOf(true);
    return grade < 0 ? [] : [{ gene, row, name: names[row], grade, exact: grade < 2 }];
  });
  return d3
    .sort(
      matches,
      (match) => match.grade,
      (match) => !hasCard.has(match.gene),
    )
    .slice(0, MOST);
}

export function startSearch() {
  const [input, list] = [byId("search"), byId("suggestions")];
  const suggestion = ({ gene, name }) =>
    h("a", { href: cardAddress(gene) }, h("b", {}, gene), " ", h("small", {}, name));

  async function suggest() {
    if (!input.value.trim()) return list.replaceChildren();
    const typed = input.value;
    const links = (await findGenes(typed)).map(suggestion);
    if (input.value === typed)
      list.replaceChildren(...(links.length ? links : [h("p", {}, "No measured gene has this name.")]));
  }

  input.oninput = suggest;
  input.parentElement.onkeydown = async ({ key, target }) => {
    if (key === "ArrowDown") (target === input ? list.firstChild : target.nextSibling)?.focus();
    if (key === "ArrowUp") (target.previousElementSibling ?? input).focus();
    if (key === "Enter" && target === input) {
      await suggest();
      list.firstChild?.click();
    }
  };
  addEventListener("click", ({ target }) => target === input || list.replaceChildren());
}
