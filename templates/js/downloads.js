// Saves files from the page: any figure as SVG or PNG, and tables as CSV.

import { h } from "pancan/dom";

const PNG_WIDTH = 2160; // two journal columns at 300 dots per inch

function save(name, blob) {
  const link = h("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

async function asSvg(picture) {
  if (picture.src) return (await fetch(picture.src)).blob();
  return new Blob([new XMLSerializer().serializeToString(picture)], { type: "image/svg+xml" });
}

async function asPng(picture) {
  const image = h("img", { src: URL.createObjectURL(await asSvg(picture)) });
  await image.decode();
  const canvas = h("canvas", { width: PNG_WIDTH, height: (PNG_WIDTH * image.height) / image.width });
  const context = Object.assign(canvas.getContext("2d"), { fillStyle: "white" });
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

export function addDownloads(figure, name) {
  const button = (format, convert) => {
    const onclick = async () => save(`${name}.${format}`, await convert(figure.querySelector("img, svg")));
    return h("button", { type: "button", title: "Save this figure", onclick }, format.toUpperCase());
  };
  figure.querySelector("figcaption").append(" ", button("png", asPng), button("svg", asSvg));
  return figure;
}

export function saveCsv(name, rows, columns) {
  // A spreadsheet would run text that starts like a formula; the apostrophe keeps it text.
  const asText = (value) => (typeof value === "string" && /^\s*[=+\-@]/.test(value) ? `'${value}` : value);
  const text = d3.csvFormatRows([
    columns,
    ...rows.map((row) => columns.map((column) => asText(row[column]))),
  ]);
  save(name, new Blob(["\ufeff", text, "\n"], { type: "text/csv" }));
}
