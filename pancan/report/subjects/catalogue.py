"""Which figures a run gets."""

from pancan.report.content import Content
from pancan.report.subjects.cells import cell_subjects
from pancan.report.subjects.genes import gene_subjects, question_subjects
from pancan.report.subjects.subject import Subject


def subjects_of(content: Content) -> dict[str, Subject]:
    """By the name of the figure's files, without their endings."""
    return cell_subjects(content) | gene_subjects(content) | question_subjects(content)
