"""A project's tables. To change them, add a migration: released ones are never edited."""

import sqlite3

from bioner_core.databases import migrate

_VERSION_1 = """
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);

-- An inactive type was removed, or is one that a model suggests and the project does not want.
CREATE TABLE entity_types (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    description TEXT NOT NULL DEFAULT '',
    colour TEXT NOT NULL,
    key TEXT NOT NULL DEFAULT '',
    position INTEGER NOT NULL DEFAULT 0,
    active INTEGER NOT NULL
);

CREATE TABLE documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    opening TEXT NOT NULL,
    text_hash BLOB NOT NULL UNIQUE,
    uncertainty REAL NOT NULL DEFAULT -1,
    disagreement REAL NOT NULL DEFAULT -1
);
CREATE INDEX documents_by_name ON documents (name);

-- Apart, so that the queue never reads a text. `details` is JSON: passages, relations and meta.
CREATE TABLE texts (
    document INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    text TEXT NOT NULL,
    details TEXT NOT NULL
);

-- What an imported mention came with, kept for export. It follows the mention through edits.
CREATE TABLE origins (
    id INTEGER PRIMARY KEY,
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    mention_id TEXT NOT NULL,
    score REAL,
    meta TEXT NOT NULL
);
CREATE INDEX origins_by_document ON origins (document);

-- `types` is a JSON list of the ids of the types that the model finds.
CREATE TABLE taggings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    model TEXT NOT NULL,
    model_sha256 TEXT NOT NULL,
    types TEXT NOT NULL,
    notices TEXT NOT NULL,
    at TEXT NOT NULL
);
CREATE INDEX taggings_by_document ON taggings (document, model);

CREATE TABLE suggestions (
    tagging INTEGER NOT NULL REFERENCES taggings ON DELETE CASCADE,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL,
    type INTEGER NOT NULL REFERENCES entity_types,
    fragments TEXT NOT NULL,
    score REAL,
    concept_ids TEXT NOT NULL,
    origin INTEGER,
    PRIMARY KEY (tagging, start, end, type, fragments)
) WITHOUT ROWID;

CREATE TABLE tagging_queue (
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    model TEXT NOT NULL,
    urgency REAL NOT NULL DEFAULT 0,
    PRIMARY KEY (document, model)
);

CREATE TABLE layers (id INTEGER PRIMARY KEY, curator TEXT NOT NULL UNIQUE);

CREATE TABLE decisions (
    layer INTEGER NOT NULL REFERENCES layers,
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL,
    type INTEGER NOT NULL REFERENCES entity_types,
    fragments TEXT NOT NULL,
    status TEXT NOT NULL,
    how TEXT NOT NULL,
    note TEXT NOT NULL,
    doubt INTEGER NOT NULL,
    concept_ids TEXT NOT NULL,
    origin INTEGER,
    author TEXT NOT NULL,
    at TEXT NOT NULL,
    PRIMARY KEY (document, layer, start, end, type, fragments)
) WITHOUT ROWID;
CREATE INDEX decisions_in_doubt ON decisions (layer, document) WHERE doubt AND status != 'rejected';

-- `types` is a JSON list of the ids of the types that a finished document is labelled for.
CREATE TABLE progress (
    layer INTEGER NOT NULL REFERENCES layers,
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    status TEXT NOT NULL DEFAULT 'new',
    revision INTEGER NOT NULL DEFAULT 0,
    seconds REAL NOT NULL DEFAULT 0,
    types TEXT NOT NULL DEFAULT '[]',
    finished_at TEXT,
    PRIMARY KEY (document, layer)
) WITHOUT ROWID;

-- Every edit, as JSON, in order. `name` comes from its sender, so one sent twice counts once.
CREATE TABLE edits (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    layer INTEGER NOT NULL REFERENCES layers,
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    batch TEXT,
    edit TEXT NOT NULL,
    author TEXT NOT NULL,
    at TEXT NOT NULL
);
CREATE INDEX edits_by_document ON edits (document, layer);
CREATE INDEX edits_by_batch ON edits (batch) WHERE batch IS NOT NULL;
"""

# IF NOT EXISTS, as two connections may open an old project at once.
_VERSION_2 = """
CREATE TABLE IF NOT EXISTS hard_sentences (
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL,
    hardness REAL NOT NULL,
    PRIMARY KEY (document, start)
) WITHOUT ROWID;

-- Decisions about relations. Those that a document was imported with are in its `details`.
CREATE TABLE IF NOT EXISTS links (
    layer INTEGER NOT NULL REFERENCES layers,
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    head_start INTEGER NOT NULL,
    head_end INTEGER NOT NULL,
    tail_start INTEGER NOT NULL,
    tail_end INTEGER NOT NULL,
    type TEXT NOT NULL,
    status TEXT NOT NULL,
    author TEXT NOT NULL,
    at TEXT NOT NULL,
    PRIMARY KEY (document, layer, head_start, head_end, tail_start, tail_end, type)
) WITHOUT ROWID;
"""

