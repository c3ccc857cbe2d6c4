// The maps that recolour.

import { cellMaps, entropyColouring, geneColouring, groupColouring } from "pancan/cellmap";
import { figure } from "pancan/charts";
import { core, reported } from "pancan/data";
import { byId, h, watch } from "pancan/dom";
import { geneLink } from "pancan/format";

const box = byId("explorer");
const symbols = new Map(core.genes.map((gene) => [gene.toUpperCase(), gene]));

async function show(colouring, title, caption) {
  const { svg, note } = await cellMaps(await colouring, { title, width: box.clientWidth });
  box.replaceChildren(figure("cluster-map", svg, [note, caption]));
}

function showGroups(column, title, singledOut) {
  const onPick = (name) => showGroups(column, title, name === singledOut ? null : name);
  const caption = "Cells take the same place and colour in every panel; smaller groups are drawn on top.";
  return show(groupColouring(column, singledOut, onPick), title, caption);
}

function showGene(typed) {
  const gene = symbols.get(typed.trim().toUpperCase());
  if (gene)
    return show(geneColouring(gene), gene, [
      "Expression of ",
      geneLink(gene),
      "; higher values are drawn on top.",
    ]);
  box.querySelector(".hover-note").textContent =
    "Maps are stored for candidates and known genes. Pick one from the list.";
}

export function startExplorer() {
  byId("mapped-genes").append(...core.genes.map((value) => h("option", { value })));
  return watch(byId("map-controls"), ({ colour, gene }, changed) => {
    if (changed === gene) colour.value = "gene";
    if (changed === colour && colour.value === "gene") gene.value ||= reported[0]?.gene ?? core.genes[0];
    if (colour.value === "gene") return showGene(gene.value);
    if (colour.value === "entropy")
      return show(entropyColouring(), "Entropy", "Dark cells lie between clusters.");
    return showGroups(colour.value, colour.selectedOptions[0].text);
  });
}
