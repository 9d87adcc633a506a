//! `gatewright lsp`: findings as you type.
//!
//! An edit is answered at once by checking its own skill or plan. When typing pauses, a second thread
//! checks the whole workspace, for what the edit did to other files.

mod features;
mod lines;
mod workspace;

use std::time::Duration;

use crossbeam_channel::{Receiver, Sender, after, never, select, unbounded};
use gatewright_commands::Exit;
use gatewright_engine::Environment;
use gatewright_source::Error;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use self::lines::Encoding;
use self::workspace::{Checked, Workspace};

const PAUSE: Duration = Duration::from_millis(250);

pub fn serve(environment: Environment<'_>) -> Result<Exit, Error> {
    let failure = |cause: String| Error::new("lsp", cause);
    let (connection, threads) = Connection::stdio();
    let (id, client) = connection.initialize_start().map_err(|error| failure(error.to_string()))?;
    let encoding = Encoding::chosen_from(&client["capabilities"]["general"]["positionEncodings"]);
    let capabilities = json!({
        "positionEncoding": encoding.name(),
        "textDocumentSync": {"openClose": true, "change": 2, "save": true},
        "codeActionProvider": {"codeActionKinds": ["quickfix"]},
        "hoverProvider": true,
        "definitionProvider": true,
        "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}},
    });
    let about = json!({"capabilities": capabilities, "serverInfo": {"name": "gatewright", "version": env!("CARGO_PKG_VERSION")}});
    connection.initialize_finish(id, about).map_err(|error| failure(error.to_string()))?;
    if client["capabilities"]["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true {
        let watchers = json!({"watchers": [{"globPattern": "**/*.{md,json,jsonc,yaml,toml}"}, {"globPattern": "**/*", "kind": 5}]});
        let registration = json!({"id": "files", "method": "workspace/didChangeWatchedFiles", "registerOptions": watchers});
        connection
            .sender
            .send(
                Request::new(
                    1.into(),
                    "client/registerCapability".into(),
                    json!({"registrations": [registration]}),
                )
                .into(),
            )
            .ok();
    }
    let workspace = Workspace::new(&client, encoding, environment.today);
    let was_shut_down = Server {
        sender: connection.sender.clone(),
        workspace,
        is_stale: true,
        is_shut_down: false,
    }
    .run(&connection.receiver);
    drop(connection);
    threads.join().ok();
    Ok(Exit::of(false, !was_shut_down))
}

struct Server {
    sender: Sender<Message>,
    workspace: Workspace,
    /// Something has changed since the last check of everything began.
    is_stale: bool,
    is_shut_down: bool,
}

impl Server {
    /// Whether the client asked for the end.
    fn run(mut self, messages: &Receiver<Message>) -> bool {
        let (finished, results) = unbounded::<Checked>();
        let (mut is_checking, mut pause) = (false, after(Duration::ZERO));
        loop {
            let due = if self.is_stale && !is_checking { pause.clone() } else { never() };
            select! {
                recv(messages) -> message => match message {
                    Ok(Message::Notification(notice)) if notice.method == "exit" => return self.is_shut_down,
                    Ok(Message::Notification(notice)) => if self.take(&notice) {
                        (self.is_stale, pause) = (true, after(PAUSE));
                    },
                    Ok(Message::Request(request)) => self.answer(request),
                    Ok(Message::Response(_)) => {}
                    Err(_) => return self.is_shut_down,
                },
                recv(due) -> _ => {
                    (self.is_stale, is_checking) = (false, true);
                    let (snapshot, finished) = (self.workspace.snapshot(), finished.clone());
                    std::thread::spawn(move || finished.send(snapshot.check_everything()));
                },
                recv(results) -> checked => {
                    is_checking = false;
                    // What was checked is already out of date if the user has typed on.
                    if let Some(checked) = checked.ok().filter(|_| !self.is_stale) {
                        self.workspace.accept(checked);
                    }
                },
            }
            // Of a burst of keystrokes, only the last needs an answer.
            if messages.is_empty() && !self.is_shut_down {
                self.workspace.check_edited();
                for (method, params) in self.workspace.news() {
                    self.sender.send(Notification::new(method.into(), params).into()).ok();
                }
            }
        }
    }

    /// Whether it changed anything.
    fn take(&mut self, Notification { method, params }: &Notification) -> bool {
        let (workspace, document) = (&mut self.workspace, &params["textDocument"]);
        match method.as_str() {
            "textDocument/didOpen" => workspace.open(document),
            "textDocument/didChange" => workspace.edit(document, &params["contentChanges"]),
            "textDocument/didClose" => workspace.close(document),
            "workspace/didChangeWorkspaceFolders" => workspace.change_roots(&params["event"]),
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {}
            _ => return false,
        }
        true
    }

    fn answer(&mut self, Request { id, method, params }: Request) {
        self.workspace.check_edited();
        let found = |value: Option<Value>| Response::new_ok(id.clone(), value);
        let response = match method.as_str() {
            _ if self.is_shut_down => Response::new_err(
                id,
                ErrorCode::InvalidRequest as i32,
                "the server has been shut down".into(),
            ),
            "shutdown" => {
                self.is_shut_down = true;
                found(None)
            }
            "textDocument/codeAction" => found(features::quick_fixes(&self.workspace, &params)),
            "textDocument/hover" => found(features::hover(&self.workspace, &params)),
            "textDocument/definition" => found(features::definition(&self.workspace, &params)),
            _ => Response::new_err(
                id,
                ErrorCode::MethodNotFound as i32,
                format!("gatewright does not offer {method}"),
            ),
        };
        self.sender.send(response.into()).ok();
    }
}
