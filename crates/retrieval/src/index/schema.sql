-- Format 1. docs/index.md explains each table.

CREATE TABLE settings (
    key TEXT PRIMARY KEY,
    value NOT NULL
);

CREATE TABLE shapes (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    kind TEXT NOT NULL DEFAULT 'surface',
    root BLOB NOT NULL,
    path BLOB NOT NULL,
    hash BLOB NOT NULL,
    fingerprint INTEGER,
    missing INTEGER NOT NULL,
    label TEXT,
    label_order INTEGER
);
CREATE INDEX shapes_by_name ON shapes (name);

CREATE TABLE tags (
    shape INTEGER NOT NULL REFERENCES shapes ON DELETE CASCADE,
    tag TEXT NOT NULL,
    PRIMARY KEY (shape, tag)
) WITHOUT ROWID;

CREATE TABLE copies (
    hash BLOB PRIMARY KEY,
    copy BLOB NOT NULL
);

CREATE TABLE measurements (
    hash BLOB PRIMARY KEY,
    unit TEXT,
    length REAL NOT NULL,
    width REAL NOT NULL,
    height REAL NOT NULL,
    area REAL,
    volume REAL
) WITHOUT ROWID;

CREATE TABLE models (
    id INTEGER PRIMARY KEY,
    method TEXT NOT NULL,
    version INTEGER NOT NULL,
    options TEXT NOT NULL,
    custom_options INTEGER NOT NULL,
    collection_size INTEGER NOT NULL,
    complete INTEGER NOT NULL,
    model BLOB NOT NULL,
    borrowed INTEGER NOT NULL DEFAULT FALSE,
    labels BLOB
);

CREATE TABLE signatures (
    model INTEGER NOT NULL REFERENCES models ON DELETE CASCADE,
    hash BLOB NOT NULL,
    signature BLOB NOT NULL,
    PRIMARY KEY (model, hash)
);

CREATE TABLE graphs (
    model INTEGER NOT NULL REFERENCES models ON DELETE CASCADE,
    hashes BLOB NOT NULL,
    neighbours BLOB NOT NULL
);
