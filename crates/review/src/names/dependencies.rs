//! A new import of a package that no manifest declares. It may be one that an agent made up.

use gatewright_codemap::Language;
use gatewright_findings::Severity;
use gatewright_source::path;
use gatewright_source::walk::Skipped;

use crate::Change;
use crate::report::Reporter;
use crate::rules::UNDECLARED_IMPORT;
use crate::summary::Summary;

const MOST_MANIFESTS: usize = 100;
/// Python packages whose name is nothing like what they are imported as.
const ALIASES: &[(&str, &str)] = &[
    ("pil", "pillow"),
    ("cv2", "opencv"),
    ("sklearn", "scikit_learn"),
    ("skimage", "scikit_image"),
    ("bs4", "beautifulsoup"),
    ("crypto", "pycryptodome"),
    ("pkg_resources", "setuptools"),
    ("_pytest", "pytest"),
    ("fitz", "pymupdf"),
    ("mysqldb", "mysqlclient"),
    ("rest_framework", "djangorestframework"),
    ("google", "protobuf"),
];

fn fold(text: &str) -> String {
    text.to_lowercase().replace('-', "_")
}

fn is_declared(package: &str, language: Language, manifest: &str) -> bool {
    let (package, manifest) = (fold(package), fold(manifest));
    let mut names = manifest.split(|sign: char| !sign.is_alphanumeric() && !"_@/.".contains(sign));
    match language {
        // `yaml` comes from PyYAML, and `dotenv` from python-dotenv.
        Language::Python => {
            manifest.contains(
                ALIASES
                    .iter()
                    .find(|(module, _)| *module == package)
                    .map_or(package.as_str(), |(_, name)| name),
            ) || manifest.contains(&package)
        }
        Language::Go => {
            names.any(|module| module.contains('/') && path::is_within(&package, module))
        }
        // A group's id and its packages share some telling part, and no more is promised.
        Language::Java => {
            package.split('.').take(3).any(|part| {
                part.len() > 2
                    && !["com", "org", "net", "dev", "google", "apache", "github"].contains(&part)
                    && manifest
                        .split(|sign: char| !sign.is_alphanumeric())
                        .any(|word| word.starts_with(part))
            }) || package.starts_with("com.google.common") && manifest.contains("guava")
        }
        Language::Rust => names.flat_map(|name| name.split('.')).any(|name| name == package),
        _ => names.any(|name| {
            name == package
                || name.strip_prefix("@types/") == Some(&package)
                || name.trim_end_matches('/') == package.split('/').next().unwrap_or("")
                    && name.ends_with('/')
        }),
    }
}

pub(super) fn judge(
    change: &Change,
    summaries: &[Summary],
    paths: &[&str],
    out: &mut Reporter<'_>,
) {
    let mut manifests = rustc_hash::FxHashMap::default();
    for (index, (changed, summary)) in change.files.iter().zip(summaries).enumerate() {
        let Some((file, after)) = summary.file.as_ref().zip(changed.after.as_ref()) else {
            continue;
        };
        let mut seen = Vec::new();
        let imported = file.dependencies();
        for (package, span) in imported
            .iter()
            .map(|(package, span)| (package.as_str(), *span))
            .filter(|(_, span)| after.is_changed(*span))
        {
            // A guarded import is optional, and a script may declare what it needs in its own head.
            let following = &file.text[span.end()..file.text.floor_char_boundary(span.end() + 400)];
            let is_optional =
                ["except ImportError", "except ModuleNotFoundError", "except (ImportError"]
                    .iter()
                    .any(|guard| following.contains(guard))
                    || file.text.contains("# /// script");
            let was_imported = change.files.iter().any(|other| {
                other.sources()[0].lines().any(|line| {
                    line.contains(package)
                        && ["import", "require", "use ", "::", "\""]
                            .iter()
                            .any(|sign| line.contains(sign))
                })
            });
            let folder =
                package.replace('.', if file.language == Language::Java { "/" } else { "." });
            let is_local = || {
                paths.iter().any(|known| {
                    format!("/{known}").contains(&format!("/{folder}/"))
                        || path::stem(known) == folder
                })
            };
            if seen.contains(&package) || is_optional || was_imported || is_local() {
                continue;
            }
            seen.push(package);
            let mut own: Vec<&str> =
                paths.iter().copied().filter(|known| file.language.is_manifest(known)).collect();
            own.sort_by_key(|manifest| {
                !file.path.starts_with(manifest.trim_end_matches(path::name(manifest)))
            });
            if own.is_empty() {
                out.skipped.push(Skipped::by_rule(
                    change.real(&file.path),
                    format!("there is no manifest to look up the import of `{package}` in"),
                ));
                continue;
            }
            let mut declares = |manifest: &&str| {
                let text = manifests
                    .entry((*manifest).to_owned())
                    .or_insert_with(|| change.text_now(manifest).unwrap_or_default());
                is_declared(package, file.language, text)
            };
            let is_used_already = || {
                change
                    .repository
                    .search(&[package], &file.language.kindred_extensions())
                    .iter()
                    .any(|other| change.file(other).is_none())
            };
            if !own.iter().take(MOST_MANIFESTS).any(&mut declares) && !is_used_already() {
                // In these a package may come with another, or under a name of its own.
                let is_sure = !matches!(file.language, Language::Python | Language::Java)
                    && !file.path.contains("example")
                    && !span.of(&file.text).contains("type ");
                out.report(
                    &UNDECLARED_IMPORT,
                    None,
                    Some((index, span)),
                    format!(
                        "`{package}` is imported, and no manifest such as `{}` declares it",
                        own[0]
                    ),
                )
                .severity(if is_sure { Severity::High } else { Severity::Medium })
                .detail("package", package);
            }
        }
    }
}
