"""The release behind each packaged table."""

from pancan.reference.tables import read_tsv


def reference_versions() -> dict[str, str]:
    return read_tsv("versions")["release"].to_dict()
