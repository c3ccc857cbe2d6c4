"""Jinja2 templates, styles and scripts; installed as pancan.templates."""
