//! All the I/O of workflows: runs on disk, their effects, agent commands and model APIs.
//!
//! Internal to gatewright. The promised interface is the binary, its JSON and its files.

mod agent;
mod builder;
mod checks;
mod definition;
mod drive;
mod driver;
mod effects;
mod failure;
mod http;
mod job_folder;
mod journal;
mod pace;
mod presets;
mod process;
mod replies;
mod run;
mod runs;
mod secrets;
pub mod settings;
mod write;

pub use builder::{BuildOrder, Builder, Built};
pub use checks::Checks;
pub use definition::{Answerer, Definition, Jobs, Registry};
pub use drive::{Observer, Stop};
pub use driver::Driver;
pub use effects::run_line;
pub use job_folder::{JobFolder, Masker};
pub use pace::Limits;
pub use process::{is_installed, leave_repository};
pub use replies::Reception;
pub use run::Run;
pub use runs::Runs;
pub use secrets::is_secret;

fn clock() -> jiff::Timestamp {
    jiff::Timestamp::try_from(std::time::SystemTime::now()).unwrap_or_default()
}

fn now() -> String {
    clock().strftime("%Y-%m-%dT%H:%M:%SZ").to_string()
}
