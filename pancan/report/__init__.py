"""The HTML report, figures and workbook, drawn from saved results."""
