from dataclasses import fields

import pandas as pd
import pytest

from pancan.annotate.result import Annotation
from pancan.enrich.result import RankedEnrichment
from pancan.enrich.settings import EnrichSettings
from pancan.errors import InputError
from pancan.runs.cache import StageCache
from pancan.runs.keys import Described, key_of


def labelled(label) -> Annotation:
    return Annotation(*[pd.DataFrame({"label": [label]})] * len(fields(Annotation)))


def described(earlier, ending) -> RankedEnrichment:
    return RankedEnrichment(pd.DataFrame(), (earlier.cells["label"][0] if earlier else "") + ending)


def reused(root, first="a", second="b", *, depends=True, **options):
    cache = StageCache(root)
    earlier = cache.add(labelled, first, **options)
    later = cache.add(described, earlier if depends else None, Described(second, second))
    assert earlier.result().cells["label"].tolist() == [first]
    assert later.result().description == first * depends + second
    cache.drop_unused()
    return cache.reused


def test_a_change_repeats_its_stage_and_those_that_use_it(tmp_path):
    assert reused(tmp_path) == []
    assert reused(tmp_path) == ["annotation", "ranked_enrichment"]
    assert reused(tmp_path, second="c") == ["annotation"]
    assert reused(tmp_path, first="z", second="c") == []
    assert len(list(tmp_path.iterdir())) == 2


def test_a_change_leaves_a_later_stage_that_does_not_use_it(tmp_path):
    reused(tmp_path, depends=False)
    assert reused(tmp_path, first="z", depends=False) == ["ranked_enrichment"]


def test_a_truncated_stage_is_built_again(tmp_path):
    reused(tmp_path)
    next(tmp_path.glob("annotation-*/cells.parquet")).write_bytes(b"")
    assert reused(tmp_path) == ["ranked_enrichment"]
    assert reused(tmp_path, rebuild=True) == ["ranked_enrichment"]


def test_a_failed_stage_leaves_nothing(tmp_path):
    def failing(*, folder) -> Annotation:
        (folder / "half").write_text("written")
        raise OSError("disk full")

    with pytest.raises(OSError, match="disk full"):
        StageCache(tmp_path).add(failing).result()
    assert list(tmp_path.iterdir()) == []


def test_what_a_killed_run_left_half_written_is_cleared(tmp_path):
    (tmp_path / "partial-1").mkdir()
    (tmp_path / ".partial-2-outputs.json").touch()
    StageCache(tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_settings_are_keyed_by_the_content_of_their_files(tmp_path):
    settings, keys = EnrichSettings(gmt=tmp_path / "sets.gmt"), set()
    for genes in ("TP53", "EGFR", "TP53"):
        settings.gmt[0].write_text(f"set\t\t{genes}")
        keys.add(key_of(settings))
    assert len(keys) == 2


@pytest.mark.parametrize("argument_for", [lambda file: file, lambda file: EnrichSettings(gmt=file)])
def test_a_file_that_changes_before_its_stage_is_not_filed_under_its_old_content(tmp_path, argument_for):
    def read(_) -> RankedEnrichment:
        return described(None, file.read_text())

    (file := tmp_path / "table").write_text("old")
    planned = StageCache(tmp_path).add(read, argument_for(file))
    file.write_text("new")
    with pytest.raises(InputError, match="changed during the run"):
        planned.result()
    file.write_text("old")
    assert StageCache(tmp_path).add(read, argument_for(file)).result().description == "old"


@pytest.mark.parametrize("argument", [pd.Series([1]), object()])
def test_an_argument_whose_content_the_key_would_miss_is_refused(argument):
    with pytest.raises(TypeError, match="No key"):
        key_of(argument)
