//! Text from a named file or from standard input.

use std::io::{self, Read};

use gatewright_source::files::{Content, INPUT_LIMIT, whole_text};
use gatewright_source::{Error, Text};

const STANDARD_INPUT: &str = "standard input";

fn read_all(name: &str, stream: impl Read) -> Result<Text, Error> {
    let mut bytes = Vec::new();
    stream
        .take(INPUT_LIMIT + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| Error::io(name, &error))?;
    whole_text(name, Content { size: bytes.len() as u64, bytes }, INPUT_LIMIT)
}

pub fn standard_input() -> Result<Text, Error> {
    read_all(STANDARD_INPUT, io::stdin())
}

/// A file, or standard input for `-`, with LF line ends. `what` names it if it is empty.
pub fn filled(typed: &str, what: &str) -> Result<String, Error> {
    let (name, text) = match typed {
        "-" => (STANDARD_INPUT, standard_input()?),
        _ => {
            // A shell's `<(…)` is a pipe that has a writer. Any other pipe could block for ever.
            let is_from_shell = typed.starts_with("/dev/fd/") || typed == "/dev/stdin";
            if !is_from_shell
                && !std::fs::metadata(typed).map_err(|error| Error::io(typed, &error))?.is_file()
            {
                return Err(Error::new(typed, "not a regular file"));
            }
            (
                typed,
                read_all(
                    typed,
                    std::fs::File::open(typed).map_err(|error| Error::io(typed, &error))?,
                )?,
            )
        }
    };
    if !text.as_str().contains(char::is_alphanumeric) && !text.as_str().contains('{') {
        return Err(Error::new(name, format!("{what} is empty")));
    }
    Ok(text.as_str().replace("\r\n", "\n"))
}
