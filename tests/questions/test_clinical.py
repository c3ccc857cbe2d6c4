"""Clinical tables as study coordinators send them."""

import pytest

from pancan.errors import InputError
from pancan.questions.checking import check_questions
from pancan.questions.settings import Question

QUESTION = Question(name="q", group_column="Best response", case="CR")


@pytest.fixture(scope="module")
def cohort(kit):
    """Patient 7 gave two samples, and two studies each have a P-1."""
    entries = []
    for seed, (name, study, patient) in enumerate(
        [("a", "S", "7"), ("b", "S", "7"), ("c", "S", "P-1"), ("d", "T", "P-1")]
    ):
        data = kit.counts(cells=20, seed=seed)
        data.obs["sample"] = f"tube {name}"
        entries.append({"name": name, "data": data, "study": study, "patient": patient})
    return kit.integrate(*entries, merge_same_tumour=False)


def responses(cohort, path, text):
    path.write_text(text)
    labels = check_questions([QUESTION], cohort, path).labels("best_response")
    return [str(labels[(cohort.cells["dataset"] == name).to_numpy()][0]) for name in "abcd"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Trial 12;;\n;;\nPatient ID;Study;Best Response\n007;S;CR\np_1;s; PD\n;;\nP-1;T;cr\n",
            "cr cr PD cr",
        ),
        (
            "Age,Best response,Specimen\n7,CR,TUBE A\n7,PD,tube b\n50,N/A,tube c\n60,Unknown,tube d\n",
            "CR PD nan nan",
        ),
        ("name\tbest.response\na\tCR\nd\tPD\nd\tPD\nz\tPD\n", "CR nan nan PD"),
    ],
)
def test_rows_find_their_patients_or_samples(cohort, tmp_path, text, expected):
    assert responses(cohort, tmp_path / "clinical.csv", text) == expected.split()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("patient,Best response\n7,CR\n7,PD\n", "different rows for '7'"),
        ("patient,Best response\n7,CR\nP-1,PD\n", "different patients"),
        ("age,Best response\n7,CR\n9,PD\n", "no column holds the names"),
    ],
)
def test_an_ambiguous_table_is_refused(cohort, tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        responses(cohort, tmp_path / "clinical.csv", text)
