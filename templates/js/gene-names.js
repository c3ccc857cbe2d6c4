// From a typed name to a gene, for every box and address of the page. The rules are those of
// pancan/reference/spelling.py, and a test holds the two together. Every human gene takes part,
// so that a name means the same whatever a cohort measured.

import { load } from "pancan/data";

const MARKS = /[\s._\u2010-\u2015-]+/g;
const NEEDLESS_DASH = /(?<![0-9])-|-(?![0-9])/g;
const CELLULAR = /^([cC][\s\u2010-\u2015-]|c(?=[A-Z]))/;
const VERSION = /(?<=^ENSG[0-9]{11})\.[0-9]+$/;
const NAMES = ["gene", "previous", "aliases"];
const IDS = ["ensembl", "entrez", "hgnc_id"];
const isNumber = (name) => /^[0-9]+$/.test(name);

// A column of names as one text, which is far quicker to search than an index of it is to build.
function searchable(column, symbols, keyOf) {
  const text = keyOf(`|${column.join("|;|")}|`);
  const ends = Array.from(text.matchAll(/\|;\|/g), ({ index }) => index);
  return (key, ending = "") => {
    if (!key || /[|;]/.test(key)) return [];
    const name = new RegExp(`\\|${key.replace(/\W/g, "\\$&")}${ending}(?=\\|)`, "g");
    return Array.from(text.matchAll(name), ({ index }) => symbols[d3.bisectLeft(ends, index)]);
  };
}

function makeMatcher({ genes, greek }) {
  const upper = (name) => name.toUpperCase();
  const spelt = (name) => upper(name).replace(/[Α-Ω]/g, (letter) => greek[letter] ?? letter);
  const folded = (name) => spelt(name).replace(MARKS, "-").replace(NEEDLESS_DASH, "");
  const searches = (columns, keyOf) => columns.map((column) => searchable(genes[column], genes.gene, keyOf));
  const [asTyped, ids] = [searches(NAMES, upper), searches(IDS, upper)];
  const [symbols, previous, aliases] = searches(NAMES, folded);

  // The genes of each kind of name, the surest first. A bare number is an Entrez id.
  function bearers(name) {
    return [...new Set([name, name.replace(CELLULAR, "")])].flatMap((form) => {
      const [exact, key] = [upper(form).replace(VERSION, ""), folded(form)];
      const byId = ids.flatMap((find) => find(exact));
      if (isNumber(key)) return [byId];
      return [...asTyped.map((find) => find(exact)), byId, symbols(key), [...previous(key), ...aliases(key)]];
    });
  }

  function bearersOfParts(typed) {
    const parts = typed.split(/[/()]/).map((part) => part.trim());
    return parts.filter(Boolean).map((part) => (isNumber(part) ? [] : bearers(part).flat()));
  }

  function family(typed) {
    const stem = folded(typed);
    const ending = /[0-9]$/.test(stem) ? "[A-Z]" : "[0-9]+";
    return [symbols, previous].flatMap((find) => find(stem, ending));
  }

  // `gene` is the one meant, and `namesakes` also bear its name. With no `gene`, there may be `choices`.
  function match(typed) {
    const kinds = bearers(typed.trim());
    const named = kinds.find((own) => own.length);
    const parts = named ? [] : bearersOfParts(typed);
    const found = [...(parts.length ? d3.intersection(...parts) : new Set(named))];
    if (found.length === 1)
      return { gene: found[0], choices: [], namesakes: d3.sort(d3.difference(kinds.flat(), found)) };
    const choices = [found, parts.flat()].find((own) => own.length) ?? family(typed);
    return { gene: null, choices: d3.sort(new Set(choices)), namesakes: [] };
  }

  // As `match`, but a former symbol does not win over an alias: neu may mean ERBB2, and not NEU1.
  function surely(typed) {
    const { gene, choices, namesakes } = match(typed);
    const forms = [typed.trim(), typed.trim().replace(CELLULAR, "")].map(folded);
    if (!namesakes.length || forms.includes(folded(gene))) return { gene, choices, namesakes };
    return { gene: null, choices: [gene, ...namesakes], namesakes: [] };
  }

  const places = new Map(genes.gene.map((gene, row) => [gene, row]));
  function about(gene) {
    const row = places.get(gene);
    const [name, entrez, ensembl] = [genes.name, genes.entrez, genes.ensembl].map((column) => column[row]);
    return { gene, row, name, entrez, ensembl, isMeasured: row < genes.name.length };
  }

  // Only for suggestions: the measured genes whose symbol starts so, then those with it in their full name.
  function resembling(typed) {
    const text = typed.trim().toUpperCase();
    const measured = genes.gene.slice(0, genes.name.length);
    return [
      measured.filter((gene) => gene.toUpperCase().startsWith(text)),
      measured.filter((_, row) => genes.name[row].toUpperCase().includes(text)),
    ];
  }
  return { match, surely, about, resembling };
}

let matcher;
export const geneNames = () => (matcher ??= load("names").then(makeMatcher));

// For the tables. Text is looked for in `textOf(row)`; a gene's name only as a whole word, or MET would find metals.
export async function rowMatcher(typed, textOf) {
  if (!typed.trim()) return { genes: [], keeps: () => true };
  const { gene, choices } = (await geneNames()).surely(typed);
  const genes = gene ? [gene] : choices;
  const text = typed.trim().toLowerCase();
  const wordsOf = (row) => textOf(row).join(" ").toLowerCase();
  const hasText = (row) => (gene ? wordsOf(row).split(/\W+/) : wordsOf(row)).includes(text);
  return { genes, keeps: (row) => genes.includes(row.gene) || hasText(row) };
}
