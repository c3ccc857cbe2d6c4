// A gene's card. Its address is #gene=NAME&scope=CANCER, so that it can be passed on as a link.

import { cardDetails, fateTable, outsideLinks } from "pancan/card-details";
import { answerBlock, evidenceBlocks } from "pancan/card-evidence";
import { core } from "pancan/data";
import { byId, h, joined, latestOnly } from "pancan/dom";
import { geneLink } from "pancan/format";
import { howToAdd } from "pancan/gene-box";
import { geneNames } from "pancan/gene-names";
import { geneChoice } from "pancan/search";
import { standingsOf } from "pancan/standing";

const card = byId("card");
const show = latestOnly((children) => card.replaceChildren(...children.flat().filter(Boolean)));
const caution = (...text) => h("p", { className: "caution" }, text);
const isCardAddress = () => new URLSearchParams(location.hash.slice(1)).get("gene");

function header(gene, name) {
  return h(
    "header",
    {},
    h("div", {}, h("h2", {}, gene, " ", h("small", {}, name))),
    core.simulated && h("span", { className: "chip warning" }, "simulated data"),
    h("button", { type: "button", autofocus: true, onclick: () => card.close() }, "Close"),
  );
}

function noGene(typed, choices, scopes) {
  if (!choices.length) return [header(typed), caution("No human gene has this name.")];
  const lines = choices.map((choice) => h("li", {}, geneChoice(choice, scopes)));
  return [header(typed), caution("This is not the name of one gene. It may mean:"), h("ul", {}, lines)];
}

function scopeNamed(typed) {
  const folded = (name) => name.trim().toLowerCase();
  return (
    core.scopes.find((scope) => scope === typed) ??
    core.scopes.find((scope) => folded(scope) === folded(typed))
  );
}

async function contents(wanted, width) {
  const [names, typed, asked] = [await geneNames(), wanted.get("gene").trim(), wanted.getAll("scope")];
  const { gene, choices, namesakes } = names.surely(typed);
  if (!gene) return noGene(typed, choices.map(names.about), asked);
  const about = names.about(gene);
  const scopes = asked.map(scopeNamed).filter(Boolean);
  const unknown = asked.filter((name) => !scopeNamed(name));
  const others = namesakes.map((other) => geneLink(other, scopes));
  const lead = [
    header(gene, about.name),
    outsideLinks(
      about,
      others.length > 0 && h("small", {}, `“${typed}” is also a name of `, joined(others, ", ")),
    ),
    unknown.map((name) =>
      caution(`This report has no cancer called “${name}”. It has: ${core.scopes.join(", ")}.`),
    ),
  ].flat();
  if (!about.isMeasured) return [lead, caution("No dataset of this cohort measured this gene.")];
  const standings = await standingsOf(gene);
  const evidence = evidenceBlocks(standings, scopes);
  if (!core.genes.includes(gene))
    return [
      lead,
      evidence,
      fateTable(standings),
      h("p", {}, "This report holds no maps of it. ", howToAdd(gene)),
    ];
  const answers = answerBlock(gene);
  const [before, after] = wanted.has("question") ? [answers, null] : [null, answers];
  return [lead, before, evidence, after, await cardDetails(gene, scopes[0], width), fateTable(standings)];
}

let pageAddress = ""; // where the reader was before the card

async function follow({ oldURL } = {}) {
  if (!isCardAddress()) return card.close();
  if (!card.open && oldURL) pageAddress = new URL(oldURL).hash;
  card.replaceChildren(h("p", {}, "Opening…"));
  if (!card.open) card.showModal();
  await show(contents(new URLSearchParams(location.hash.slice(1)), card.firstChild.clientWidth));
  card.querySelector("[autofocus]")?.focus();
}

export function startCards() {
  addEventListener("hashchange", follow);
  card.onclose = () => {
    if (!card.open && isCardAddress())
      history.pushState(history.state, "", location.href.split("#")[0] + pageAddress);
  };
  card.onclick = ({ target, clientX }) => {
    if (target === card && clientX < card.getBoundingClientRect().left) card.close();
  };
  return follow();
}
