//! Messages over standard input and output. The library's own reader stops at the first bad frame,
//! and reserves as much memory as a header asks for.

use std::io::{self, BufRead, Read};
use std::thread::{self, JoinHandle};

use gen_lsp_types::{MessageType, ShowMessageNotification, ShowMessageParams};
use lsp_server::{Connection, Message, Notification};

const MOST_BYTES: u64 = 64 << 20;

/// The thread ends once the connection is dropped and all that was sent is written.
pub(super) fn connect() -> (Connection, JoinHandle<()>) {
    let (ours, Connection { sender, receiver }) = Connection::memory();
    thread::spawn(move || {
        while let Some(frame) = read_frame(&mut io::stdin().lock()) {
            match frame.and_then(parse) {
                Ok(message) => _ = sender.send(message),
                Err(cause) => write(&complaint(&format!("a message was skipped: {cause}"))),
            }
        }
    });
    (ours, thread::spawn(move || receiver.iter().for_each(|message| write(&message))))
}

/// A client that has gone closes our input too, which ends the server.
fn write(message: &Message) {
    message.write(&mut io::stdout().lock()).ok();
}

pub(super) fn notice<N: gen_lsp_types::Notification>(params: N::Params) -> Message {
    Notification::new(N::METHOD.into(), params).into()
}

pub(super) fn complaint(cause: &str) -> Message {
    let message = format!("gatewright: {cause}");
    notice::<ShowMessageNotification>(ShowMessageParams { kind: MessageType::Error, message })
}

/// `None` at the end of the input. What is left of a bad frame is passed over, up to the next header.
fn read_frame(input: &mut impl BufRead) -> Option<Result<Vec<u8>, String>> {
    let (mut length, mut line) = (None, Vec::new());
    loop {
        // Of an endless line, only the end can be a header.
        line.drain(..line.len().saturating_sub(64));
        input.take(4096).read_until(b'\n', &mut line).ok().filter(|&count| count > 0)?;
        if line.ends_with(b"\n") {
            let header = String::from_utf8_lossy(&std::mem::take(&mut line)).to_ascii_lowercase();
            match header.rsplit_once("content-length:") {
                Some((_, digits)) => length = digits.trim().parse::<u64>().ok(),
                None if header.trim().is_empty() => break,
                None => {}
            }
        }
    }
    let Some(length) = length.filter(|&length| length <= MOST_BYTES) else {
        return Some(Err(format!("it needs a Content-Length of at most {} MiB", MOST_BYTES >> 20)));
    };
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body).ok()?;
    Some(Ok(body))
}

/// Editors can hold half of a UTF-16 pair. U+FFFD takes its place, and is as wide.
fn parse(mut body: Vec<u8>) -> Result<Message, String> {
    let escaped = |body: &[u8], at: usize| {
        let digits = body.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut at = 0;
    while at < body.len() {
        at += match (escaped(&body, at), escaped(&body, at + 6)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => 12,
            (Some(0xd800..=0xdfff), _) => {
                body[at + 2..at + 6].copy_from_slice(b"fffd");
                6
            }
            _ => 1 + usize::from(body[at] == b'\\'),
        };
    }
    serde_json::from_str(&String::from_utf8_lossy(&body))
        .map_err(|error| format!("it is not JSON-RPC: {error}"))
}
