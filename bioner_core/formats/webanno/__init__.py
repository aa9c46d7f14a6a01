"""WebAnno TSV 3, which INCEpTION imports and exports.

A file is one text, given sentence by sentence, with a row for each token. Offsets count UTF-16
units. What lies between two sentences is not recorded, apart from its length.
"""
