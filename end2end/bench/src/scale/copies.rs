//! Makes a long history of a short one, by copying in SQL all that the product stored for each task.
//!
//! A copy has ids, a title, a description and comments of its own. Its transcript and its times are the original's.

use muster_testkit::World;
use sqlx::sqlite::{SqliteConnectOptions, SqliteSynchronous};
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, SqliteConnection};

use super::words;

/// Columns, each with the SQL for its new value.
type Changes = &'static [(&'static str, &'static str)];

/// The columns that hold the id of a copied row.
const IDS: [&str; 6] = ["id", "task_id", "receipt_id", "review_id", "run_id", "shown_on_task_id"];
/// Pairs each row with each copy of its task, or else with each copy of the history.
const OF_TASK: &str = "copies CROSS JOIN {} AS row ON row.task_id = copies.original";
const OF_ANY: &str = "rounds CROSS JOIN {} AS row";
const RETITLED: &str = "replace(row.summary, old_label, '#' || (original + shift) || ' ' || copies.title)";

/// Each table, how its rows are found, and the columns that differ otherwise than by their ids.
const TABLES: [(&str, &str, Changes); 12] = [
    (
        "tasks",
        "copies CROSS JOIN {} AS row ON row.id = copies.original",
        &[("title", "copies.title"), ("description", "copies.description")],
    ),
    ("events", OF_TASK, &[("summary", RETITLED)]),
    (
        "runs",
        OF_TASK,
        &[("subject", "rtrim(subject, '0123456789') || (substr(subject, instr(subject, ':') + 1) + shift)")],
    ),
    ("steps", OF_ANY, &[]),
    ("calls", OF_TASK, &[]),
    ("receipts", OF_TASK, &[]),
    ("diffs", OF_ANY, &[]),
    ("checks", OF_ANY, &[]),
    ("reviews", OF_ANY, &[]),
    ("approvals", OF_TASK, &[("summary", RETITLED)]),
    ("comments", OF_TASK, &[("text", "copies.remark")]),
    ("tallies", "rounds CROSS JOIN {} AS row ON row.scope = 'task'", &[("subject", "subject + shift")]),
];

/// The server must be stopped.
pub(super) async fn multiply(world: &World, times: usize) {
    let mut database = open(world).await;
    let mut tx = database.begin().await.expect("a transaction");
    // These have no id, or one that is a time.
    let highest = TABLES.iter().filter(|(table, ..)| !["calls", "diffs", "tallies"].contains(table));
    let highest: Vec<_> = highest.map(|(table, ..)| format!("(SELECT max(id) FROM {table})")).collect();
    let stride = numbers(&mut tx, format!("SELECT max({})", highest.join(", "))).await[0];

    plan(&mut tx, stride, times).await;
    for (table, source, changes) in TABLES {
        copy(&mut tx, table, source, changes).await;
    }
    // The words are ASCII, which the product folds to lower case.
    let totals = format!(
        "INSERT INTO task_words (rowid, folded)
            SELECT id, lower(title || char(10) || (labels ->> 0) || char(10) || description || char(10))
            FROM tasks WHERE id > {stride};
        INSERT INTO comment_words (rowid, folded) SELECT id, lower(text || char(10)) FROM comments WHERE id > {stride};
        UPDATE task_counts SET count = count * {times};
        UPDATE tallies SET micros = micros * {times}, tokens = tokens * {times}, calls = calls * {times} WHERE scope != 'task';
        UPDATE numbers SET last = last + {stride} * ({times} - 1)"
    );
    execute(&mut tx, totals).await;
    tx.commit().await.expect("a commit");
    database.close().await.expect("the log to be folded in");
}

/// The rows of a table, perhaps with a condition.
pub(super) async fn count(world: &World, rows: &str) -> usize {
    numbers(&mut open(world).await, format!("SELECT count(*) FROM {rows}")).await[0] as usize
}

/// Lists the copies to make.
async fn plan(database: &mut SqliteConnection, stride: i64, times: usize) {
    let originals = numbers(database, "SELECT id FROM tasks ORDER BY id".into()).await;
    let shifts = (1..times as i64).map(|round| round * stride);
    let copies =
        shifts.flat_map(|shift| originals.iter().map(move |original| (shift, original))).map(|(shift, original)| {
            let n = (original + shift) as usize;
            (shift, original, words::title(n), words::description(n), words::remark(n))
        });
    let create = "CREATE TEMP TABLE copies AS
        SELECT value ->> 0 AS shift, value ->> 1 AS original, value ->> 2 AS title, value ->> 3 AS description,
            value ->> 4 AS remark, (SELECT '#' || id || ' ' || title FROM tasks WHERE id = value ->> 1) AS old_label
        FROM json_each(?)";
    let copies = serde_json::to_string(&copies.collect::<Vec<_>>()).expect("JSON");
    sqlx::query(create).bind(copies).execute(&mut *database).await.expect("a list of the copies");
    execute(database, "CREATE TEMP TABLE rounds AS SELECT DISTINCT shift FROM copies".into()).await;
}

async fn copy(database: &mut SqliteConnection, table: &str, source: &str, changes: Changes) {
    let columns = sqlx::query_scalar("SELECT name FROM pragma_table_info(?)").bind(table);
    let columns: Vec<String> = columns.fetch_all(&mut *database).await.expect("the table's columns");
    let value = |column: &String| match changes.iter().find(|(changed, _)| changed == column) {
        Some((_, value)) => value.to_string(),
        None if IDS.contains(&column.as_str()) => format!("row.{column} + shift"),
        None => format!("row.\"{column}\""),
    };
    let values = columns.iter().map(value).collect::<Vec<_>>().join(", ");
    execute(database, format!("INSERT INTO {table} SELECT {values} FROM {}", source.replace("{}", table))).await;
}

/// Foreign keys stay on, and so check the copies.
async fn open(world: &World) -> SqliteConnection {
    let options = SqliteConnectOptions::new().filename(world.data().join("muster.db"));
    let options = options.synchronous(SqliteSynchronous::Off).pragma("cache_size", "-500000");
    options.connect().await.expect("the product's database")
}

async fn execute(database: &mut SqliteConnection, sql: String) {
    let outcome = sqlx::raw_sql(AssertSqlSafe(sql.as_str())).execute(database).await;
    outcome.unwrap_or_else(|error| panic!("{sql}\nfailed: {error}"));
}

async fn numbers(database: &mut SqliteConnection, sql: String) -> Vec<i64> {
    sqlx::query_scalar(AssertSqlSafe(sql)).fetch_all(database).await.expect("numbers")
}
