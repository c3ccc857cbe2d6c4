"""A typed name means one thing: in every box of the page, in its addresses, and in Python."""

import re

import pytest
from page_reading import dots_by_colour, listed_genes

from pancan.reference.genes import gene_table
from pancan.reference.spelling import match_name
from pancan.report.colours import RAMP

expect = pytest.importorskip("playwright.sync_api").expect

TYPED = [
    *(
        "Ki67",
        "Ki\u201167",
        "p63",
        "CD3",
        "Trop-2",
        "c-Met",
        "cMET",
        "cmet",
        "Her2/neu",
        "ERBB2 (HER2)",
        "neu",
    ),
    *("BRCA", "BRCA1/2", "KRT5/KRT14", "CD3\u03b5", "TTF1", "TTF-1", "KRTAP11.1", "2064", "HGNC:3430"),
    *("ENSG00000141736.14", "", " ", "/", "c-", "constructor", "a(", "\\d+"),
]


def respelt(name):
    return [
        name,
        name.lower(),
        name.replace("-", ""),
        f"{name[:-1]}-{name[-1:]}",
        f"c-{name}",
        f"{name}/{name}",
    ]


def test_the_page_and_python_give_the_same_answers(page):
    sample = gene_table().query("aliases != ''").sample(30, random_state=0)
    names = [
        *sample.index,
        *sample["aliases"].str.split("|").str[0],
        *sample["previous"].str.split("|").str[0],
    ]
    typed = TYPED + [form for name in names if name for form in respelt(name)]
    answers = page.evaluate(
        """async (typed) => {
            const { match } = await (await import("pancan/gene-names")).geneNames();
            return typed.map(match).map(({ gene, choices }) => [gene, choices]);
        }""",
        typed,
    )
    assert dict(zip(typed, answers, strict=True)) == {
        name: list(vars(match_name(name)).values()) for name in typed
    }


def test_every_box_and_address_finds_the_gene_meant_or_offers_a_choice(page, results):
    card, suggestions = page.locator("#card"), page.locator("#suggestions")
    for name, choices in (
        ("p63", ["CKAP4", "TP63"]),
        ("CD3", ["CD247", "CD3D", "CD3E", "CD3G"]),
        ("neu", ["NEU1", "ERBB2"]),  # a former symbol of the one, and an alias of the other
    ):
        page.fill("#search", name)
        page.press("#search", "Enter")
        expect(suggestions.locator("b").first).to_have_text(choices[0])
        assert suggestions.locator("b").all_inner_texts()[: len(choices)] == choices
        expect(card).to_be_hidden()
    page.evaluate("location.hash = 'gene=c-Met'")
    expect(card.locator("h2")).to_have_text(re.compile("^MET "))
    page.evaluate("location.hash = 'gene=p63'")
    expect(card.locator("li b")).to_have_text(["CKAP4", "TP63"])
    page.keyboard.press("Escape")

    candidates = results.markers.reported.query("fate == 'candidate'")
    aliases = gene_table().loc[candidates["gene"], "aliases"].str.split("|").explode()
    gene, alias = next(
        (gene, f"{alias[:-1]}-{alias[-1]}".lower())
        for gene, alias in aliases.items()
        if alias.isalnum() and alias[-2].isalpha() and match_name(alias).gene == gene
    )
    page.fill("#filters [name=text]", alias)
    expect(page.locator(f"#candidate-table a.gene:not(:text-is('{gene}'))")).to_have_count(0)
    assert set(listed_genes(page)) == {gene}
    page.fill("#map-controls [name=gene]", alias)
    expect(page.locator("#explorer figcaption")).to_contain_text(f"Expression of {gene}")
    page.fill("#search", alias)
    page.press("#search", "Enter")
    expect(card.locator("h2")).to_contain_text(gene)
    page.keyboard.press("Escape")

    for name, word in (("gapd", "--genes GAPDH"), ("OR4F5", "No dataset measured"), ("p63", "CKAP4 TP63")):
        page.fill("#map-controls [name=gene]", name)
        expect(page.locator("#explorer .caution")).to_contain_text(word)
        assert not set(dots_by_colour(page.locator("#explorer .panel").first)) & set(RAMP)


def test_a_card_opens_on_the_scope_asked_for_or_says_why_not(page, saved_table):
    candidates, ledger = saved_table("candidates"), saved_table("genes").set_index(["scope", "gene"])
    only_brain = candidates.drop_duplicates("gene", keep=False).query("scope == 'brain'")["gene"].iloc[0]
    opened = page.locator("#card .evidence[open]")
    page.evaluate(f"location.hash = 'gene={only_brain}&scope=Lung'")
    expect(opened.locator(".scope")).to_have_text("lung")
    expect(opened).to_contain_text(ledger.loc[("lung", only_brain), "reason"])
    page.evaluate(f"location.hash = 'gene={only_brain}&scope=liver'")
    expect(page.locator("#card > .caution")).to_contain_text("no cancer called “liver”")
    page.keyboard.press("Escape")

    page.click(".tile h3 a:has-text('ovarian')")
    page.click("#scopes .tab-list button:has-text('breast')")
    page.locator("#scopes article:visible a.gene").first.click()
    expect(opened.locator(".scope")).to_have_text("breast")
    page.go_back()
    expect(page.locator("#card")).to_be_hidden()
    for section in ("#scopes", "#enrichment"):
        expect(page.locator(f"{section} article:visible")).to_have_attribute("data-scope", "breast")

    term = saved_table("go").query("scope == 'breast' and gene_list == 'top_expressed'").iloc[0]
    details = page.locator("#enrichment .term:visible", has_text=f"{term['term']} (").first
    details.locator("summary").click()
    expect(details.locator("a")).to_have_count(int(term["overlap"]))
    assert set(details.locator("a").all_inner_texts()) == set(term["genes"].split("|"))
    last = details.locator("a").last
    last.click()
    expect(page.locator("#card h2")).to_contain_text(last.inner_text())
    expect(opened.locator(".scope")).to_have_text("breast")


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("0 malignant blood progenitor + myeloid (SPINK2), aml", "0 malignant blood…(SPINK2), aml"),
        ("GSM2758472_PJ017_filtered_matrix_lane_2", "GSM2758472_PJ017_fil…rix_lane_2"),
        ("fibroblast (POSTN), breast", "fibroblast (POSTN), breast"),
    ],
)
def test_a_long_name_is_shortened_by_whole_words_if_it_has_any(page, name, shown):
    shorten = "async (name) => (await import('pancan/format')).shorten(name, 31)"
    assert page.evaluate(shorten, name) == shown
