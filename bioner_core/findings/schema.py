"""The index's tables. Those named `given_…` hold the documents' rows, and the rest follow."""

FORMAT_VERSION = 2
"""Raise it with any change to the tables, or to what goes into them. Indexes are then rebuilt."""

GIVEN_TABLES = """
CREATE TABLE parts (part TEXT, stamp TEXT, position INTEGER, untagged INTEGER, notices TEXT[]);
CREATE TABLE notices (notice TEXT);
CREATE TABLE given_documents (
    document INTEGER, part TEXT, name TEXT, title TEXT, year SMALLINT, journal TEXT, authors TEXT,
    pmid TEXT, pmcid TEXT, doi TEXT, preference TINYINT, identity BIGINT, paper_keys TEXT[],
    paper TEXT, unplaced_relations INTEGER
);
CREATE TABLE given_sentences (
    sentence BIGINT, document INTEGER, start INTEGER, section TEXT, page INTEGER,
    fingerprint BIGINT, text TEXT
);
CREATE TABLE given_mentions (
    sentence BIGINT, document INTEGER, key TEXT, start INTEGER, stop INTEGER, written TEXT,
    searchable TEXT, score DOUBLE, is_negated BOOLEAN, is_uncertain BOOLEAN
);
CREATE TABLE given_relations (
    sentence BIGINT, document INTEGER, head TEXT, tail TEXT, words TEXT, is_directed BOOLEAN,
    type TEXT, basis TEXT, score DOUBLE, is_negated BOOLEAN
);
CREATE TABLE given_concepts (
    key TEXT, type TEXT, id TEXT, name TEXT, searchable_name TEXT, synonyms TEXT[]
);

-- Each document that is the same paper as an earlier one, with the first of them.
CREATE TABLE copies (document INTEGER, original INTEGER);
"""

_DOCUMENTS = """
CREATE TABLE documents AS
SELECT document, part, name,
    dense_rank() OVER (ORDER BY paper_position, paper)::INTEGER AS paper,
    row_number() OVER (PARTITION BY paper ORDER BY preference DESC, position, document) AS copy
FROM (
    SELECT document, part, name, preference, position, coalesce(original, document) AS paper,
        min(position) OVER (PARTITION BY coalesce(original, document)) AS paper_position
    FROM given_documents JOIN parts USING (part) LEFT JOIN copies USING (document)
)
"""

# A PDF may lack the year that its record in a reference manager has.
_PAPERS = """
CREATE TABLE papers AS
SELECT d.paper, arg_min(d.name, copy) AS name, arg_min(year, copy) AS year,
    coalesce(arg_min(nullif(COLUMNS('title|journal|authors|pmid|pmcid|doi'), ''), copy), '')
FROM documents d JOIN given_documents USING (document)
GROUP BY d.paper ORDER BY d.paper
"""

# A sentence that two copies of a paper both have is counted once.
_SENTENCES = """
CREATE TEMPORARY TABLE sentences AS
WITH repeated AS (
    SELECT sentence FROM given_sentences JOIN documents USING (document)
    WHERE paper IN (SELECT paper FROM documents WHERE copy > 1)
    QUALIFY copy > min(copy) OVER (PARTITION BY paper, fingerprint)
)
SELECT sentence, paper, year, sentence IN (FROM repeated) AS is_repeat,
    (CASE section WHEN '' THEN 'other' ELSE section END)::section_name AS section
FROM given_sentences JOIN documents USING (document) JOIN papers USING (paper)
"""

# Concepts are numbered so that, in a pair, the one that usually acts comes first.
_CONCEPTS = """
CREATE TABLE concepts AS
WITH spellings AS (
    SELECT key, written, any_value(searchable) AS searchable, count(*) AS uses
    FROM given_mentions GROUP BY key, written
), spelt AS (
    SELECT key, list(written ORDER BY uses DESC, length(written) DESC, written)[:8] AS spellings,
        string_agg(DISTINCT searchable, ' | ') AS searchable
    FROM spellings GROUP BY key
), named AS (
    SELECT key, any_value(type) AS type, max(id) AS id, max(name) AS name,
        max(synonyms) AS synonyms, max(searchable_name) AS searchable_name
    FROM given_concepts GROUP BY key
)
SELECT
    row_number() OVER (ORDER BY
        CASE type WHEN 'Chemical' THEN 0 WHEN 'Gene' THEN 1 WHEN 'Variant' THEN 2
            WHEN 'Disease' THEN 4 ELSE 3 END,
        key
    )::INTEGER AS concept,
    key, type, id, coalesce(nullif(name, ''), spellings[1]) AS name, spellings, synonyms,
    searchable_name || ' | ' || searchable AS searchable
FROM spelt JOIN named USING (key) ORDER BY concept
"""


