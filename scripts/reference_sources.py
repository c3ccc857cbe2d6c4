"""Fetches and unpacks the packages that hold the reference data. Needs pip, apt-get and micromamba."""

import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from pancan.reference.genes import gene_table

GO_TABLES = ("go_bp", "go_cc", "go_mf")
DEBIAN_KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


@dataclass(frozen=True)
class Sources:
    """Each package is unpacked once, into its own folder under `cache`."""

    cache: Path

    def wheel(self, requirement: str, file: str) -> Path:
        folder = self.cache / requirement.replace("==", "-")
        if not folder.exists():
            with TemporaryDirectory() as download:
                pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary", ":all:"]
                subprocess.run([*pip, "--python-version", "3.11", "-d", download, requirement], check=True)
                zipfile.ZipFile(next(Path(download).glob("*.whl"))).extractall(folder)
        return next(folder.rglob(file))

    def debian(self, package: str, file: str) -> Path:
        folder = self.cache / package
        if not folder.exists():
            with TemporaryDirectory() as download:
                apt = _apt_on_unstable(Path(download))
                subprocess.run([*apt, "update"], check=True)
                subprocess.run([*apt, "download", package], cwd=download, check=True)
                subprocess.run(["dpkg-deb", "-x", next(Path(download).glob("*.deb")), folder], check=True)
        return next(folder.rglob(file))

    def query_go(self, sql: str) -> pd.DataFrame:
        return _query(self.debian("r-bioc-go.db", "GO.sqlite"), sql)

    def query_ncbi(self, sql: str) -> pd.DataFrame:
        return _query(self.debian("r-bioc-org.hs.eg.db", "org.Hs.eg.sqlite"), sql)

    def by_entrez(self, table: str, columns: str) -> pd.DataFrame:
        """NCBI's rows with the Entrez id, which HGNC shares; some of their symbols differ."""
        return self.query_ncbi(f"select gene_id as entrez, {columns} from {table} join genes using (_id)")

    def go_annotations(self) -> pd.DataFrame:
        tables = [self.by_entrez(table, "go_id, evidence") for table in GO_TABLES]
        return pd.concat(tables).merge(gene_table()["entrez"].reset_index())

    def by_symbol(self, requirement: str, file: str) -> pd.DataFrame:
        """A table by current symbol: joined on the Ensembl id where HGNC has it, else on the symbol."""
        table, genes = pd.read_csv(self.wheel(requirement, file)), gene_table()
        matched = table.pop("Ensembl_Gene_ID").map(dict(zip(genes["ensembl"], genes.index, strict=True)))
        symbols = table.pop("Symbol")
        table["gene"] = matched.fillna(symbols.where(symbols.isin(genes.index) & ~symbols.isin(matched)))
        return table.dropna(subset="gene").drop_duplicates("gene").set_index("gene").sort_index()

    def run_r(self, requirement: str, code: str) -> str:
        """What the R code prints, with the conda-forge package at hand."""
        folder = self.cache / requirement.replace("=", "-")
        if not folder.exists():
            subprocess.run(
                ["micromamba", "create", "-y", "-p", folder, "-c", "conda-forge", requirement], check=True
            )
        return subprocess.check_output([folder / "bin/Rscript", "-e", code], text=True)


def _query(database: Path, sql: str) -> pd.DataFrame:
    with closing(sqlite3.connect(database)) as connection:
        return pd.read_sql_query(sql, connection)


def _apt_on_unstable(state: Path) -> list[str]:
    """An apt-get that reads Debian unstable from the machine's own mirror, and keeps its state apart."""
    query = ["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"]
    mirror = subprocess.check_output(query, text=True).split()[0]
    (state / "lists/partial").mkdir(parents=True)
    (state / "sources.list").write_text(f"deb [signed-by={DEBIAN_KEYRING}] {mirror} unstable main\n")
    paths = {"Etc::SourceList": "sources.list", "Etc::SourceParts": "-", "State::Lists": "lists", "Cache": ""}
    return ["apt-get", *(f"-oDir::{option}={state / name}" for option, name in paths.items())]
