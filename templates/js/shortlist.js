// The genes that the reader has ticked. They last until the tab is closed.

import { core, evidenceOf } from "pancan/data";
import { byId, h, joined } from "pancan/dom";
import { saveCsv } from "pancan/downloads";
import { geneLink } from "pancan/format";

const LEADING = ["gene", "scope", "rank", "name", "tier", "score"];
const genes = new Set(history.state?.run === core.run ? history.state.shortlist : []);

export function tickBox(gene) {
  const onchange = ({ target }) => {
    genes[target.checked ? "add" : "delete"](gene);
    refresh();
  };
  return h("input", {
    type: "checkbox",
    name: "shortlist",
    value: gene,
    checked: genes.has(gene),
    ariaLabel: `Shortlist ${gene}`,
    onchange,
  });
}

// Kept in the tab's history, so that it outlives a reload without leaving anything on the machine.
const remember = () => history.replaceState({ run: core.run, shortlist: [...genes] }, "");

function refresh() {
  const links = joined(
    [...genes].map((gene) => geneLink(gene)),
    ", ",
  );
  byId("shortlist").replaceChildren(...(genes.size ? links : ["Tick genes in the table or on their cards."]));
  for (const id of ["export-shortlist", "clear-shortlist"]) byId(id).disabled = genes.size === 0;
  for (const box of document.getElementsByName("shortlist")) box.checked = genes.has(box.value);
  remember();
}

export function startShortlist() {
  const columns = [...new Set([...LEADING, ...Object.keys(core.reported)])];
  const rowsOf = (gene) => (evidenceOf(gene).length ? evidenceOf(gene) : [{ gene }]);
  byId("export-shortlist").onclick = () => saveCsv("shortlist.csv", [...genes].flatMap(rowsOf), columns);
  byId("clear-shortlist").onclick = () => {
    genes.clear();
    refresh();
  };
  addEventListener("hashchange", remember);
  refresh();
}
