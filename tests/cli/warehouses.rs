//! Real DuckDB, fakesnow and a JSON Schema validator take what `sql` and `schema` print.
//! `scripts/test-warehouses.sh` installs them, and runs these.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::{env, fs};

use crate::formats::FORMATS;
use crate::resources;
use crate::support::*;

fn python(script: &str, arguments: &[&str]) -> Child {
    let script = format!("{}/tests/warehouses/{script}", env!("CARGO_MANIFEST_DIR"));
    let mut command = Command::new(env::var_os("TEST_WAREHOUSE_PYTHON").expect("no Python"));
    command.arg("-B").arg(script).args(arguments);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap()
}

pub struct Warehouse {
    kind: &'static str,
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Warehouse {
    pub fn start(kind: &'static str) -> Self {
        let mut process = python("serve.py", &[kind, ":memory:"]);
        Self { kind, answers: BufReader::new(process.stdout.take().unwrap()), process }
    }

    #[track_caller]
    fn run(&mut self, script: &str) -> Vec<Value> {
        writeln!(self.process.stdin.as_mut().unwrap(), "{}", json!(script)).unwrap();
        let mut answer = String::new();
        self.answers.read_line(&mut answer).unwrap();
        serde_json::from_str(&answer).unwrap_or_else(|_| panic!("{answer}"))
    }

    /// Runs the printed script, and compares each table with what the tests' own reader finds.
    #[track_caller]
    pub fn assert_loads(&mut self, agent: &Agent, output: &Output, tables: &[&str]) {
        self.run(&agent.run(&["sql", self.kind]).succeeds().stdout);
        for table in tables {
            let rows = self.run(&format!("SELECT * FROM {table}"));
            let rows = BTreeSet::from_iter(rows.into_iter().map(as_in_the_files));
            assert_eq!(rows, output.comparable(table, &[]), "{table}");
        }
    }

    #[track_caller]
    fn assert_matches(&mut self, scene: &Scene) {
        self.assert_loads(&scene.agent, &scene.output(), &output::TABLES);
    }
}

impl Drop for Warehouse {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}

/// Snowflake has its names in capitals.
fn as_in_the_files(row: Value) -> String {
    let cells =
        row.as_object().unwrap().iter().map(|(name, cell)| (name.to_lowercase(), cell.clone()));
    Value::Object(cells.filter(|(name, _)| name != "synced_at").collect()).to_string()
}

fn follows_every_change(kind: &'static str, format: &str) {
    let (mut scene, mut warehouse) = (Scene::new(), Warehouse::start(kind));
    scene.destination = "o'brien [x]*".into();
    fs::create_dir(scene.agent.path(&scene.destination)).unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink(&scene.destination, scene.agent.path("out")).unwrap();
    scene.connect(&[&format!("format={format}")]).succeeds();
    warehouse.assert_matches(&scene);

    let [_, wrong, gone] =
        scene.workspace().thread(GENERAL, ANNIKA, ["it's \"漢\"\n", "typo", "oops"]);
    scene.sync().succeeds();
    warehouse.assert_matches(&scene);

    scene.workspace().edit(wrong, "answer");
    scene.workspace().delete(gone);
    assert_eq!(scene.synced().turns()[1..], ["answer"]);
    warehouse.assert_matches(&scene);

    scene.agent.run(&["compact"]).succeeds();
    warehouse.assert_matches(&scene);

    // A run whose manifest never arrived.
    scene.workspace().post(GENERAL, ANNIKA, "unlisted");
    scene.sync().succeeds();
    fs::remove_file(agent::files_under(&scene.output_folder().join("_manifests")).pop().unwrap())
        .unwrap();
    warehouse.assert_matches(&scene);
}

#[test]
#[ignore = "needs DuckDB"]
fn duckdb_has_the_latest_rows_in_each_format() {
    FORMATS.into_iter().for_each(|format| follows_every_change("duckdb", format));
}

#[test]
#[ignore = "needs fakesnow"]
fn snowflake_has_the_latest_rows_in_each_format() {
    FORMATS.into_iter().for_each(|format| follows_every_change("snowflake", format));
}

#[test]
#[ignore = "needs DuckDB"]
fn the_queries_for_recipients_run_and_find_something() {
    let scene = Scene::new();
    let question =
        scene.workspace().post(GENERAL, ANNIKA, &format!("is the deploy done, <@{TOBIAH}>?"));
    scene.workspace().reply(question, TOBIAH, "yes");
    scene.share(&[]);
    let mut duckdb = Warehouse::start("duckdb");
    duckdb.assert_matches(&scene);

    let blocks = include_str!("../../docs/recipients.md").split("```sql").skip(1);
    let answers: Vec<_> =
        blocks.map(|block| duckdb.run(block.split("```").next().unwrap())).collect();
    assert_eq!(Vec::from_iter(answers.iter().map(Vec::len)), [1; 5]);
    assert_eq!(answers[0][0]["median_minutes"], 0.0);
    assert_eq!((&answers[1][0]["replies"], &answers[1][0]["people"]), (&json!(1), &json!(2)));
    assert!(output::string(&answers[4][0]["document"]).ends_with("]: yes"));
}

#[test]
#[ignore = "needs jsonschema"]
fn the_schema_accepts_every_row_and_no_stray_field() {
    let scene = Scene::new();
    let [_, gone, _] = scene.workspace().thread(GENERAL, ANNIKA, ["a", "b", "c"]);
    scene.share(&[]);
    scene.workspace().delete(gone);
    let output = scene.synced();
    let mut rows =
        Vec::from_iter(output.runs.iter().flat_map(|run| &run.rows).map(|(_, row)| row.clone()));
    let mut expected = vec![true; rows.len()];
    rows.push(output.messages()[0].clone());
    rows.last_mut().unwrap()["user"] = json!(ANNIKA);
    expected.push(false);

    let mut validator = python("validate.py", &[]);
    let schema = scene.agent.run(&["schema"]).succeeds().json();
    write!(validator.stdin.take().unwrap(), "{}", json!([schema, rows])).unwrap();
    let verdicts = validator.wait_with_output().unwrap().stdout;
    assert_eq!(serde_json::from_slice::<Vec<bool>>(&verdicts).unwrap(), expected);
}

#[test]
#[ignore = "needs DuckDB and fakesnow"]
fn both_warehouses_have_the_optional_tables() {
    for (kind, format) in [
        ("duckdb", "format=parquet"),
        ("duckdb", "format=jsonl.gz"),
        ("snowflake", "format=jsonl.zst"),
    ] {
        let (scene, _) = resources::furnished();
        let output = scene.share(&[resources::ALL, format]);
        Warehouse::start(kind).assert_loads(&scene.agent, &output, &resources::TABLES);
    }
}
