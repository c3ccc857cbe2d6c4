"""A stage's key follows all the code that can change its result, and no other."""

import ast
import inspect
import re
import sys
from importlib.metadata import packages_distributions

import pytest

from pancan.runs import code, libraries, stages

SOURCES = {path: path.read_text(encoding="utf-8") for path in code.PACKAGE.rglob("*.py")}
STAGES = {name: each for name, each in vars(stages).items() if inspect.isfunction(each)}


def forget():
    for each in (code.code_digest, code._file_digest):
        each.cache_clear()


@pytest.fixture
def repeated_after(monkeypatch):
    """The stages whose own code changes with a file or a library. Those that use their results follow."""

    def changed(name):
        before = {stage: code.function_digest(function) for stage, function in STAGES.items()}
        digest, installed = code.file_digest, libraries._installed
        monkeypatch.setattr(code, "file_digest", lambda path: digest(path) * (1 + path.match(name)))
        monkeypatch.setattr(
            libraries,
            "_installed",
            lambda each: ("0", installed(each)[1]) if each == name else installed(each),
        )
        report = code.code_digest("pancan.pipeline")
        forget()
        assert code.code_digest("pancan.pipeline") != report
        return {
            stage for stage, function in STAGES.items() if code.function_digest(function) != before[stage]
        }

    code.code_digest("pancan.pipeline")
    yield changed
    forget()


@pytest.mark.parametrize("name", ["report/colours.py", "report.html.j2", "NOTICE.md", "jinja2", "matplotlib"])
def test_the_look_of_the_report_repeats_no_stage(repeated_after, name):
    assert repeated_after(name) == set()


@pytest.mark.parametrize(
    ("name", "stage"),
    [
        ("network/trainer.py", "cluster"),
        ("keras", "cluster"),
        ("protobuf", "cluster"),
        ("rdata", "read"),
        ("annotate/thresholds.py", "annotate"),
        ("data/origins.tsv", "annotate"),
    ],
)
def test_a_change_repeats_the_stage_that_it_reaches(repeated_after, name, stage):
    repeated = repeated_after(name)
    assert stage in repeated
    assert "enrich" not in repeated


@pytest.mark.parametrize(
    "name", ["data/go_terms.parquet", "gseapy", "markers/tiers.py", "questions/groups.py"]
)
def test_the_work_on_genes_never_retrains(repeated_after, name):
    repeated = repeated_after(name)
    assert repeated
    assert not repeated & {"read", "cluster", "annotate"}


def test_training_on_jax_is_not_taken_for_training_on_tensorflow(monkeypatch):
    monkeypatch.setattr(libraries, "_installed", lambda _: ("1", set()))
    versions = []
    for backend in ("tensorflow", "jax"):
        monkeypatch.setenv("KERAS_BACKEND", backend)
        versions.append(libraries.library_versions(["keras"]))
    assert versions[0] != versions[1]


@pytest.mark.parametrize("name", STAGES)
def test_a_stage_uses_nothing_but_its_arguments_and_its_own_imports(name):
    (function,) = ast.parse(inspect.getsource(STAGES[name])).body
    used = {node.id for line in function.body for node in ast.walk(line) if isinstance(node, ast.Name)}
    assert not (used - set(STAGES[name].__code__.co_varnames)) & set(vars(stages))


def test_the_imports_found_are_all_that_python_finds():
    for path, source in SOURCES.items():
        expected = set()
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                expected |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                expected |= {f"{'.' * node.level}{node.module}.{alias.name}" for alias in node.names}
        assert expected <= set(code.imported_names(source)), path


def test_a_module_or_table_that_is_named_in_quotes_is_reached():
    """Packaged tables and modules are named by whole strings, which no key could follow otherwise."""
    for function in STAGES.values():
        own_files, libraries_reached = code.reached_from(code.imported_names(inspect.getsource(function)))
        for source in (SOURCES[path] for path in own_files if path.suffix == ".py"):
            for name in re.findall(r'(?:import_module\(|preload, )"([\w.]+)"', source):
                needed_files, needed_libraries = code.reached_from([name])
                assert (needed_files - own_files, needed_libraries - libraries_reached) == (set(), set())
            assert not re.search(r'(?<![.\w])(?<!def )read_(?:tsv|parquet)\((?!"\w+"[,)])', source)
            assert "DATA /" not in source or "def read_tsv" in source


def test_every_imported_library_is_traced_to_its_distribution():
    imported = {name.partition(".")[0] for source in SOURCES.values() for name in code.imported_names(source)}
    for name, distributions in packages_distributions().items():
        if name in imported - {"pancan", *sys.stdlib_module_names}:
            assert set(map(libraries._canonical, distributions)) <= libraries._distributions([name]), name
