"""The data that each figure shows. Nothing here loads the plotting libraries.

A figure is drawn from its subject and nothing else, so one with the same subject need not be drawn again.
"""
