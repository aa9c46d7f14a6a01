-- A project as format 1 stored it. Never edit this: every later release must open it.
PRAGMA application_id = 1114197586;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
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
INSERT INTO "decisions" VALUES(1,1,0,7,1,'[]','accepted','imported','',0,'[]',1,'owner','2026-12-26T07:49:39.180+00:00');
INSERT INTO "decisions" VALUES(1,1,14,18,7,'[]','accepted','imported','',0,'[]',2,'owner','2026-12-26T07:49:39.180+00:00');
INSERT INTO "decisions" VALUES(1,2,2,7,3,'[]','open','direct','unsure',0,'[]',NULL,'owner','2026-12-26T07:49:39.187+00:00');
INSERT INTO "decisions" VALUES(1,2,8,12,2,'[]','rejected','direct','',0,'[]',NULL,'owner','2026-12-26T07:49:39.185+00:00');
CREATE TABLE documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    opening TEXT NOT NULL,
    text_hash BLOB NOT NULL UNIQUE,
    uncertainty REAL NOT NULL DEFAULT -1,
    disagreement REAL NOT NULL DEFAULT -1
);
INSERT INTO "documents" VALUES(1,'7','Aspirin eased gout.',X'1E84F296FFEBC432F8024CAAA4305C661F46C212C50336F5C5B291CD23D93CD2',-1.0,-1.0);
INSERT INTO "documents" VALUES(2,'text-2','🧬 BRCA1 loss',X'BEA109624EE16E2EDD32CABEF741B180C6CFE68A00F9B54B05C44749D38DB3FF',1.66666666666666657414e-01,0.0);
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
INSERT INTO "edits" VALUES(1,'380760e293bc4dcbb85ef9c93f5cfea8',1,2,NULL,'{"name":"380760e293bc4dcbb85ef9c93f5cfea8","document":2,"kind":"do","label":"Rejected","changes":[{"before":null,"after":{"start":8,"end":12,"type":2,"fragments":[],"status":"rejected","how":"direct","note":"","doubt":false,"concept_ids":[],"origin":null}}],"finished":null,"batch":null,"seconds":0.0,"insist":false}','owner','2026-12-26T07:49:39.186+00:00');
INSERT INTO "edits" VALUES(2,'697d7787be464637a491aee57581f70a',1,2,NULL,'{"name":"697d7787be464637a491aee57581f70a","document":2,"kind":"elsewhere","label":"","changes":[{"before":null,"after":{"start":2,"end":7,"type":3,"fragments":[],"status":"open","how":"direct","note":"unsure","doubt":false,"concept_ids":[],"origin":null}}],"finished":null,"batch":null,"seconds":0.0,"insist":false}','owner','2026-12-26T07:49:39.187+00:00');
CREATE TABLE entity_types (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    description TEXT NOT NULL DEFAULT '',
    colour TEXT NOT NULL,
    key TEXT NOT NULL DEFAULT '',
    position INTEGER NOT NULL DEFAULT 0,
    active INTEGER NOT NULL
);
INSERT INTO "entity_types" VALUES(1,'ChemicalEntity','A drug, metabolite or other chemical substance, or a class of them.','#2f7de1','1',0,1);
INSERT INTO "entity_types" VALUES(2,'Disease','A disease, syndrome, sign or symptom, or a class of them.','#e0485a','2',1,1);
INSERT INTO "entity_types" VALUES(3,'Gene','A gene, its RNA or protein, or a family of them.','#1d9e6b','3',2,1);
INSERT INTO "entity_types" VALUES(4,'Species','An organism''s name. Words for people, such as ''patients'', count.','#d98a06','4',3,1);
INSERT INTO "entity_types" VALUES(5,'Variant','A change in a DNA or protein sequence, or its dbSNP number.','#9061e8','5',4,1);
INSERT INTO "entity_types" VALUES(6,'CellLine','A named line of cultured cells.','#0fa3b8','6',5,1);
INSERT INTO "entity_types" VALUES(7,'Illness','','#64819c','7',6,1);
CREATE TABLE layers (id INTEGER PRIMARY KEY, curator TEXT NOT NULL UNIQUE);
INSERT INTO "layers" VALUES(1,'owner');
CREATE TABLE origins (
    id INTEGER PRIMARY KEY,
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    mention_id TEXT NOT NULL,
    score REAL,
    meta TEXT NOT NULL
);
INSERT INTO "origins" VALUES(1,1,'T1',NULL,'{}');
INSERT INTO "origins" VALUES(2,1,'T2',NULL,'{}');
INSERT INTO "origins" VALUES(3,2,'T1',0.75,'{}');
INSERT INTO "origins" VALUES(4,2,'T2',0.75,'{}');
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
INSERT INTO "progress" VALUES(1,1,'finished',0,0.0,'[1, 7]','2026-12-26T07:49:39.182+00:00');
INSERT INTO "progress" VALUES(1,2,'started',2,0.0,'[]',NULL);
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "settings" VALUES('name','Old');
INSERT INTO "settings" VALUES('model','');
INSERT INTO "settings" VALUES('guideline','Mark whole names.');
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
INSERT INTO "suggestions" VALUES(1,2,7,3,'[]',0.75,'[]',3);
INSERT INTO "suggestions" VALUES(1,8,12,2,'[]',0.75,'[]',4);
CREATE TABLE tagging_queue (
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    model TEXT NOT NULL,
    urgency REAL NOT NULL DEFAULT 0,
    PRIMARY KEY (document, model)
);
CREATE TABLE taggings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    model TEXT NOT NULL,
    model_sha256 TEXT NOT NULL,
    types TEXT NOT NULL,
    notices TEXT NOT NULL,
    at TEXT NOT NULL
);
INSERT INTO "taggings" VALUES(1,2,'model','','[2, 3]','[]','2026-12-26T07:49:39.183+00:00');
CREATE TABLE texts (
    document INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    text TEXT NOT NULL,
    details TEXT NOT NULL
);
INSERT INTO "texts" VALUES(1,'Aspirin eased gout.','{"relations": [{"type": "treats", "head": "T1", "tail": "T2"}, {"type": "with", "head": "D1", "tail": "D2"}]}');
INSERT INTO "texts" VALUES(2,'🧬 BRCA1 loss','{}');
CREATE INDEX documents_by_name ON documents (name);
CREATE INDEX origins_by_document ON origins (document);
CREATE INDEX taggings_by_document ON taggings (document, model);
CREATE INDEX decisions_in_doubt ON decisions (layer, document) WHERE doubt AND status != 'rejected';
CREATE INDEX edits_by_document ON edits (document, layer);
CREATE INDEX edits_by_batch ON edits (batch) WHERE batch IS NOT NULL;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('documents',2);
INSERT INTO "sqlite_sequence" VALUES('taggings',1);
COMMIT;