# Both are worked out from the decisions, whenever a document's revision has moved on.
_VERSION_3 = """
CREATE TABLE IF NOT EXISTS remembered_documents (
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    layer INTEGER NOT NULL REFERENCES layers,
    revision INTEGER NOT NULL,
    PRIMARY KEY (document, layer)
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS remembered_concepts (
    layer INTEGER NOT NULL REFERENCES layers,
    type INTEGER NOT NULL REFERENCES entity_types,
    name TEXT NOT NULL,
    concept_ids TEXT NOT NULL,
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    places INTEGER NOT NULL,
    at TEXT NOT NULL,
    PRIMARY KEY (layer, type, name, concept_ids, document)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS remembered_by_document ON remembered_concepts (document);
"""

_VERSION_4 = """
-- A JSON object of the attributes that the curator has set, or with false has cleared.
ALTER TABLE decisions ADD COLUMN attributes TEXT NOT NULL DEFAULT '{}';

-- A JSON list of the [start, end] of the text that a finished document is not labelled in.
ALTER TABLE progress ADD COLUMN passed_over TEXT NOT NULL DEFAULT '[]';

-- Ranges of a text that a curator has finished. They do not overlap. `types` is as in `progress`.
CREATE TABLE finished_sections (
    layer INTEGER NOT NULL REFERENCES layers,
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL,
    types TEXT NOT NULL,
    at TEXT NOT NULL,
    PRIMARY KEY (document, layer, start)
) WITHOUT ROWID;

-- Every version of the guideline. A finished document records its own, or 0 for none on record.
CREATE TABLE guidelines (version INTEGER PRIMARY KEY, text TEXT NOT NULL, at TEXT NOT NULL);
INSERT INTO guidelines SELECT 1, value, '' FROM settings WHERE key = 'guideline' AND value != '';
DELETE FROM settings WHERE key = 'guideline';
ALTER TABLE progress ADD COLUMN guideline INTEGER NOT NULL DEFAULT 0;

-- Whether the model may have learnt decisions in this very document, and so would betray them.
ALTER TABLE taggings ADD COLUMN may_echo INTEGER NOT NULL DEFAULT 0;
UPDATE taggings SET may_echo = 1 WHERE EXISTS (SELECT 1 FROM progress
    WHERE document = taggings.document AND finished_at < taggings.at
) OR EXISTS (SELECT 1 FROM edits
    WHERE document = taggings.document AND at < taggings.at AND json_extract(edit, '$.finished'));

CREATE TABLE members (
    name TEXT PRIMARY KEY,
    layer INTEGER NOT NULL UNIQUE REFERENCES layers,
    role TEXT NOT NULL,
    kind TEXT NOT NULL,
    has_left INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE invitations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    token_hash BLOB NOT NULL UNIQUE,
    role TEXT NOT NULL,
    places INTEGER NOT NULL,
    expires_at TEXT NOT NULL,
    author TEXT NOT NULL
);

-- `unaided` hides the models' suggestions from this curator in this document.
CREATE TABLE assignments (
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    layer INTEGER NOT NULL REFERENCES layers,
    unaided INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (document, layer)
) WITHOUT ROWID;

-- Documents whose curators' work has changed since the gold was last brought up to date.
CREATE TABLE unmerged (document INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE);

-- In JSON: `basis` has a digest of each curator's work as it was merged, `changed_by` names those
-- whose work now differs from that, and `comparison` has the disputes.
CREATE TABLE settlements (
    document INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    is_provisional INTEGER NOT NULL,
    first_merged_at TEXT NOT NULL DEFAULT '',
    changed_by TEXT NOT NULL DEFAULT '[]',
    basis TEXT NOT NULL,
    comparison TEXT NOT NULL
);

CREATE TABLE comments (
    id INTEGER PRIMARY KEY,
    layer INTEGER NOT NULL REFERENCES layers,
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL,
    text TEXT NOT NULL,
    author TEXT NOT NULL,
    at TEXT NOT NULL
);
CREATE INDEX comments_by_document ON comments (document);

CREATE TABLE splits (text_hash BLOB PRIMARY KEY, name TEXT NOT NULL, split TEXT NOT NULL);

CREATE TABLE releases (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    author TEXT NOT NULL,
    at TEXT NOT NULL,
    plan TEXT NOT NULL,
    card TEXT NOT NULL,
    guideline TEXT NOT NULL
);

-- A split of the gold, or one curator's layer. `content` is our JSON Lines, compressed by zlib.
CREATE TABLE release_parts (
    release INTEGER NOT NULL REFERENCES releases ON DELETE CASCADE,
    is_gold INTEGER NOT NULL,
    part TEXT NOT NULL,
    documents INTEGER NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (release, is_gold, part)
);
"""

MIGRATIONS = [_VERSION_1, _VERSION_2, _VERSION_3, _VERSION_4]


def has_our_tables(connection: sqlite3.Connection) -> bool:
    """Whether it holds exactly our tables, and so no trigger or view of someone else's."""
    listing = "SELECT name, sql FROM sqlite_schema WHERE name NOT LIKE 'sqlite_stat%' ORDER BY name"
    fresh = sqlite3.connect(":memory:")
    migrate(fresh, MIGRATIONS, "")
    ours = fresh.execute(listing).fetchall()
    fresh.close()
    return [tuple(row) for row in connection.execute(listing)] == ours
