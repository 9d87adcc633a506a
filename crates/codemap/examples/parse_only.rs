//! The benchmark's yardstick: finds, reads and parses the files that `map` does, and nothing else.

use gatewright_codemap::{Language, source_files};
use gatewright_source::files::{Disk, Files};
use gatewright_source::tree::Tree;
use rayon::prelude::*;

fn main() -> std::io::Result<()> {
    let (root, _) = Disk.real(".")?;
    let (files, _) = source_files(&Tree::new(&Disk, root.clone()), &root, &[]);
    let parse = |file: &String| {
        Language::of(file, "")?.parse(&std::fs::read_to_string(file).ok()?).map(drop)
    };
    std::hint::black_box(files.par_iter().with_max_len(8).filter_map(parse).count());
    Ok(())
}
