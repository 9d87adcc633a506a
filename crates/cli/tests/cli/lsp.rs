//! What no client library would send. The tests in `clients/` cover ordinary use.

use serde_json::{Value, json};

use crate::sandbox::*;

fn frame(body: &str) -> String {
    format!("Content-Length: {}\r\n\r\n{body}", body.len())
}

fn message(id: Option<u32>, method: &str, params: Value) -> String {
    let mut message = json!({"jsonrpc": "2.0", "method": method, "params": params});
    id.into_iter().for_each(|id| message["id"] = id.into());
    message.to_string()
}

/// All that the server sends in a session with these frames, which it must see through to the end.
fn replies(sandbox: &Sandbox, frames: &str) -> Vec<Value> {
    let input = [
        frame(&message(Some(1), "initialize", json!({"capabilities": {}}))),
        frame(&message(None, "initialized", json!({}))),
        frames.to_owned(),
        frame(&message(Some(99), "shutdown", Value::Null)),
        frame(&message(None, "exit", Value::Null)),
    ];
    let run = Run::of(&mut sandbox.command("lsp"), &input.concat());
    run.expect(0, &[r#""id":99"#]);
    let frames = run.stdout.split("Content-Length: ").skip(1);
    frames.map(|frame| frame.split_once("\r\n\r\n").unwrap().1.parse().unwrap()).collect()
}

fn reply_to(replies: &[Value], id: u32) -> &Value {
    replies.iter().find(|reply| reply["id"] == id).unwrap()
}

#[test]
fn a_bad_frame_is_named_and_skipped() {
    let (not_json, length) = ("is not JSON-RPC", "Content-Length of at most 64 MiB");
    for (bad, cause) in [
        (frame("{x"), not_json),
        (frame("[]"), not_json),
        (frame(""), not_json),
        (frame(&"[".repeat(100_000)), not_json),
        ("Content-Length: 2\r\n\r\n{\"longer\": \"than it said\"}".into(), not_json),
        ("Content-Length: 9000000000\r\n\r\n".into(), length),
        (format!("Content-Length: 99999999999999999999\r\n\r\n{}", "x".repeat(8185)), length),
        ("Content-Length: -1\r\n\r\n{}".into(), length),
        ("Content-Type: text\r\n\r\n{}".into(), length),
        (frame(&message(None, "textDocument/didOpen", json!({}))), "didOpen was skipped"),
    ] {
        let replies = replies(&Sandbox::new(), &bad);
        let shown = replies.iter().filter(|reply| reply["method"] == "window/showMessage");
        let shown: Vec<&str> = shown.map(|reply| text(&reply["params"]["message"])).collect();
        assert!(matches!(shown[..], [only] if only.contains(cause)), "{cause}: {shown:?}");
    }
}

#[test]
fn a_request_with_wrong_parameters_gets_an_error() {
    let hover = frame(&message(Some(2), "textDocument/hover", json!({"position": -1})));
    assert_eq!(reply_to(&replies(&Sandbox::new(), &hover), 2)["error"]["code"], -32602);
}

#[test]
fn half_an_emoji_keeps_its_width() {
    let sandbox = Sandbox::with_body("");
    sandbox.write("skills/demo/notes.md", "Notes.\n");
    let uri = url::Url::from_file_path(sandbox.root.join(SKILL)).unwrap().to_string();
    for (escaped, width) in [
        (r"\ud83d", 1),
        (r"\ude00", 1),
        (r"\ud83d\ude00", 2),
        (r"\ude00\ud83d", 2),
        (r"\ud83d\ud83d\ude00", 3),
        (r"\\ud83d", 6),
    ] {
        let content = front_matter("demo") + "HERE [it](Notes.md)\n";
        let document = json!({"uri": uri, "languageId": "markdown", "version": 1, "text": content});
        let open = message(None, "textDocument/didOpen", json!({"textDocument": document}));
        let start = json!({"line": 4, "character": 0});
        let line = json!({"textDocument": {"uri": uri}, "range": {"start": start, "end": start}, "context": {"diagnostics": []}});
        let ask = message(Some(2), "textDocument/codeAction", line);
        let replies = replies(&sandbox, &(frame(&open.replace("HERE", escaped)) + &frame(&ask)));
        let edit = &reply_to(&replies, 2)["result"][0]["edit"]["changes"][&uri][0];
        assert_eq!(edit["range"]["start"]["character"], width + " [it](".len(), "{escaped}");
    }
}
