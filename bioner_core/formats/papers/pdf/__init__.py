"""PDF, which has glyphs at positions and no structure.

`reader` starts `worker` as a process, in which `analysis` takes these steps:

1. `extraction`: from PDFium's characters to fragments of lines
2. `furniture`: running heads, page numbers and line numbers go
3. `blocks`: fragments make lines, and lines make blocks
4. `tables` and `reading_order`
5. `paragraphs`: blocks are cut into paragraphs
6. `headings`: the title and the headings are recognised
7. `flow`: paragraphs are joined across columns and pages, and the references are found
8. `hyphens`: lines are joined

Distances are given in ems, which are multiples of the font size, so that they suit any journal.
"""
