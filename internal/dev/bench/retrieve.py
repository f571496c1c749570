"""Indexes a folder's passages with SQLite's FTS5, or ranks them: index DATABASE FOLDER | ask DATABASE QUERY"""

import json
import sqlite3
import sys

action, database, argument = sys.argv[1:]
db = sqlite3.connect(database)
if action == "index":
    import pathlib

    # FTS5 takes a run of Chinese for one word, so this is less work than kidglove's, and the queries are not Chinese.
    db.execute("CREATE VIRTUAL TABLE passages USING fts5 (text)")
    for file in pathlib.Path(argument).rglob("*.md"):
        db.executemany("INSERT INTO passages VALUES (?)", zip(file.read_text("utf-8").strip().split("\n\n")))
    db.commit()
else:
    any_word = " OR ".join(argument.split())
    best = db.execute("SELECT text FROM passages WHERE passages MATCH ? ORDER BY rank LIMIT 8", [any_word])
    print(json.dumps([{"text": text} for (text,) in best]))
