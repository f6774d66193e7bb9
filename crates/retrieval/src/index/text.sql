-- Text search. An update makes these in main; a search of an index without them, in temp.

CREATE TABLE {schema}.lineages (class TEXT PRIMARY KEY, ancestors TEXT NOT NULL);

CREATE VIEW {schema}.shape_words (id, text) AS SELECT id, concat_ws(
    ' ',
    name,
    label,
    (SELECT ancestors FROM lineages WHERE class = label),
    (SELECT group_concat(tag, ' ') FROM tags WHERE shape = id)
) FROM shapes;

CREATE VIRTUAL TABLE {schema}.words USING fts5 (text, tokenize = 'trigram remove_diacritics 1');
INSERT INTO words (rowid, text) SELECT * FROM shape_words;

CREATE TRIGGER {schema}.shape_added AFTER INSERT ON shapes BEGIN
    INSERT INTO words (rowid, text) SELECT * FROM shape_words WHERE id = new.id;
END;
CREATE TRIGGER {schema}.shape_removed AFTER DELETE ON shapes BEGIN
    DELETE FROM words WHERE rowid = old.id;
END;
CREATE TRIGGER {schema}.shape_changed AFTER UPDATE OF name, label ON shapes
WHEN old.name IS NOT new.name OR old.label IS NOT new.label BEGIN
    UPDATE words SET text = (SELECT text FROM shape_words WHERE id = new.id) WHERE rowid = new.id;
END;
CREATE TRIGGER {schema}.tag_added AFTER INSERT ON tags BEGIN
    UPDATE words SET text = (SELECT text FROM shape_words WHERE id = new.shape)
    WHERE rowid = new.shape;
END;
CREATE TRIGGER {schema}.tag_removed AFTER DELETE ON tags BEGIN
    UPDATE words SET text = (SELECT text FROM shape_words WHERE id = old.shape)
    WHERE rowid = old.shape;
END;
