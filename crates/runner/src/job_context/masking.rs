//! Keeps keys out of a task's log and findings.

use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

use gatewright_drivers::{Masker, is_secret};
use gatewright_findings::mask::Mask;
use gatewright_source::{Text, path};

/// A larger file is no list of settings.
const MOST_BYTES: u64 = 64 << 10;
/// More than the largest private key has.
const MOST_KEY_LINES: usize = 250;

/// Masks keys in known formats, and the secret settings in the files that worktrees are lent.
pub(crate) fn masker(root: &str, included: &[String]) -> Masker {
    let files: Vec<String> = included.iter().map(|file| path::join(root, file)).collect();
    let settings = LazyLock::new(move || secret_settings(&files));
    // A private key may come in several pieces of output.
    let key_lines_left = AtomicUsize::new(0);
    Arc::new(move |text| {
        let mut mask = Mask::clone(&settings);
        gatewright_skills::keys_in(text).iter().for_each(|(key, _)| mask.add(key));
        for line in text.lines() {
            let left = key_lines_left.load(Relaxed);
            let opens = line.contains("-----BEGIN") && line.contains("PRIVATE KEY");
            if opens || left > 0 {
                let is_base64 = |sign: char| sign.is_ascii_alphanumeric() || "+/=".contains(sign);
                (line.split(|sign| !is_base64(sign)).filter(|run| run.len() >= 16))
                    .for_each(|run| mask.add(run));
                let left = if opens { MOST_KEY_LINES } else { left - 1 };
                key_lines_left.store(if line.contains("-----END") { 0 } else { left }, Relaxed);
            }
        }
        mask.apply(text)
    })
}

fn secret_settings(files: &[String]) -> Mask {
    let mut mask = Mask::default();
    // Not through `Disk`: the commands see a file that links out of a server's folder, so mask it too.
    let is_small = |file: &&String| {
        fs::metadata(file).is_ok_and(|about| about.is_file() && about.len() <= MOST_BYTES)
    };
    for text in files
        .iter()
        .filter(is_small)
        .filter_map(|file| fs::read(file).ok())
        .map(|bytes| Text::decode(&bytes))
    {
        for (name, value) in text.as_str().lines().filter_map(|line| line.split_once(['=', ':'])) {
            let [name, value] = [name, value].map(|part| part.trim_matches([' ', '"', '\'', ',']));
            if is_secret(name, value) {
                mask.add(value);
            }
        }
    }
    mask
}
