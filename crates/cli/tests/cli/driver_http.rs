//! `--endpoint`, against a scripted server on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::preflight_fixture::*;
use crate::sandbox::*;

/// A status with any headers, and a body. An empty status is never answered.
type Reply = (&'static str, Value);

struct Server {
    port: u16,
    /// The head and the body of each request.
    seen: Arc<Mutex<Vec<(String, Value)>>>,
}

fn serve(replies: Vec<Reply>) -> Server {
    serve_together(1, replies)
}

/// Replies only once `count` requests are in.
fn serve_together(count: usize, replies: Vec<Reply>) -> Server {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let server = Server { port: listener.local_addr().unwrap().port(), seen: Arc::default() };
    let seen = server.seen.clone();
    std::thread::spawn(move || {
        let (mut unanswered, mut held) = (Vec::new(), Vec::new());
        for (stream, (status, body)) in listener.incoming().zip(replies) {
            let mut stream = BufReader::new(stream.unwrap());
            let lines =
                (&mut stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty());
            let head = lines.collect::<Vec<_>>().join("\n");
            let length =
                head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
            let mut request = vec![0; length.parse().unwrap()];
            stream.read_exact(&mut request).unwrap();
            seen.lock().unwrap().push((head, serde_json::from_slice(&request).unwrap()));
            held.push((stream, status, body.to_string()));
            if held.len() < count {
                continue;
            }
            for (mut stream, status, body) in held.drain(..) {
                match status {
                    "" => unanswered.push(stream),
                    // The client hangs up on a reply that is too long.
                    _ => {
                        _ = write!(
                            stream.get_mut(),
                            "HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}",
                            body.len()
                        )
                    }
                }
            }
        }
    });
    server
}

fn openai(content: impl Into<Value>, finish: &str) -> Reply {
    let choice =
        json!({"finish_reason": finish, "message": {"content": content.into(), "refusal": null}});
    (
        "200 OK",
        json!({"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}),
    )
}

fn anthropic(said: &str, stop: &str) -> Reply {
    let content = json!([{"type": "thinking", "thinking": "{}"}, {"type": "text", "text": said}]);
    (
        "200 OK",
        json!({"content": content, "stop_reason": stop, "usage": {"input_tokens": 100, "output_tokens": 10}}),
    )
}

fn error(status: &'static str, message: &str) -> Reply {
    (status, json!({"error": {"message": message}}))
}

fn sound() -> Reply {
    openai(answer("purpose").to_string(), "stop")
}

/// Runs with a key, and sees that it gets into no output and no file.
fn next(sandbox: &Sandbox, server: &Server, flags: &str) -> Run {
    let line = format!(
        "next {RUN} --endpoint http://127.0.0.1:{} --model small --api-key-env MODEL_ACCESS {flags}",
        server.port
    );
    let key = random_characters(32);
    let run = Run::of(
        sandbox.command(&line).env("MODEL_ACCESS", &key).env("HTTP_PROXY", "http://127.0.0.1:1"),
        "",
    );
    let files = sandbox.tree(".").into_values().map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(
        !files
            .chain([run.stdout.clone(), run.stderr.clone()])
            .any(|text| text.contains(&key[..12]))
    );
    run
}

#[test]
fn both_apis_drive_a_whole_run_and_count_tokens() {
    let server = serve(STEPS.map(|step| openai(answer(step).to_string(), "stop")).into());
    next(&started(), &server, "")
        .expect(0, &["approved", "100 tokens in, 10 out", "400 tokens in, 40 out"]);
    let (head, body) = server.seen.lock().unwrap().remove(0);
    assert!(
        head.starts_with("POST /v1/chat/completions ")
            && head.contains(&format!("authorization: Bearer {}", random_characters(32)))
    );
    let format = &body["response_format"]["json_schema"];
    assert_eq!(
        (&format["strict"], &format["schema"]),
        (&json!(true), &Sandbox::new().run("schema answer-purpose").json())
    );
    assert_eq!((&body["model"], &body["max_completion_tokens"]), (&json!("small"), &json!(16_000)));

    let server = serve(STEPS.map(|step| anthropic(&answer(step).to_string(), "end_turn")).into());
    next(&started(), &server, "--api anthropic").expect(0, &["approved", "400 tokens in, 40 out"]);
    let (head, body) = server.seen.lock().unwrap().remove(0);
    assert!(
        head.starts_with("POST /v1/messages ")
            && head.contains("x-api-key: ")
            && head.contains("anthropic-version: 2023-06-01")
    );
    assert_eq!(
        Vec::from_iter(body.as_object().unwrap().keys()),
        ["model", "messages", "max_tokens", "output_config"]
    );
}

#[test]
fn what_may_pass_is_tried_again() {
    let cases = [
        (
            error("429 Too Many\r\nretry-after: 2", "slow down"),
            "HTTP 429: slow down; trying again in 2.0 s",
        ),
        (
            error("529 Overloaded\r\nretry-after: Thu, 01 Jan 2015 00:00:00 GMT", "busy"),
            "HTTP 529: busy; trying again in 0.",
        ),
        (("", Value::Null), "timed out after 3 s; trying again"),
        (openai(Value::Null, "stop"), "empty reply; trying again"),
        (
            openai(answer("purpose").to_string(), "length"),
            "cut off at the limit of 16000 tokens; trying again with twice",
        ),
    ];
    for (first, note) in cases {
        next(&started(), &serve(vec![first, sound()]), "--max-calls 2 --timeout 3")
            .expect(3, &[note, "purpose: accepted"]);
    }
    let server = serve(vec![
        error("400 Bad", "unknown field max_completion_tokens"),
        error("400 Bad", "grammar too large"),
        sound(),
    ]);
    next(&started(), &server, "--max-calls 3").expect(3, &["purpose: accepted"]);
    let (_, last) = server.seen.lock().unwrap().remove(2);
    assert!(
        last["max_tokens"].is_u64()
            && last["response_format"].is_null()
            && text(&last["messages"][0]["content"]).contains("\"properties\"")
    );
}

#[test]
fn what_will_not_pass_stops_at_once_and_the_run_goes_on() {
    let sandbox = started();
    let key = random_characters(32);
    let refusal = json!({"choices": [{"finish_reason": "stop", "message": {"content": null, "refusal": "I will not"}}]});
    let cases = [
        (("200 OK", refusal), "", "refused to answer: I will not"),
        (openai("{", "content_filter"), "", "a content filter"),
        (openai("{", "length"), "--max-tokens 5", "cut off at the limit of 5 tokens"),
        (anthropic("No", "refusal"), "--api anthropic", "refused to answer"),
        (anthropic("{", "max_tokens"), "--api anthropic --max-tokens 5", "cut off"),
        (anthropic("{", "model_context_window_exceeded"), "--api anthropic", "context is full"),
        (("429 Too Many", json!({"error": {"type": "insufficient_quota"}})), "", "budget is spent"),
        (
            (
                "429 Too Many",
                json!({"error": {"details": {"error_code": "enforced_spend_limit_reached"}}}),
            ),
            "--api anthropic",
            "budget is spent",
        ),
        (
            error("429 Too Many\r\nretry-after: Fri, 01 Jan 2100 00:00:00 GMT", "later"),
            "",
            "asks for a wait of",
        ),
        (error("401 No", &format!("{} bad key {key}", "x".repeat(275))), "", "HTTP 401"),
        (error("307 Moved\r\nlocation: /elsewhere", "moved"), "", "redirects are not followed"),
        (("200 OK", json!("<html>")), "", "not in the API's shape"),
        (openai("x".repeat(20 << 20), "stop"), "", "larger than the limit of 16 MiB"),
    ];
    for (reply, flags, message) in cases {
        let server = serve(vec![reply, sound()]);
        next(&sandbox, &server, flags).expect(2, &[message, "gatewright next preflight-1"]);
        assert_eq!(server.seen.lock().unwrap().len(), 1, "{message}");
    }
    let closed = Server {
        port: TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port(),
        seen: Arc::default(),
    };
    next(&sandbox, &closed, "").expect(2, &[&format!("127.0.0.1:{}: cannot connect", closed.port)]);
    let echo = edited(answer("purpose"), &format!("/provisional_scope = [\"{key}\"]"));
    next(&sandbox, &serve(vec![openai(echo.to_string(), "stop")]), "--max-calls 15")
        .expect(3, &["purpose: accepted"]);
}

#[test]
fn calls_that_run_together_each_adapt_to_the_server() {
    let found = || openai(r#"{"findings": []}"#, "stop");
    for (first, key, limit) in [
        (error("400 Bad", "unknown field max_completion_tokens"), "max_tokens", 16_000),
        (openai("{", "length"), "max_completion_tokens", 32_000),
    ] {
        let server = serve_together(2, vec![first.clone(), first, found(), found()]);
        let flags =
            format!("--endpoint http://127.0.0.1:{} --model small --timeout 30", server.port);
        crate::refine_fixture::project("")
            .run(&format!("refine skills/demo {flags}"))
            .expect(0, &["4 calls"]);
        let seen = server.seen.lock().unwrap();
        assert_eq!([&seen[2].1[key], &seen[3].1[key]], [limit, limit]);
    }
}

#[test]
fn waiting_outlasts_a_pause_that_is_longer_than_the_timeout() {
    let busy = || serve(vec![error("429 Too Many\r\nretry-after: 3", "later"), sound()]);
    next(&started(), &busy(), "--timeout 2").expect(2, &["asks for a wait of 3 s", "--wait"]);
    next(&started(), &busy(), "--timeout 2 --wait --max-calls 2").expect(3, &["purpose: accepted"]);
}

#[cfg(unix)]
#[test]
fn an_interrupt_ends_a_pause() {
    use std::process::{Command, Stdio};
    let sandbox = started();
    let server = serve(vec![error("429 Too Many\r\nretry-after: 3000", "later"), sound()]);
    let line =
        format!("next {RUN} --wait --model small --endpoint http://127.0.0.1:{}", server.port);
    let mut child = sandbox.command(&line).stderr(Stdio::piped()).spawn().unwrap();
    let mut notes = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(notes.any(|line| line.unwrap().contains("trying again in 3000.0 s")));
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    crate::run_fixture::wait_until(|| child.try_wait().unwrap().is_some());
    assert!(!child.wait().unwrap().success());
    next(&sandbox, &server, "--max-calls 2").expect(3, &["purpose: accepted"]);
}

#[test]
fn retries_end() {
    let server = serve(vec![error("503 Down", "down"); 6]);
    next(&started(), &server, "--max-calls 2").expect(3, &["HTTP 503", "limit of 2 calls"]);
    next(&started(), &serve(vec![openai("", "stop"); 3]), "")
        .expect(2, &["empty reply", "2 calls"]);
}

#[test]
fn bad_driver_flags_are_refused_without_repeating_a_key() {
    let (sandbox, key) = (started(), random_characters(32));
    let cases = [
        (
            format!("--endpoint http://127.0.0.1:1 --model m --api-key-env {key}"),
            "that variable is not set",
        ),
        (format!("--endpoint ftp://{key}@127.0.0.1 --model m"), "not an http or https URL"),
        ("--endpoint http://127.0.0.1:1".into(), "needs --model"),
        ("--model m".into(), "--endpoint: is needed"),
        ("--agent claude --agent-command true".into(), "cannot be used with"),
    ];
    for (flags, message) in cases {
        let run = sandbox.run(&format!("next {RUN} {flags}"));
        run.expect(2, &[message]);
        assert!(!run.stderr.contains(&key));
    }
}
