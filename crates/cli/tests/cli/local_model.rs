//! A real llama-server with a tiny model. It tests the transport, not the answers.

use std::io::{Read, Write};

use serde_json::{Value, json};

use crate::preflight_fixture::*;
use crate::sandbox::*;

/// The start of an answer to a prompt that says nothing of the schema, so only the server can know it.
fn opening(port: &str, schema: &Value) -> String {
    let format = json!({"type": "json_schema", "json_schema": {"name": "answer", "strict": true, "schema": schema}});
    let body = json!({"messages": [{"role": "user", "content": "Hello"}], "max_tokens": 30, "response_format": format}).to_string();
    let mut stream = std::net::TcpStream::connect(format!("127.0.0.1:{port}")).unwrap();
    let head =
        "POST /v1/chat/completions HTTP/1.0\r\ncontent-type: application/json\r\ncontent-length";
    write!(stream, "{head}: {}\r\n\r\n{body}", body.len()).unwrap();
    let mut reply = String::new();
    stream.read_to_string(&mut reply).unwrap();
    text(
        &reply.split_once("\r\n\r\n").unwrap().1.parse::<Value>().unwrap()["choices"][0]["message"]
            ["content"],
    )
    .into()
}

#[test]
#[ignore = "run by scripts/local_model.py, which starts the server"]
fn a_real_server_takes_each_schema_and_the_run_ends_truthfully() {
    let (port, sandbox) = (std::env::var("LOCAL_MODEL_PORT").unwrap(), started());
    for step in STEPS.into_iter().chain(["prose"]) {
        let schema = sandbox.run(&format!("schema answer-{step}")).json();
        let start = opening(&port, &schema);
        assert!(
            start.contains(&schema["required"][0].to_string()),
            "{step}: the schema was dropped: {start}"
        );
    }
    let run = sandbox.run(&format!("next {RUN} --endpoint http://127.0.0.1:{port} --model small --max-tokens 1500 --max-calls 4 --format json"));
    let state = run.json();
    writeln!(
        std::io::stderr(),
        "exit {}, open: {:?}, {}\n{}",
        run.code,
        open_ids(&state),
        state["spent"],
        run.stderr
    )
    .unwrap();
    assert!(!run.stderr.contains("HTTP") && number(&state["spent"]["output_tokens"]) > 0);
    assert!(!sandbox.read(JOURNAL).contains("ANSWER-INVALID"), "a whole answer missed the schema");
    assert!(run.code != 2 || run.stderr.contains("cut off") || run.stderr.contains("timed out"));
    assert_eq!(sandbox.run("preflight gate tool-loans").code == 0, state["outcome"] == "approved");
    assert_eq!(sandbox.shown(), NONE);
}
