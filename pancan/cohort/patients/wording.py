"""What was found, assumed or left in doubt about the patients, in sentences. Tables are of samples."""

import pandas as pd

from pancan.cohort.patients.copies import Copy
from pancan.cohort.vocabulary import fold, some
from pancan.core.wording import counted


def contradictions(table: pd.DataFrame, copies: list[Copy]) -> list[str]:
    """The same cells cannot be of two tissues or two organs, and a guess would change the claims."""
    problems = []
    for found in copies:
        one, other = table.loc[found.original], table.loc[found.copy]
        organs = {organ for organ in (one["organ"], other["organ"]) if pd.notna(organ)}
        role = "tissue" if one["tissue"] != other["tissue"] else "cancer" if len(organs) > 1 else None
        if role:
            problems.append(
                f"{one['name']} and {other['name']} hold the same cells, but their {role} is {one[role]} in "
                f"one and {other[role]} in the other. Correct its `path` or `{role}`, or remove the copy."
            )
    return problems


def doubtful_names(table: pd.DataFrame) -> list[str]:
    """One name on two unlike samples of a tissue is one patient or two, and only the user knows which."""
    doubts: dict[tuple[str, str], list[str]] = {}
    for group in _namesakes(table, ["tissue"]):
        in_one_study = group.groupby("study")["founder"].transform("nunique") > 1
        if (in_one_study & ~group["patient_given"]).any():
            advice = "Add `patient:` to each of these datasets: the same name for one person, else two names."
        elif not group["study_given"].all():
            advice = (
                "Add `study:` to each of these datasets: the same study if a name is one person in all of "
                "them, else different studies."
            )
        else:
            continue
        doubts.setdefault((some(group["dataset"]), advice), []).append(group["own_patient"].iloc[0])
    return [
        f"{datasets} each have a patient called {some(names)}, and the cells do not show them to be one. "
        + advice
        for (datasets, advice), names in doubts.items()
    ]


def on_copies(table: pd.DataFrame, copies: list[Copy]) -> list[str]:
    if not copies:
        return []
    later = [found.copy for found in copies]
    originals = [found.original for found in copies if found.original not in later]
    left_out = f"{(table['cells'] - table['kept']).sum():,} copied cells were left out"
    return [
        f"Cells of {some(table['name'][originals])} are there again in {some(table['name'][later])}. "
        f"Each of these patients counts once, and {left_out}."
    ]


def on_halves(table: pd.DataFrame, firsts: pd.Series, *, merged: bool) -> list[str]:
    """Samples that already have one patient need no word."""
    patients = table.groupby(["study", "patient"]).ngroup()
    joined = table[patients.groupby(firsts).transform("nunique") > 1]
    groups = [group for _, group in joined.groupby(firsts)]
    if not groups:
        return []
    listed = "; ".join(some(group["name"]) for group in groups[:3])
    listed += f"; and {counted(len(groups) - 3, 'more group')}" if len(groups) > 3 else ""
    outcome = "one patient" if merged else "separate patients only because qc.merge_same_tumour is off"
    sentence = (
        f"Samples that differ no more than random halves of one sample do count as {outcome}: {listed}."
    )
    return [
        f"{sentence} If they are different people, turn qc.merge_same_tumour off." if merged else sentence
    ]


def on_doubts(table: pd.DataFrame, pairs: list[tuple[int, int]]) -> list[str]:
    apart = [number for pair in pairs if table["founder"][list(pair)].is_unique for number in pair]
    sentence = (
        f"{some(table['name'][apart])} count as the separate patients that they are named as. "
        "Each looks like a second half of another, but their cells are too few to be sure."
    )
    return [sentence] if apart else []


def on_names(table: pd.DataFrame) -> list[str]:
    sentences = []
    is_alone = table.groupby("founder")["dataset"].transform("nunique") == 1
    if len(unnamed := table[~table["patient_given"] & is_alone]):
        sentences.append(
            f"No patient is given for {some(unnamed['dataset'])}: each dataset counts as one patient."
        )
    if (
        len(unplaced := table[~table["study_given"]])
        and table["entry"].nunique() > 1
        and table["founder"].nunique() > 1
    ):
        sentences.append(
            f"No study is given for {some(unplaced['dataset'])}: each dataset counts as a study of its own, "
            "shared only with datasets of the same patient."
        )
    if apart := [group["own_patient"].iloc[0] for group in _namesakes(table, [])]:
        sentences.append(
            f"Patients called {some(apart)} occur more than once, and count as different people, unpaired. "
            "A name is one person only where the manifest gives it within one study."
        )
    return sentences


def _namesakes(table: pd.DataFrame, alike_in: list[str]) -> list[pd.DataFrame]:
    """Groups of samples of one cancer that bear one name, but count as several patients."""
    named = table.dropna(subset="own_patient")
    keys = [named["own_patient"].map(fold), *(named[role] for role in ("cancer", *alike_in))]
    is_several = named["founder"].groupby(keys).transform("nunique") > 1
    return [group for _, group in named[is_several].groupby([key[is_several] for key in keys], sort=False)]
