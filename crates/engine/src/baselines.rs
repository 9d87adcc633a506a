//! Baselines on disk.

use gatewright_findings::baseline::Baseline;
use gatewright_findings::reported::Reported;
use gatewright_source::files::{Kind, read_text};
use gatewright_source::write::{Change, write_all};
use gatewright_source::{Error, Text, path};

use crate::Environment;

/// Room for a million findings: what was written must always open.
const SIZE_LIMIT: u64 = 512 << 20;

pub fn read(environment: Environment<'_>, typed: &str) -> Result<Baseline, Error> {
    let text = read_text(environment.files, &environment.absolute(typed), SIZE_LIMIT);
    Baseline::parse(typed, text.map_err(|error| environment.show_error(error))?.as_str())
}

/// Replaces only an earlier baseline or an empty file, so that a slip of the hand loses nothing.
pub fn write(
    environment: Environment<'_>,
    typed: &str,
    findings: &[Reported],
) -> Result<Baseline, Error> {
    let (file, before) = match environment.real(typed) {
        Ok((real, Kind::File)) => {
            let bytes = environment
                .files
                .read(&real, SIZE_LIMIT)
                .map_err(|error| Error::io(typed, &error))?
                .bytes;
            if !bytes.is_empty() {
                Baseline::parse(typed, Text::decode(&bytes).as_str()).map_err(|error| {
                    error.hint("it was left as it is; delete it, or name another file")
                })?;
            }
            (real, Some(bytes))
        }
        Ok(_) => return Err(Error::new(typed, "not a regular file")),
        Err(_) => (environment.absolute(typed), None),
    };
    let baseline = Baseline::of(findings);
    let json = serde_json::to_string_pretty(&baseline)
        .map_err(|error| Error::new(typed, error.to_string()))?;
    let folder = path::parent(&file).to_owned();
    let change = Change { path: file, before, after: (json + "\n").into_bytes() };
    write_all(&folder, &[change]).map_err(|error| environment.show_error(error))?;
    Ok(baseline)
}
