"""An archive's consumer: keeps a SQLite table of entities current with the topic `entities`.

    pip install -r examples/requirements.txt
    python examples/archive.py --brokers localhost:9092 entities.db

The offsets are stored in the database, in the same transaction as the rows, so it can be stopped at any time.
"""

import argparse
import json
import signal
import sqlite3
import sys
import threading

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, Message, TopicPartition

TABLES = """
    CREATE TABLE IF NOT EXISTS entities (
        document TEXT NOT NULL, date TEXT, entity TEXT, label TEXT NOT NULL, type TEXT NOT NULL,
        count INTEGER NOT NULL, boxes TEXT NOT NULL
    );
    CREATE INDEX IF NOT EXISTS by_document ON entities (document);
    CREATE INDEX IF NOT EXISTS by_entity ON entities (entity);
    CREATE TABLE IF NOT EXISTS offsets (topic TEXT, partition INTEGER, next INTEGER, PRIMARY KEY (topic, partition));
"""


def apply(database: sqlite3.Connection, message: Message) -> None:
    """Replaces a document's rows. A message without a value withdraws the document."""
    document, value = (message.key() or b"").decode(), message.value()
    database.execute("DELETE FROM entities WHERE document = ?", [document])
    if value is not None:
        record = json.loads(value)
        if record["schema"].split(".")[0] != "dateline/1":
            sys.exit(f"error: the record of {document} has the schema {record['schema']}, and this reads dateline/1")
        for entity in record["entities"]:
            row = [document, record.get("date"), entity["id"], entity["label"], entity["type"], entity["count"]]
            database.execute("INSERT INTO entities VALUES (?, ?, ?, ?, ?, ?, ?)", [*row, json.dumps(entity["boxes"])])
    place = [message.topic(), message.partition(), (message.offset() or 0) + 1]
    database.execute("INSERT OR REPLACE INTO offsets VALUES (?, ?, ?)", place)


def follow(database: sqlite3.Connection, consumer: Consumer, topic: str, once: bool) -> None:
    behind = set(consumer.list_topics(topic, timeout=30).topics[topic].partitions)
    if not behind:
        sys.exit(f"error: the topic {topic} does not exist")
    stored = dict(database.execute("SELECT partition, next FROM offsets WHERE topic = ?", [topic]))
    consumer.assign([TopicPartition(topic, partition, stored.get(partition, OFFSET_BEGINNING)) for partition in behind])

    stopping = threading.Event()
    for name in (signal.SIGINT, signal.SIGTERM):
        signal.signal(name, lambda *_: stopping.set())
    while not stopping.is_set() and (behind or not once):
        with database:
            for message in consumer.consume(500, timeout=0.5):
                if (error := message.error()) is None:
                    apply(database, message)
                elif error.code() == KafkaError._PARTITION_EOF:
                    behind -= {message.partition()}
                else:
                    print(f"warning: {error.str()}", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description="Keeps a SQLite table of entities current.")
    parser.add_argument("database")
    parser.add_argument("--brokers", required=True)
    parser.add_argument("--prefix", default="dateline")
    parser.add_argument("--once", action="store_true", help="stop at the end of the topic")
    args = parser.parse_args()

    database = sqlite3.connect(args.database)
    database.executescript(TABLES)
    consumer = Consumer(
        {
            "bootstrap.servers": args.brokers,
            "group.id": "archive",
            "enable.auto.commit": False,
            "enable.partition.eof": True,
            "auto.offset.reset": "earliest",
            # Without this, the records of a worker's aborted transaction would be read too.
            "isolation.level": "read_committed",
        }
    )
    try:
        follow(database, consumer, f"{args.prefix}.entities", args.once)
    finally:
        consumer.close()
        database.close()


if __name__ == "__main__":
    main()