def _better_sections(group: str, order: str) -> str:
    """A bit for each section in which the group has an affirmed row that ranks before this one.

    Whatever is filtered, a group's best row is then the one with none of the chosen sections' bits.
    So papers are counted by counting rows, which is twice as quick as grouping by paper.
    """
    return f"""coalesce(bit_or(1 << enum_code(section)) FILTER (NOT is_negated) OVER (
        PARTITION BY {group} ORDER BY {order} ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ), 0)"""


_MENTIONS = f"""
CREATE TABLE mentions AS
SELECT concept, paper, sentence, section, year, start, stop, score, is_negated,
    {_better_sections("concept, paper", "score DESC")} AS better_sections
FROM given_mentions JOIN concepts USING (key) JOIN sentences USING (sentence)
WHERE NOT is_repeat ORDER BY concept
"""

_PRESENCES = """
CREATE TEMPORARY TABLE presences AS
SELECT sentence, concept, min(stop) AS first_stop, max(start) AS last_start,
    bool_and(is_negated) AS is_negated,
    coalesce(max(score) FILTER (NOT is_negated), max(score)) AS score
FROM mentions GROUP BY sentence, concept
"""

_CROWDED = """
CREATE TABLE crowded_sentences AS
SELECT sentence FROM presences GROUP BY sentence HAVING count(*) * (count(*) - 1) / 2 > {max_pairs}
"""

# `is_reversed`: it reads from a pair's second concept to its first.
_RELATIONS = """
CREATE TEMPORARY TABLE stated AS
SELECT sentence, least(h.concept, t.concept) AS first, greatest(h.concept, t.concept) AS second,
    words, is_directed, is_directed AND h.concept > t.concept AS is_reversed,
    r.type, basis, score, is_negated
FROM given_relations r JOIN concepts h ON h.key = head JOIN concepts t ON t.key = tail;

CREATE TABLE relations AS
SELECT row_number() OVER (ORDER BY words, is_directed, is_reversed)::INTEGER AS relation, *
FROM (
    SELECT words, is_directed, is_reversed, string_agg(DISTINCT type, ', ' ORDER BY type) AS types
    FROM stated GROUP BY ALL
)
"""

# A row for each sentence that is evidence of a pair. Relation 0 is only sharing that sentence,
# which two concepts do not do if one's mention lies inside the other's.
_LINKS = f"""
CREATE TABLE links AS
SELECT first, second, paper, sentence, section, year, relation, basis, score, is_negated,
    {_better_sections("first, second, paper", "score DESC, tie")} AS better_sections,
    {_better_sections("first, second, paper, relation = 0", "score DESC, tie")}
        AS better_sections_of_kind
FROM (SELECT *, row_number() OVER () AS tie FROM (
    SELECT sentence, a.concept AS first, b.concept AS second, 0 AS relation,
        NULL::basis AS basis, least(a.score, b.score) AS score,
        a.is_negated OR b.is_negated AS is_negated
    FROM (FROM presences ANTI JOIN crowded_sentences USING (sentence)) a
    JOIN presences b USING (sentence)
    WHERE a.concept < b.concept AND (a.first_stop <= b.last_start OR b.first_stop <= a.last_start)
    UNION ALL
    SELECT sentence, first, second, relation, basis::basis, score, is_negated
    FROM stated JOIN relations USING (words, is_directed, is_reversed)
)) JOIN sentences USING (sentence)
ORDER BY first, second
"""

DERIVATIONS = (
    """CREATE TYPE section_name AS ENUM ({sections});
    CREATE TYPE basis AS ENUM ('curated', 'imported', 'model')""",
    *(_DOCUMENTS, _PAPERS, _SENTENCES, _CONCEPTS, _MENTIONS),
    *(_PRESENCES, _CROWDED, _RELATIONS, _LINKS),
    "DROP TABLE sentences; DROP TABLE presences; DROP TABLE stated",
)
"""In order. Each is formatted with `sections` and `max_pairs`."""
