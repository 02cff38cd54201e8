"""The loop on OpenAI's client as a DBOS workflow, in which each call of the model or the tool is a recorded step."""

import sqlite3
from argparse import ArgumentParser
from contextlib import closing

from dbos import DBOS

from driver import DATABASE, read_file, require_full_sync, serve
from openai_agent import ask_model, converse


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--wal", action="store_true", help="use a write-ahead log instead of the rollback journal")
    if parser.parse_args().wal:
        # DBOS has no such setting, but the file remembers it.
        with closing(sqlite3.connect(DATABASE)) as connection:
            connection.execute("PRAGMA journal_mode = WAL")

    dbos = DBOS(config={"name": "bench", "system_database_url": f"sqlite:///{DATABASE}", "log_level": "ERROR"})
    ask, read = DBOS.step()(ask_model), DBOS.step()(read_file)

    def run(prompt: str) -> None:
        converse(prompt, ask, read)

    workflow = DBOS.workflow()(run)
    DBOS.launch()
    # The level belongs to a connection, and there is no public way to one of DBOS's own.
    with dbos._sys_db.engine.connect() as pooled:
        require_full_sync(pooled.connection.driver_connection)
    serve(workflow)
    DBOS.destroy()


if __name__ == "__main__":
    main()
