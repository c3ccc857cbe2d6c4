// What the sortable tables share.

import { h, joined, pressable, table as plainTable } from "pancan/dom";
import { geneLink, whole } from "pancan/format";

// Tabulator reads a string from a formatter as HTML, so every cell is handed over as an element.
export const column = (title, field, width, write, options) => ({
  title,
  field,
  minWidth: width,
  formatter: (cell) => h("span", {}, write(cell.getValue(), cell.getData())),
  ...options,
});

export const numbers = (title, field, width, write, options) =>
  column(title, field, width, write, {
    hozAlign: "right",
    headerHozAlign: "right",
    sorter: "number",
    sorterParams: { alignEmptyValues: "bottom" },
    headerSortStartingDir: "desc",
    ...options,
  });

export const note = (text) => h("small", { title: text ?? "" }, text);
export const ascending = { headerSortStartingDir: "asc" };

// The genes that a search names are one click away, even where the table does not have them.
export function hiddenGenes(genes, shown, scope) {
  const hidden = genes.filter((gene) => !shown.some((row) => row.gene === gene)).slice(0, 20);
  const links = joined(
    hidden.map((gene) => geneLink(gene, scope)),
    ", ",
  );
  const verb = hidden.length > 1 ? "are" : "is";
  return hidden.length
    ? [...links, ` ${verb} not in this selection. A gene's card gives its fate and the reason.`]
    : [];
}

// A page of the table would pass for all of it, so paper gets the rows that match, and their count.
function printable(table, columns, most) {
  const matching = table.getData("active");
  const printed = columns.filter(({ title }) => title);
  const cell = (row, { formatter, field }) => formatter({ getValue: () => row[field], getData: () => row });
  const lines = matching.slice(0, most).map((row) => printed.map((each) => cell(row, each)));
  const count = `Rows that match these filters: ${whole(matching.length)}.`;
  const rest = lines.length < matching.length && ` The first ${most} follow; the run's tables/ holds all.`;
  const titles = printed.map(({ title, hozAlign }) => (hozAlign ? `#${title}` : title));
  return [h("p", {}, count, rest), plainTable(titles, lines)];
}

// The columns up to the gene's stay in view when the table scrolls sideways.
export async function pagedTable(selector, data, columns, { paginationSize, mostPrinted }) {
  const last = columns.findIndex(({ title }) => title === "Gene");
  const table = new Tabulator(selector, {
    data,
    columns: columns.map((each, place) => ({ ...each, frozen: place <= last })),
    layout: "fitColumns",
    pagination: true,
    paginationSize,
    paginationSizeSelector: [paginationSize, 50, 100],
    paginationButtonCount: 3,
    paginationCounter: "rows",
    selectableRows: "highlight",
    placeholder: "No gene matches",
  });
  await new Promise((resolve) => table.on("tableBuilt", resolve));
  table.element.querySelectorAll(".tabulator-sortable").forEach(pressable);
  const onPaper = h("div", { className: "print-only printed-table" });
  table.element.after(onPaper);
  addEventListener("beforeprint", () => onPaper.replaceChildren(...printable(table, columns, mostPrinted)));
  addEventListener("afterprint", () => onPaper.replaceChildren());
  return table;
}
