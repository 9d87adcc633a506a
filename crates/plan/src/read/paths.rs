//! Tells a file's path from the other dotted words of a task, by its shape.

use gatewright_source::path;

use crate::words;

/// Whether `word`, without quotes or closing punctuation, is the relative path of one file.
///
/// Under a folder, any extension will do. A name alone must be one that no member can have, since
/// `shed.astro` and `user.email` have one shape; [`may_be_path`] takes both.
pub(crate) fn is_path(word: &str) -> bool {
    may_be_path(word) && (word.contains(['/', '\\']) || is_plainly_a_file(word))
}

/// As [`is_path`], for a word whose place in its sentence says that it is a file.
pub(crate) fn may_be_path(word: &str) -> bool {
    let is_pattern =
        word.contains(['<', '>', '{', '}', '*', '$', '~', ':', '=', ' ']) || word.contains("...");
    let mut parts = word.rsplit(['/', '\\']);
    let name = parts.next().unwrap_or("");
    let first = word.split(['/', '\\']).next().unwrap_or("");
    // `a.ts/b.ts` lists two files, and `@scope/name.js` is an import.
    let is_list = parts.any(words::is_source_file);
    let is_elsewhere = first.is_empty() || first.starts_with('@') || is_host(first);
    !is_pattern && !is_list && !is_elsewhere && is_file_name(name)
}

fn is_file_name(name: &str) -> bool {
    let Some((stem, extension)) = name.rsplit_once('.') else { return is_tools_file(name) };
    let has = |kind: fn(&u8) -> bool| extension.as_bytes().iter().any(kind);
    // `Shed.Core` is a namespace, though `.R` and `.SQL` are extensions.
    let is_cased_right = !has(u8::is_ascii_uppercase) || extension.len() <= 3;
    let is_abbreviation = stem.len() == 1 && extension.len() == 1 && !words::is_source_file(name);
    let is_version = stem.ends_with(|last: char| last.is_ascii_digit()) && extension == "x";
    extension.starts_with(|first: char| first.is_ascii_alphabetic())
        && extension.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && is_cased_right
        && !is_abbreviation
        && !is_version
}

/// `Dockerfile`, `Justfile` and their like.
fn is_tools_file(name: &str) -> bool {
    name.strip_suffix("file").is_some_and(|tool| {
        tool.len() > 2
            && !matches!(tool, "Pro" | "Log" | "Lock")
            && tool.starts_with(|first: char| first.is_ascii_uppercase())
            && tool.bytes().skip(1).all(|byte| byte.is_ascii_lowercase())
    })
}

fn is_host(part: &str) -> bool {
    !part.starts_with('.')
        && !part.contains(|letter: char| letter.is_ascii_uppercase())
        && path::has_extension(part, &["com", "org", "net", "io", "dev", "gov", "edu"])
}

/// Whether a name that stands alone cannot be a member of an object.
fn is_plainly_a_file(name: &str) -> bool {
    /// These settle the commonest names that shape alone cannot.
    const USUAL: &[&str] = &[
        "md", "json", "yaml", "yml", "toml", "sql", "css", "scss", "html", "proto", "xml", "txt",
        "prisma", "tf", "mod", "csproj", "tscn", "gradle", "kts", "mdx", "graphql", "ini", "cfg",
    ];
    match name.strip_prefix('.') {
        // Alone, `.then` is a method and `.ts` an extension.
        Some(rest) => {
            rest.contains('.') || rest == "env" || rest.ends_with("ignore") || rest.ends_with("rc")
        }
        None => {
            !name.contains('.')
                || path::stem(name).contains('-')
                || words::is_source_file(name)
                || path::has_extension(name, USUAL)
        }
    }
}

#[test]
fn shape_tells_paths_from_other_dotted_words() {
    let paths = "web/shed.astro lib/rack.zig ui/main.tcss stats/fit.R mail/late.html.j2 src\\a.vb \
        app/(shop)/[id]/page.tsx Shed.Core/Rack.fs conf.d/shed.conf api/.env .env.example .npmrc \
        Justfile ops/Dockerfile tool-list.njk README.md a.c";
    let doubtful = "build.zig user.email .then";
    let others = "and/or src/models src/Shed.Core example.com/a.html @shed/ui/rack.js /etc/a.conf \
        a.ts/b.ts src/*.py src/<name>.py https://a.test/b.md e.g v1.2 lib/2.0.x Profile \
        user.firstName rack.max_size";
    for (words, expected) in [(paths, [true; 2]), (doubtful, [false, true]), (others, [false; 2])] {
        for word in words.split_whitespace() {
            assert_eq!([is_path(word), may_be_path(word)], expected, "{word}");
        }
    }
}
